"""Formulas with loops and data, against NumPy."""

import unittest

import numpy as np
from harness import ProgramTest

import swarmfit


def taking_loops(reduce):
    return lambda x, axis=None: reduce(list(x), axis=0) if hasattr(x, "send") else reduce(x, axis)


NUMPY = {name: taking_loops(getattr(np, name)) for name in ("sum", "prod", "mean", "min", "max")}
NUMPY |= {"sin": np.sin, "where": np.where}


class RandomFormula:
    """Text that both swarmfit and NumPy read. Vectors have 5 elements, and matrices are 5 by 5."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.variables = []

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def fill(self, forms, depth):
        text = self.pick(forms).replace("F", self.pick(["sum", "prod", "mean", "min", "max"]))
        name = f"i{len(self.variables)}"
        passes = self.pick(["range(5)", "range(I + 1)", "order[I:]", "range(4, -1, -2) if K != 2"])
        passes = "".join(self.index() if c == "I" else c for c in passes).replace("K", name)
        if "for" in text:
            self.variables.append(name)
        parts = {"N": self.number, "V": self.vector, "M": self.matrix, "I": lambda _: self.index()}
        filled = "".join(parts[c](depth - 1) if c in parts else c for c in text)
        if "for" in text:
            self.variables.pop()
        return filled.replace("K", name).replace("R", passes)

    def index(self):
        own = self.pick([*self.variables, *self.variables, "0", "3"])
        return self.pick([own, own, f"(4 - {own})", f"order[{own}]"])

    def number(self, depth):
        if depth <= 0:
            return self.fill(["t", "x[I]", "a[I, I]", "I", "b[-1 - I]"], 0)
        forms = ["(N + N)", "N*N", "sin(N)", "V[I]", "M[I, I]", "F(V)", "F(M)", "(V @ V)"]
        forms += ["F(N for K in R)"] * 4 + ["F(V[I:])", "sum(V[:I])", "F(M[I, I:]*2)"]
        return "(" + self.fill(forms, depth) + ")"

    def vector(self, depth):
        if depth <= 0:
            return self.fill(["x", "x", "b", "a[I]", "x[order]"], 0)
        forms = ["V + V", "V*N", "sin(V)", "V[::-1]", "M[I]", "M[:, I]", "M @ V", "V @ M"]
        forms += ["F(M, axis=0)", "F(M, axis=1)", "F(V for K in R)", "where(V < N + 0.01, V, N)"]
        return "(" + self.fill(forms, depth) + ")"

    def matrix(self, depth):
        forms = ["a", "a*x"] if depth <= 0 else ["M*V", "M - N", "M.T", "M @ M", "M[order, ::-1]"]
        return "(" + self.fill(forms, depth) + ")"


def value_of(formula, x, data):
    """The box is one rounding error wide, so that the parameters stay free."""
    box = {"x": {"min": x, "max": np.nextafter(x, 9), "size": len(x)}, "t": (0.7, 0.7 + 1e-16)}
    return swarmfit.minimize(formula, box, data=data, evaluations=1, polish=False, device="cpu").fun


class Language(ProgramTest):
    def test_random_formulas_have_numpys_values(self):
        for seed in range(300):
            maker = RandomFormula(seed)
            x, b, *a = maker.random.uniform(-1, 1, (7, 5))
            data = {"a": np.array(a), "b": b, "order": maker.random.permutation(5)}
            text = maker.number(3)
            expected = eval(text, {**NUMPY, **data, "x": x, "t": 0.7})
            with self.subTest(text):
                # In a function, since a slice may be empty only there or in a loop.
                found = value_of(f"f(x) = {text}; f(x)", x, data)
                np.testing.assert_allclose(found, expected, 1e-9, 1e-9)

    def test_arrays_of_any_type_and_layout_are_data(self):
        a = np.arange(6).reshape(2, 3)
        np.save(self.folder / "a.npy", np.asfortranarray(a.astype(">i2")))
        np.savetxt(self.folder / "a.txt", a, header="a b c")
        files = [self.folder / "a.npy", str(self.folder / "a.txt")]
        for given in [a, a.tolist(), np.asfortranarray(a, "f4"), a.repeat(2, 1)[:, ::2], *files]:
            data = {"a": given, "n": np.int8(2), "half": "1/2"}
            text = "sum(a[i] @ x for i in range(n))*half + a[0, 1]"
            self.assertAlmostEqual(value_of(text, np.array([1.0, 2, 3]), data), 18)

    def test_wrong_data_are_named(self):
        for given, message in [
            ([[1, 2], [3]], "data.a: this is no array"),
            ([1, np.nan], r"data.a: element \[1\] is nan"),
            (np.ones((2, 2, 2)), "a vector or a matrix"),
            ([], "no numbers"),
            ("absent.csv", "data.a: .*absent.csv"),
        ]:
            with self.assertRaisesRegex(swarmfit.InputError, message):
                swarmfit.minimize("x", {"x": (0, 1)}, data={"a": given})
        with self.assertRaisesRegex(swarmfit.InputError, "data.x: a parameter has this name"):
            swarmfit.minimize("x", {"x": (0, 1)}, data={"x": 1})

    def test_each_element_has_its_bounds(self):
        x = {"min": [1, 2, 3, 4], "max": np.array([9, 2, 5, 40]), "size": 4}
        for kind in [{}, {"scale": "log"}, {"integer": True}]:
            r = swarmfit.maximize("dot(x, [-1, 1, 1, 1])", {"x": x | kind})
            np.testing.assert_allclose([*r.x, r.fun], [1, 2, 5, 40, 46])
        self.assertEqual(swarmfit.minimize("sum(x)", [(0, 1), (2, 3)]).x.tolist(), [0, 2])
        with self.assertRaisesRegex(swarmfit.InputError, r"x.min = .*4 numbers need size: 4"):
            swarmfit.minimize("sum(x)", {"x": x | {"size": 3}})

    def test_a_function_is_maximized_with_its_own_sign(self):
        r = swarmfit.maximize(lambda x: 3 - (x[0] - 1) ** 2, [(-5, 5)], target=2.9999)
        self.assertEqual(r.stop, "target")
        self.assertTrue(2.9999 <= r.fun <= 3)

    def test_integers_look_up_data(self):
        cost = np.random.default_rng(1).uniform(size=(4, 6))
        k = {"min": 0, "max": 5, "integer": True, "size": 4}
        r = swarmfit.minimize("sum(c[i, k[i]] for i in range(4))", {"k": k}, data={"c": cost})
        self.assertEqual(r.x.tolist(), cost.argmin(axis=1).tolist())

    def test_a_checkpoint_knows_its_data(self):
        file = self.folder / "a.csv"
        for number, form in enumerate(["[[1, {}]]", "a.csv", None]):

            def solve(value, form=form, saved=self.folder / f"{number}.ckpt"):
                file.write_text(f"1,{value}\n")
                text = "minimize: {formula: x*sum(a), parameters: {x: [1, 2]}, data: {a: A}}"
                self.write("job.yaml", text.replace("A", (form or "1").format(value)))
                arrays = None if form else {"data": {"a": np.array([1, value])}}
                job = self.folder / "job.yaml"
                return swarmfit.run(job, checkpoint=saved, resume=saved.exists(), minimize=arrays)

            self.assertEqual([solve(2)["cost"][0], solve(2)["cost"][0]], [3, 3])
            with self.assertRaisesRegex(swarmfit.InputError, "is different"):
                solve(5)

    def test_a_fit_has_loops_functions_and_index_columns(self):
        t, gel = np.tile(np.arange(10.0), 3), np.repeat([1, 2, 3], 10)
        y = np.array([1, 2, 5])[gel - 1] * (np.exp(-t / 3) + np.exp(-t / 6))
        formula = "f(s) = exp(-t/s); scale[gel - 1]*sum(f(k*tau) for k in range(1, 4) if k < 3)"
        box = {"scale": {"min": [1, 0, 0], "max": [1, 9, 9], "size": 3}, "tau": (1, 9)}
        table = swarmfit.fit(formula, {"t": t, "gel": gel}, y, box)
        found = [table[name][0] for name in ("scale[0]", "scale[1]", "scale[2]", "tau")]
        np.testing.assert_allclose(found, [1, 2, 5, 3], 1e-6)
        with self.assertRaisesRegex(swarmfit.InputError, "index is 3 where curve 0 has gel = 4"):
            swarmfit.fit(formula, {"t": t, "gel": gel + 1}, y, box)


if __name__ == "__main__":
    unittest.main()

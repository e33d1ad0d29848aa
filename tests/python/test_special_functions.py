"""Special functions and complex numbers against SciPy and NumPy, in value and in slope."""

import unittest
import warnings

import numpy as np
from harness import devices
from scipy import special

import swarmfit

DEVICES = devices()
RANDOM = np.random.default_rng(1)


def spread(least, most, count=150):
    return np.geomspace(least, most, count)


def both_signs(x):
    return np.concatenate([-x, [0], x])


def values(formula, device, **columns):
    parameters = {"unused": (0, 1)}
    table = swarmfit.minimize(formula, parameters, each=columns, device=device, evaluations=20)
    return table["cost"]


def slope_ratios(formula, slopes, device, **columns):
    """The formula's slopes in p over the given ones, from the standard error of a fit."""
    data = {name: np.column_stack([x, x]) for name, x in {**columns, "k": slopes}.items()}
    table = swarmfit.fit(
        f"({formula})/k + 2*p",
        data,
        formula.replace("p)", "0)").replace("p,", "0,") + "/k",
        {"p": (-1e-100, 1e-100)},
        sigma=2**0.5,
        device=device,
        precision="float64",
        restarts=0,
    )
    return 1 / table["p_sd"] - 2


class Case(unittest.TestCase):
    def setUp(self):
        catcher = warnings.catch_warnings()
        catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("ignore")


class Special(Case):
    def check(self, name, function, x, slope, rtol=1e-13, atol=0, sloped=None):
        sloped = x if sloped is None else sloped
        for device in DEVICES:
            with self.subTest(device):
                np.testing.assert_allclose(
                    values(f"{name}(x)", device, x=x), function(x), rtol, atol
                )
                ratios = slope_ratios(f"{name}(x + p)", slope(sloped), device, x=sloped)
                np.testing.assert_allclose(ratios, 1, 1e-7)

    def test_erfcx(self):
        def slope(x):
            far = -(1 - 1.5 / x**2 + 3.75 / x**4) / (np.sqrt(np.pi) * x**2)
            return np.where(x > 100, far, 2 * x * special.erfcx(x) - 2 / np.sqrt(np.pi))

        x = np.concatenate(
            [both_signs(spread(1e-12, 26)), np.linspace(0, 8, 81), spread(26, 1e290)]
        )
        self.check("erfcx", special.erfcx, x, slope, 3e-13, sloped=x[(x > -20) & (x < 1e20)])

    def test_gamma(self):
        x = np.concatenate([spread(1e-30, 170), 0.3 - np.arange(1, 100)])
        self.check("gamma", special.gamma, x, lambda x: special.gamma(x) * special.psi(x))

    def test_lgamma(self):
        x = np.concatenate([spread(1e-30, 1e30), spread(0.1, 30), 0.3 - np.arange(1, 100)])
        self.check("lgamma", special.gammaln, x, special.psi, atol=1e-15)

    def test_bessel(self):
        x = both_signs(spread(1e-12, 1e6))
        self.check(
            "j0",
            special.j0,
            x,
            lambda x: special.jvp(0, x),
            atol=1e-11,
            sloped=x[(x != 0) & (abs(x) < 99)],
        )
        self.check(
            "j1", special.j1, x, lambda x: special.jvp(1, x), atol=1e-11, sloped=x[abs(x) < 99]
        )

    def test_modified_bessel(self):
        x = both_signs(np.concatenate([spread(1e-12, 700), np.linspace(15, 25, 41)]))
        self.check("i0", special.i0, x, special.i1, sloped=x[(x != 0) & (abs(x) < 600)])
        self.check("i1", special.i1, x, lambda x: special.ivp(1, x), sloped=x[abs(x) < 600])

    def test_lambertw(self):
        def real(x):
            return special.lambertw(x, tol=1e-14).real

        x = np.concatenate(
            [both_signs(spread(1e-200, 0.36)), np.linspace(-0.36, 3), spread(1, 1e300)]
        )
        self.check("lambertw", real, x, lambda x: np.exp(-real(x)) / (1 + real(x)))
        near = spread(1e-12, 0.01) - np.exp(-1)
        np.testing.assert_allclose(
            values("lambertw(x)", "cpu", x=near), special.lambertw(near).real, 1e-10
        )
        self.assertTrue(np.isnan(values("lambertw(x)", "cpu", x=[-0.37])))

    def test_sinc(self):
        x = both_signs(spread(1e-12, 1e6))
        sloped = x[(x != 0) & (abs(x) < 999)]
        self.check(
            "sinc",
            np.sinc,
            x,
            lambda x: -np.pi * np.sign(x) * special.spherical_jn(1, np.pi * abs(x)),
            atol=1e-15,
            sloped=sloped,
        )

    def test_voigt(self):
        x = np.concatenate([both_signs(spread(1e-6, 1e9, 40)), np.arange(0, 12, 0.177)])
        grid = np.meshgrid(x, [0, 1e-9, 0.1, 1, 300], [0, 1e-30, 1e-8, 0.01, 1, 8.8, 9, 1e5])
        x, s, g = (axis[grid[1] + grid[2] > 0] for axis in grid)
        for device in DEVICES:
            found = values("voigt(x, s, g)", device, x=x, s=s, g=g)
            np.testing.assert_allclose(found, special.voigt_profile(x, s, g), 1e-12, 1e-300)
        self.assertTrue(np.isnan(values("voigt(1, s, g)", "cpu", s=[-1, 1], g=[1, -1])).all())

    def test_the_slopes_of_voigt(self):
        x, s, g = RANDOM.uniform((-20, 0.3, 0), (20, 3, 3), (200, 3)).T
        z = (x + 1j * g) / (s * 2**0.5)
        w = special.wofz(z)
        slope = (2j / np.sqrt(np.pi) - 2 * z * w) / (2 * s**2 * np.sqrt(np.pi))
        by_sigma = -(slope * z).real * 2**0.5 - special.voigt_profile(x, s, g) / s
        for arguments, wanted in (
            ("x + p, s, g", slope.real),
            ("x, s + p, g", by_sigma),
            ("x, s, g + p", -slope.imag),
        ):
            for device in DEVICES:
                ratios = slope_ratios(f"voigt({arguments})", wanted, device, x=x, s=s, g=g)
                np.testing.assert_allclose(ratios, 1, 1e-7)

    def test_a_batch_of_lines_is_searched_in_float32(self):
        x, truth = np.linspace(-8, 8, 80), RANDOM.uniform((5, -3, 0.2, 0.2), (50, 3, 2, 2), (40, 4))
        a, c, s, g = truth.T[..., None]
        y = a * special.voigt_profile(x - c, s, g) + special.j0(x) * special.lambertw(a).real
        bounds = {"a": (0, 100), "c": (-6, 6), "s": (0.05, 5), "g": (0.05, 5)}
        for device in DEVICES:
            table = swarmfit.fit(
                "a*voigt(x - c, s, g) + j0(x)*lambertw(a)",
                {"x": x},
                y,
                bounds,
                device=device,
                precision="float32",
            )
            np.testing.assert_allclose(np.column_stack([table[k] for k in bounds]), truth, 1e-6)

    def test_a_users_own_name_wins(self):
        formula = "sinc(x) = 2*x\nre = 3\n(gamma - sinc(re))^2"
        self.assertAlmostEqual(swarmfit.minimize(formula, {"gamma": (0, 9)}).x[0], 6)
        table = swarmfit.fit(
            "a*im*gamma(gamma)", {"im": [1, 2], "gamma": [3, 4]}, [6, 36], {"a": (0, 9)}
        )
        self.assertAlmostEqual(table["a"][0], 3)


class Sequences(Case):
    def test_interp(self):
        x = np.concatenate([RANDOM.uniform(-1, 9, 50), np.arange(9.0)])
        for knots in (2, 3, 4, 9):
            places, heights = np.arange(knots) ** 1.0, RANDOM.normal(size=knots)
            wanted = np.interp(x, places, heights)
            for scale in ("1", "one"):
                formula = f"interp(x, {places.tolist()}, {scale}*{heights.tolist()})"
                for device in DEVICES:
                    found = values(formula, device, x=x, one=np.ones_like(x))
                    np.testing.assert_allclose(found, wanted, atol=1e-14)

    def test_a_table_of_data_and_knots_that_are_fitted(self):
        places = np.linspace(0, 10, 5000)
        data = {"places": places, "heights": (places - 7.3) ** 2, "at": [1, 2.5]}
        formula = "interp(x, places, heights) + sum(interp(at, places, places))"
        found = swarmfit.minimize(formula, {"x": (-5, 15)}, data=data)
        np.testing.assert_allclose([found.x[0], found.fun], [7.3, 3.5], atol=2e-3)
        t = np.linspace(0, 10, 40)
        bounds = {"k": (1, 9), "h": {"min": -9, "max": 9, "size": 3}}
        table = swarmfit.fit(
            "interp(t, [0, k, 10], h)", {"t": t}, np.interp(t, [0, 3.3, 10], [1, 5, 2]), bounds
        )
        np.testing.assert_allclose([table["k"][0], table["h[1]"][0]], [3.3, 5], 1e-6)

    def test_cumsum_and_clip(self):
        formula = (
            "sum((cumsum(x) - clip(cumsum(w), 2, 9))^2) + sum(cumsum(i*x)[1]^0 for i in range(3))"
        )
        for device in DEVICES:
            found = swarmfit.minimize(
                formula,
                {"x": {"min": -9, "max": 9, "size": 5}},
                data={"w": [1, 2, 3, 4, 5]},
                device=device,
            )
            np.testing.assert_allclose([*found.x, found.fun], [2, 1, 3, 3, 0, 3], atol=1e-6)


class ComplexNumbers(Case):
    FORMULAS = (
        "z*w - 2j/w + 1/(3j*a) + conj(z)/2",
        "exp(z) + log(w) + sqrt(z) + sqrt(-abs(z) + 0j) + arg(w)",
        "sin(z)*cos(w) + tanh(z) + tanh(400*w)",
        "z**w + z**3 + w**-2 + z**0.5 + (1j*a)**0.7 + 2**z + z**0",
        "sum([z, 1, w][k]*1j**k for k in range(3)) + mean(v*z for v in [w, 2])",
        "where(a > 0, z, 1) + dot([z, w], [1j, z]) + cumsum([z, w])[1]",
    )

    def setUp(self):
        super().setUp()
        self.a, self.b, self.c, self.d = RANDOM.uniform(-3, 3, (4, 60))

    def by_numpy(self, formula, shift=0.0):
        names = {
            name: getattr(np, name)
            for name in (
                "exp",
                "log",
                "sqrt",
                "sin",
                "cos",
                "tanh",
                "conj",
                "where",
                "dot",
                "cumsum",
            )
        }
        names |= {"arg": np.angle, "mean": lambda parts: np.mean(list(parts))}
        rows = zip(self.a, self.a + shift + 1j * self.b, self.c + 1j * self.d, strict=True)
        return np.array([eval(formula, names | {"a": a, "z": z, "w": w}) for a, z, w in rows])

    def test_values_and_slopes(self):
        columns = {"a": self.a, "b": self.b, "c": self.c, "d": self.d}
        for formula in self.FORMULAS:
            wanted = self.by_numpy(formula)
            slopes = (self.by_numpy(formula, 1e-6) - self.by_numpy(formula, -1e-6)) / 2e-6
            text = (
                formula.replace("z", "((a + p) + 1j*b)")
                .replace("w", "(c + 1j*d)")
                .replace("(c + 1j*d)here", "where")
            )
            for device in DEVICES:
                with self.subTest(formula, device=device):
                    whole = f"re((0.6 - 0.8j)*({text}))"
                    found = values(whole.replace(" + p)", ")"), device, **columns)
                    np.testing.assert_allclose(found, ((0.6 - 0.8j) * wanted).real, 1e-11, 1e-12)
                    ratios = slope_ratios(whole, ((0.6 - 0.8j) * slopes).real, device, **columns)
                    np.testing.assert_allclose(ratios, 1, 1e-4)

    def test_at_zero(self):
        found = values("abs(sqrt(x*1j)) + abs((x*1j)^0.8) + im(x) + arg(x - 1)", "cpu", x=[0.0])
        self.assertAlmostEqual(found[0], np.pi)

    def test_an_impedance_from_bounds_alone(self):
        f = np.geomspace(0.1, 1e5, 50)
        y = np.abs(12 + 1 / (1 / 470 + 2j * np.pi * f * 3.3e-6))
        bounds = {name: {"min": 1e-8, "max": 1e5, "scale": "log"} for name in ("r0", "r1", "c")}
        for device in DEVICES:
            table = swarmfit.fit(
                "abs(r0 + 1/(1/r1 + 2j*pi*f*c))", {"f": f}, y, bounds, device=device
            )
            np.testing.assert_allclose([table[name][0] for name in bounds], [12, 470, 3.3e-6], 1e-6)

    def test_refusals(self):
        for formula, cause in (
            ("x*1j", "the result cannot be complex"),
            ("erf(x*1j)", "erf takes no complex"),
            ("max(x*1j for i in range(2))", "max takes no complex"),
            ("1j < x", "< takes no complex"),
            ("[x, 1][1j]", "an index cannot be complex"),
            ("if(1j, x, 0)", "a condition cannot be complex"),
            ("exp(1j, x)", "exp takes 1 argument"),
            ("2jx", "jx"),
            ("interp(x, [1, 1], [2, 3])", "must rise"),
            ("interp(x, [1, 2], [2, 3, 4])", "two vectors of one size"),
            ("cumsum(x)", "works on a vector"),
            ("digamma(x)", "unknown function"),
        ):
            with self.subTest(formula), self.assertRaisesRegex(swarmfit.InputError, cause):
                swarmfit.minimize(formula, {"x": (0, 1)})
        with self.assertRaisesRegex(swarmfit.InputError, "complex"):
            swarmfit.minimize("x", {"x": (0, 1)}, constraints=["x == 1j"])


if __name__ == "__main__":
    unittest.main()

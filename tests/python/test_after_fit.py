"""What a fit takes besides formulas and tables, and what can be asked of it afterwards."""

import gc
import pickle
import re
import shutil
import subprocess
import unittest

import numpy as np
from harness import BUILD, MPIRUN, PROGRAM, ProgramTest, devices, read_rows
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import swarmfit

DEVICES = devices()
T = np.linspace(0, 10, 24)
DECAY = "a*exp(-t/tau)"
BOUNDS = {"a": (0, 20), "tau": (0.1, 20)}
JOB = """fit:
  data: data.csv
  formula: a*exp(-t/tau)
  by: run
  shared: tau
  derived: {area: a*tau}
  parameters: {a: [0, 2*max(y)], tau: [0.1, 20]}
"""


def decays(tau, scatter=0.05):
    tau = np.asarray(tau, float)[..., None]
    return 5 * np.exp(-T / tau) + scatter * np.random.default_rng(1).normal(
        size=(*tau.shape[:-1], 24)
    )


class Predictions(unittest.TestCase):
    def test_the_band_of_a_line_is_the_textbooks(self):
        for points in (3, 8, 9, 24):
            t, y = T[:points], decays(2)[:points]
            table = swarmfit.fit("m*t + c", {"t": t}, y, {"m": (-9, 9), "c": (-9, 9)})
            new = np.array([-1, 4.5, 30])
            spread = 1 / points + (new - t.mean()) ** 2 / np.sum((t - t.mean()) ** 2)
            half = stats.t.ppf(0.975, points - 2) * np.sqrt(table["cost"] / (points - 2) * spread)
            line = np.polyval(np.polyfit(t, y, 1), new)
            assert_allclose(table.predict({"t": new}), [line])
            assert_allclose(table.band({"t": new})[1] - line, [half], rtol=1e-4)

    def test_the_shapes_of_new_variables(self):
        y = decays([1, 2, 3])
        y[1] = np.nan
        with self.assertWarns(UserWarning):
            table = swarmfit.fit(DECAY + "*dose", {"t": T, "dose": [[1], [2], [4]]}, y, BOUNDS)
        height = (table["a"] * [1, 2, 4])[:, None]
        assert_allclose(table.predict({"t": 0}), height)
        assert_allclose(table.predict({"T": [0, 0], "dose": 3}), np.outer(table["a"], [3, 3]))
        assert_allclose(
            table.predict({"t": np.c_[table["tau"], [0, 0, 0]]}), height * [1 / np.e, 1]
        )
        self.assertEqual(table.predict({"t": np.arange(1000)}).shape, (3, 1000))
        assert_allclose(table.residuals, y - table.predict({"t": T}))
        for data, words in (
            ({"x": T}, "needs values of t"),
            ({"t": T, "dose": T[:5]}, r"dose has the shape \(5\)"),
            (T, "variables by name"),
        ):
            with self.assertRaisesRegex(swarmfit.InputError, words):
                table.predict(data)

    def test_dates_count_from_the_fits_first(self):
        days = np.arange("2024-03-01", "2024-03-11", dtype="datetime64[D]")
        table = swarmfit.fit("m*t", {"t": days}, np.arange(10), {"m": (0, 1)})
        assert_allclose(table.predict({"t": days[4:6]}), [[4, 5]])

    def test_it_keeps_its_data_and_notices_a_change(self):
        table = swarmfit.fit(DECAY, {"t": T.copy()}, decays([1, 2]), BOUNDS)
        gc.collect()
        assert_allclose(np.sum(table.residuals**2, axis=1), table["cost"])
        y = decays([1, 2])
        table = swarmfit.fit(DECAY, {"t": T}, y, BOUNDS)
        y *= 2
        with self.assertRaisesRegex(swarmfit.InputError, "changed since the fit"):
            table.predict()
        self.assertFalse(hasattr(pickle.loads(pickle.dumps(table)), "covariance"))

    def test_printing(self):
        data = {"t": np.tile(T, 12), "y": decays(np.arange(1, 13)).ravel()}
        data["run"] = np.repeat([f"<b>{i}" for i in range(12)], T.size)
        table = swarmfit.fit(DECAY, data, "y", BOUNDS, by="run")
        lines = repr(table).splitlines()
        self.assertEqual(lines[0].split(), ["id", "status", "cost", "a", "tau", "r2"])
        self.assertRegex(lines[1], r"<b>0 +ok .* \d\.\d+ ± 0\.0\d\d")
        self.assertEqual(len(lines), 13)
        self.assertIn("<td>&lt;b&gt;0</td>", table._repr_html_())
        self.assertRegex(
            repr(swarmfit.fit(DECAY, {"t": T}, decays(2), BOUNDS)), r"\ntau +\d\.\d+ ± "
        )
        minimum = swarmfit.minimize("(w - 1)^2", {"w": (0, 3)})
        self.assertRegex(minimum._repr_html_(), r"<th>w</th><td>(1\.0|0\.99)")

    def test_a_data_frame(self):
        try:
            import pandas as pd
        except ImportError:
            self.skipTest("pandas is not installed")
        frame = swarmfit.fit(DECAY, {"t": T}, decays([[1, 2], [3, 4]]), BOUNDS, axis=-1).to_pandas()
        self.assertIsInstance(frame, pd.DataFrame)
        assert_allclose(frame["tau"][1, 0], 3, rtol=0.05)


class Volumes(ProgramTest):
    TAU = np.random.default_rng(1).uniform(1, 5, (3, 4, 5))

    def test_any_axis_in_memory_and_in_files(self):
        mask = self.TAU > 2
        np.save(self.folder / "t.npy", T)
        np.save(self.folder / "mask.npy", np.asfortranarray(mask))
        for axis in (0, 2, -1):
            y = np.moveaxis(decays(self.TAU, 0), -1, axis)
            for device in DEVICES:
                table = swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, axis=axis, device=device)
                assert_allclose(table["tau"], self.TAU)
            assert_allclose(table.predict({"t": T}), y)
            self.assertEqual(table.covariance.shape, (3, 4, 5, 2, 2))
            for order in "CF":
                np.save(self.folder / "y.npy", np.array(y, order=order))
                job = f"fit:\n  data: {{t: t.npy, y: y.npy}}\n  axis: {axis}\n  mask: mask.npy\n"
                job += f"  formula: {DECAY}\n  parameters: {{a: [0, 20], tau: [0.1, 20]}}"
                table = swarmfit.run(self.folder / self.write("job.yaml", job))
                assert_allclose(table["tau"], np.where(mask, self.TAU, np.nan))
                assert_array_equal(table["status"], np.where(mask, "ok", "masked"))
                assert_array_equal(pickle.loads(pickle.dumps(table))["tau"], table["tau"])

    def test_a_large_stack_with_a_value_for_each_pixel(self):
        tau = np.random.default_rng(1).uniform(1, 5, (230, 200))
        y = decays(tau, 0).astype(np.float32)
        for device in DEVICES[1:]:
            for axis, mask in ((0, tau > 1.5), (-1, None)):
                data, volume = {"t": T, "gain": tau}, np.moveaxis(y, -1, axis)
                formula = DECAY + ("" if mask is None else "*gain")
                table = swarmfit.fit(
                    formula, data, volume, BOUNDS, axis=axis, mask=mask, device=device
                )
                assert_allclose(
                    table["a"], 5 if mask is None else np.where(mask, 5 / tau, np.nan), 1e-5
                )

    def test_new_variables_in_the_shape_of_the_data(self):
        y = np.moveaxis(decays([[1, 2, 3], [4, 5, 6]]), -1, 0)
        table = swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, axis=0, mask=np.eye(2, 3) == 0)
        for t in (T[:, None, None], T[:, None, None] + np.arange(6).reshape(2, 3)):
            assert_allclose(table.predict({"t": t}), table["a"] * np.exp(-t / table["tau"]))

    def test_the_report_has_maps(self):
        table = swarmfit.fit(DECAY, {"t": T}, decays(self.TAU), BOUNDS, axis=-1, mask=self.TAU > 2)
        table.report(self.folder / "fit.html")
        page = (self.folder / "fit.html").read_text()
        self.assertIn("4 rows of 5 pixels, from slice 1 of the 3", page)
        self.assertEqual(page.count("<polygon"), 20)

    def test_wrong_shapes(self):
        for keys, words in (
            (
                {"axis": -1, "mask": np.ones((3, 4))},
                r"mask's shape is \(3, 4\); expected \(3, 4, 5\)",
            ),
            ({"axis": -1, "mask": self.TAU < 0}, "false everywhere"),
            ({"mask": self.TAU > 0}, "goes with axis"),
            ({"axis": 4}, "no axis 4"),
            ({}, "set fit.axis"),
        ):
            with self.assertRaisesRegex(swarmfit.InputError, words):
                swarmfit.fit(DECAY, {"t": T}, decays(self.TAU), BOUNDS, **keys)
        with self.assertRaisesRegex(swarmfit.InputError, r"expected \(24\) for the points"):
            swarmfit.fit(DECAY, {"t": T[1:]}, decays(self.TAU), BOUNDS, axis=-1)


class Functions(unittest.TestCase):
    def test_it_gives_what_the_formula_does(self):
        def model(tau, t, *, a, unused=None):
            return a * np.exp(-t / tau)

        y = decays([1, 2, 3])
        y[0, 4] = np.nan
        for keys in (
            {"derived": {"area": "a*tau"}},
            {"shared": "a", "loss": "huber"},
            {"constraints": "a*tau <= 9", "weights": 1 + T},
            {"sigma": "0.01 + model/50"},
        ):
            by_text, by_call = (
                swarmfit.fit(f, {"t": T}, y, BOUNDS, **keys) for f in (DECAY, model)
            )
            for name in ("cost", "tau", "tau_sd", list(by_text)[-1]):
                assert_allclose(by_call[name], by_text[name], rtol=1e-4, err_msg=f"{name} {keys}")
            assert_allclose(by_call.band({"t": [0, 7]}), by_text.band({"t": [0, 7]}), rtol=1e-4)

    def test_vectors_and_several_observables(self):
        data = {"t": T, "u": np.sin(2 * T), "v": 3 * np.cos(2 * T)}
        bounds = {"h": {"min": 0, "max": 5, "size": 2}, "w": (0, 6)}
        for turn in (np.array, np.transpose):

            def model(t, h, w, turn=turn):
                return turn([h[0] * np.sin(w * t), h[1] * np.cos(w * t)])

            table = swarmfit.fit(model, data, ["u", "v"], bounds)
            assert_allclose([table[name][0] for name in ("h[0]", "h[1]", "w")], [1, 3, 2])

    def test_with_a_fitted_sigma_and_in_float32(self):
        def model(t, a, tau):
            return a * np.exp(-t / tau)

        def rounded(t, a, tau):
            return model(t, a, tau).astype(np.float32)

        for function, noise, sigma in ((model, {"s": (0.001, 1)}, "s"), (rounded, {}, None)):
            found, wanted = (
                swarmfit.fit(each, {"t": T}, decays(2), BOUNDS | noise, sigma=sigma)
                for each in (function, DECAY)
            )
            for name in ("tau", "tau_sd"):
                assert_allclose(found[name], wanted[name], rtol=5e-3)

    def test_bad_functions(self):
        with self.assertRaises(KeyError):
            swarmfit.fit(lambda t, a, tau: {}[a], {"t": T}, decays([1] * 40), BOUNDS)
        for model, words in (
            (lambda t, a, tau: t[1:], r"shape \(23,\); expected numbers of shape \(24,\)"),
            (lambda t, a, tau: None, "returned NoneType"),
            (lambda t, a, tau: 1j * t, "cannot be complex"),
            (lambda x0, a, tau: x0, "'x0' is neither a parameter nor in the data"),
            (lambda t, a: t, "no argument called tau"),
        ):
            with self.assertRaisesRegex(swarmfit.InputError, words):
                swarmfit.fit(model, {"t": T}, decays(2), BOUNDS)
        with self.assertRaisesRegex(swarmfit.InputError, "cannot call your function"):
            swarmfit.fit(lambda t, a, tau: t, {"t": T}, decays(2), BOUNDS, device="cuda")


class CommandLine(ProgramTest):
    def setUp(self):
        super().setUp()
        lines = [f"{run},{t},{y}" for run in "ab" for t, y in zip(T, decays(2), strict=True)]
        self.write("data.csv", "\n".join(["run,t,y", "a,0.1,", *lines]))
        self.write("job.yaml", JOB)

    def test_the_curves_are_pythons(self):
        self.swarmfit("run", "job.yaml", "--curves", "curves.csv")
        rows = read_rows((self.folder / "curves.csv").read_text())
        self.assertEqual(
            list(rows[0]), ["id", "t", "observed", "fitted", "residual", "low", "high"]
        )
        self.assertEqual([row["id"] for row in rows], ["a"] * 24 + ["b"] * 24)
        table = swarmfit.run(self.folder / "job.yaml")
        low, high = table.band({"t": T})
        expected = {"low": low, "high": high, "residual": decays(2) - table.predict({"t": T})}
        for name, cells in expected.items():
            assert_allclose([float(row[name]) for row in rows], cells.ravel(), rtol=1e-7)
        self.assertIn(
            "cannot share", self.swarmfit("run", "job.yaml", "--curves", "-", code=2).stderr
        )
        self.write("other.yaml", "minimize: {formula: x^2, parameters: {x: [0, 1]}}")
        said = self.swarmfit("run", "other.yaml", "--curves", "c.csv", code=2).stderr
        self.assertIn("only a fit", said)

    def test_the_checked_job_is_the_same_job(self):
        self.write("again.yaml", self.swarmfit("check", "job.yaml").stdout)
        first, again = (self.rows("run", name)[0] for name in ("job.yaml", "again.yaml"))
        assert_allclose(float(again["area_sd"]), float(first["area_sd"]), rtol=1e-6)

    def test_a_shared_fit_with_a_checkpoint_and_ranks(self):
        plain = self.swarmfit("run", "job.yaml", "-o", "-").stdout
        for more in ([], ["--resume"]):
            saved = self.swarmfit("run", "job.yaml", "-o", "-", "--checkpoint", "job.ckpt", *more)
            self.assertEqual(saved.stdout, plain)
        if (BUILD / "libswarmfit_mpi.so").exists() and shutil.which("mpirun"):
            command = [*MPIRUN, "-n", "2", PROGRAM, "run", "job.yaml", "-o", "-"]
            self.assertEqual(subprocess.check_output(command, cwd=self.folder, text=True), plain)

    def test_the_report_takes_a_logarithmic_axis_for_doses(self):
        doses = np.r_[0, np.geomspace(0.1, 1000, 9)]
        for x, is_log in ((doses, True), (np.linspace(0, 1000, 200), False)):
            y = 1 + 1 / (1 + x / 20) + 0.01 * np.sin(x)
            table = swarmfit.fit("c + 1/(1 + x/k)", {"x": x}, y, {"c": (0, 9), "k": (1, 999)})
            table.report(self.folder / "fit.html")
            labels = re.findall(r">([^<]+)</text>", (self.folder / "fit.html").read_text())
            self.assertEqual({"0.1", "10", "x (0 is at 0.033)"} <= set(labels), is_log)
            self.assertIn("95% band", labels)


if __name__ == "__main__":
    unittest.main()

"""Parameters that curves share."""

import unittest

import numpy as np
from analysis import (
    BOUNDS,
    DECAY,
    TWO,
    TWO_BOUNDS,
    Analysis,
    T,
    decay,
    least_squares,
    noise,
    values,
)
from numpy.testing import assert_allclose, assert_array_equal

import swarmfit


class Shared(Analysis):
    def test_it_is_one_large_fit_with_its_standard_errors(self):
        heights = np.linspace(1, 9, 20)
        y = decay(heights[:, None], 2.5, 0.5) + 0.1 * noise(20, T.size)
        x, covariance, cost = least_squares(
            lambda p: (decay(p[2:, None], p[0], p[1]) - y).ravel(), [2.5, 0.5, *heights]
        )
        errors = np.sqrt(np.diag(covariance))
        for table in self.fits(DECAY, {"t": T}, y, BOUNDS, shared=["tau", "c"]):
            assert_allclose(table["cost"].sum(), cost, rtol=1e-9)
            assert_allclose(values(table, ["tau", "c"]), np.tile(x[:2], (20, 1)), rtol=1e-5)
            assert_allclose(table["a_sd"], errors[2:], rtol=1e-4)
            assert_allclose(
                table.covariance[7], covariance[np.ix_([9, 0, 1], [9, 0, 1])], rtol=1e-4
            )
            assert_allclose(table["cost"], np.sum(table.residuals**2, axis=1))
            self.assertEqual(set(table["status"]), {"ok"})

    def test_like_terms_come_in_order_and_are_no_twin(self):
        a = np.random.default_rng(1).uniform(1, 5, (2, 30, 1))
        y = decay(a[0], 0.7, 0) + decay(a[1], 4, 0) + 0.02 * noise(30, T.size)
        for seed in range(4):
            table = swarmfit.fit(TWO, {"t": T}, y, TWO_BOUNDS, shared=["t1", "t2"], seed=seed)
            assert_allclose([table["t1"][0], table["t2"][0]], [0.7, 4], rtol=0.02)
            self.assertEqual(set(table["doubt"]), {""})

    def test_each_curve_finds_a_narrow_peak_of_its_own(self):
        t = np.linspace(0, 100, 200)
        centres = np.random.default_rng(1).uniform(5, 95, 24)
        y = 3 * np.exp(-(((t - centres[:, None]) / 1.2) ** 2)) + 0.1 * noise(24, t.size)
        bounds = {"a": (0, 10), "m": (0, 100), "s": (0.3, 30)}
        for table in self.fits("a*exp(-((t - m)/s)^2)", {"t": t}, y, bounds, shared="s"):
            assert_allclose(table["m"], centres, atol=0.2)
            assert_allclose(table["s"], 1.2, atol=0.04)

    def test_one_curve_of_many_carries_the_signal(self):
        t = np.linspace(0, 10, 100)
        bounds = {"a": (-10, 10), "m": (0, 10), "c": (0, 100)}
        for seed in range(3):
            y = 0.1 * noise(100, t.size, seed=seed) + np.arange(100)[:, None]
            y[7 + seed] += 5 * np.exp(-((t - 6.3) ** 2) / 0.02)
            for table in self.fits("a*exp(-(t - m)^2/0.02) + c", {"t": t}, y, bounds, shared="m"):
                assert_allclose(table["m"], 6.3, atol=0.02)

    def test_what_is_fixed_for_each_curve_cannot_be_shared(self):
        bounds = BOUNDS | {"c": "min(y)"}
        self.refuses("'c' is fixed at each", DECAY, {"t": T}, noise(2, 40), bounds, shared="c")

    def test_curves_that_cannot_determine_it_alone(self):
        data = {"t": np.repeat([0.0, 1, 2, 4, 8], 2), "run": np.repeat(np.arange(5), 2)}
        data["y"] = decay(5, 2, 1, data["t"]) + 0.05 * noise(10)
        alone = swarmfit.fit(DECAY, data, "y", BOUNDS)
        for table in self.fits(DECAY, data, "y", BOUNDS, by="run", shared="all"):
            for name in ("a", "tau", "tau_sd"):
                assert_allclose(table[name], alone[name][0], rtol=1e-5)

    def test_a_curve_that_cannot_be_fitted_is_left_out(self):
        y = decay(np.arange(1, 5.0)[:, None], 2, 0) + 0.05 * noise(4, T.size)
        t = np.tile(T, (4, 1))
        y[1], t[2, 3] = np.nan, -1
        formula = DECAY + " + 0*sqrt(t)"
        table, said = self.warned(formula, {"t": t}, y, BOUNDS, shared="tau")
        self.assertEqual(list(table["status"]), ["ok", "too_few_points", "not_finite", "ok"])
        self.assertIn("curve 2", said)
        rest = swarmfit.fit(DECAY, {"t": T}, y[[0, 3]], BOUNDS, shared="tau")
        assert_allclose(table["tau_sd"][[0, 3]], rest["tau_sd"], rtol=1e-5)
        table, _ = self.warned(DECAY, {"t": T}, y * np.nan, BOUNDS, shared="tau")
        self.assertEqual(set(table["status"]), {"too_few_points"})

    def test_every_kind_of_parameter(self):
        y = np.outer([1, 2, 3], T**2 * np.sin(T + 6.2)) + 0.5 - 0.2 * T + 0.01 * noise(3, T.size)
        bounds = {
            "a": {"min": 0.01, "max": "max(abs(y))", "scale": "log"},
            "n": {"min": 0, "max": 4, "integer": True},
            "phase": {"min": 0, "max": "2*pi", "periodic": True},
            "p": {"min": "-max(y)", "max": "max(y)", "size": 2},
        }
        formula = "a*t^n*sin(t + phase) + p[0] + p[1]*t"
        for table in self.fits(formula, {"t": T}, y, bounds, shared=["n", "phase", "p"]):
            found = values(table, ["a", "n", "phase", "p[0]", "p[1]"])
            assert_allclose(found, [[a, 2, 6.2, 0.5, -0.2] for a in (1, 2, 3)], atol=0.01)

    def test_a_sign_that_does_not_matter_is_a_twin(self):
        y = np.outer([1, 2], np.exp(-((T / 3) ** 2))) + 0.01 * noise(2, T.size)
        bounds = {"a": (0, 5), "s": (-9, 9)}
        table, said = self.warned("a*exp(-(t/s)^2)", {"t": T}, y, bounds, shared="s")
        self.assertEqual(set(table["doubt"]), {"twin"})
        self.assertIn("twin", said)

    def test_threads_change_nothing(self):
        y = decay(np.linspace(1, 9, 600)[:, None], 2, 0) + 0.1 * noise(600, T.size)
        one, more = (
            swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, shared="tau", threads=n) for n in (1, 3)
        )
        for name in one:
            assert_array_equal(one[name], more[name])

    def test_an_unknown_name(self):
        words = "fit.shared: there is no parameter 'tua'"
        self.refuses(words, DECAY, {"t": T}, [T, T], BOUNDS, shared=["tua"])


if __name__ == "__main__":
    unittest.main()

"""A fit's constraints, and bounds that come from its data."""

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
from numpy.testing import assert_allclose

import swarmfit


class Constraints(Analysis):
    Y = decay(5, 2, 1) + 0.1 * noise(T.size)

    def test_an_equality_is_a_parameter_less(self):
        x, covariance, cost = least_squares(
            lambda p: decay(p[0], p[1], 5.8 - p[0]) - self.Y, [5, 2]
        )
        for table in self.fits(DECAY, {"t": T}, self.Y, BOUNDS, constraints=["a + c == 5.8"]):
            self.matches(table, ["a", "tau"], (x, covariance, cost))
            assert_allclose(table["c_sd"], table["a_sd"], rtol=1e-6)

    def test_an_equality_that_follows_from_others_takes_nothing_away(self):
        needed = ["a + c == 5.8", "tau == 2*c"]
        once, twice = (
            swarmfit.fit(DECAY, {"t": T}, self.Y, BOUNDS, constraints=needed + more)
            for more in ([], ["2*a + tau == 11.6"])
        )
        assert_allclose(values(twice, ["a_sd", "aic"]), values(once, ["a_sd", "aic"]), rtol=1e-5)

    def test_curved_and_idle_inequalities_in_a_batch(self):
        y = decay(5, 2, 1) + 0.1 * noise(20, T.size)
        constraints = ["a*tau <= 8", "c > 0", "a^2 + c^2 <= 100"]
        for table in self.fits(DECAY, {"t": T}, y, BOUNDS, constraints=constraints):
            for i in (0, 19):
                cost = least_squares(lambda p, i=i: decay(p[0], 8 / p[0], p[1]) - y[i], [5, 1])[2]
                assert_allclose(table["cost"][i], cost, rtol=1e-8)

    def test_it_finds_the_best_minimum_that_they_allow(self):
        y = np.sin(3 * T) + 0.6 * np.sin(7 * T)
        bounds = {"a": (0, 1e4), "w": (0, 10)}
        for table in self.fits("a*sin(w*t)", {"t": T}, y, bounds, constraints=["(w - 3)^2 >= 4"]):
            assert_allclose(table["w"], 7, atol=0.05)

    def test_they_win_over_the_order_of_like_terms(self):
        y = decay(3, 0.5, 0) + decay(2, 5, 0)
        table = swarmfit.fit(TWO, {"t": T}, y, TWO_BOUNDS, constraints="t1 > t2")
        assert_allclose(values(table, TWO_BOUNDS), [2, 5, 3, 0.5], rtol=1e-6)

    def test_with_shared_parameters(self):
        y = decay(np.array([[4], [5], [6]]), 2, 1) + 0.1 * noise(3, T.size)
        x, covariance, cost = least_squares(
            lambda p: (decay(p[:3, None], 1.8, p[3] - p[:3, None] / 10) - y).ravel(), [4, 5, 6, 1.5]
        )
        bounds = BOUNDS | {"k": (0, 5)}
        keys = {"shared": ["tau", "k"], "constraints": ["c + a/10 == k", "tau == 1.8"]}
        for table in self.fits(DECAY, {"t": T}, y, bounds, **keys):
            assert_allclose(table["cost"].sum(), cost, rtol=1e-7)
            assert_allclose(table["a"], x[:3], rtol=1e-5)
            assert_allclose(table["k_sd"], np.sqrt(covariance[3, 3]), rtol=1e-3)

    def test_bad_ones(self):
        table, said = self.warned(DECAY, {"t": T}, self.Y, BOUNDS, constraints=["a + c >= 30"])
        self.assertEqual(table["status"][0], "infeasible")
        self.assertIn("meet the constraints", said)
        self.refuses(
            "cannot use a column", DECAY, {"t": T}, self.Y, BOUNDS, constraints=["a*t < 1"]
        )


class DataBounds(Analysis):
    def test_curves_of_any_size_and_place(self):
        sizes = np.geomspace(1e-6, 1e6, 20)[:, None]
        t = T + 100 * np.arange(20)[:, None]
        y = sizes * (np.exp(-((T - 4) ** 2)) + 0.01 * noise(20, T.size))
        bounds = {
            "a": (0, "2*max(y)"),
            "m": {"min": "min(t)", "max": "max(t)", "start": "mean(t)"},
            "s": {"min": "(max(t) - min(t))/100", "max": 10, "scale": "log"},
        }
        formula = "a*exp(-((t - m)/s)^2)"
        for table in self.fits(formula, {"t": t}, y, bounds):
            fixed = {"a": (0, 2e6), "m": (1900, 1910), "s": (0.1, 10)}
            last = swarmfit.fit(formula, {"t": t[-1]}, y[-1], fixed)
            for name in ("a", "a_sd", "m", "m_sd", "s", "s_sd"):
                assert_allclose(table[name][-1], last[name], rtol=1e-5)
            assert_allclose(table.covariance[-1], last.covariance[0], rtol=1e-4, atol=1e-9)
            assert_allclose(table["m"], t[:, 0] + 4, atol=0.05)

    def test_a_column_bounds_fixes_and_starts(self):
        data = {"t": np.arange(30.0), "cap": [[2.0], [9]], "guess": [[1.0], [7.3]], "e": [[50.0]]}
        bounds = {
            "a": (0, "cap"),
            "w": {"min": 0, "max": "3*e + 0*cap", "start": "guess"},
            "c": "cap",
        }
        y = 3 * np.sin(data["t"]) + np.array(data["cap"])
        table, _ = self.warned("a*sin(w*t) + c", data, y, bounds)
        self.assertEqual(list(table["status"]), ["at_bound", "ok"])
        found = values(table, ["a", "w", "c", "c_sd"])
        assert_allclose(found, [[2, 1, 2, 0], [3, 1 + 2 * np.pi, 9, 0]], atol=1e-3)

    def test_a_whole_number(self):
        bounds = {"k": {"min": "min(t) + 0.5", "max": "max(t)", "integer": True}}
        table = swarmfit.fit("abs(t - k)", {"t": T}, np.abs(T - 6.8), bounds)
        self.assertEqual(table["k"][0], 7)
        assert_allclose(table.residuals[0], np.abs(T - 6.8) - np.abs(T - 7), atol=1e-12)

    def test_bad_ones(self):
        for bound, cause in (("t", "one value in a curve"), ("min(t) - 1", "reversed")):
            table, said = self.warned("a*t", {"t": T}, T, {"a": (0, bound)})
            self.assertEqual(table["status"][0], "bad_row")
            self.assertIn(cause, said)
        self.refuses("parameters.a.*unknown name 'z'", "a*t", {"t": T}, T, {"a": (0, "max(z)")})


if __name__ == "__main__":
    unittest.main()

"""Fits with convolve, cumsum and interp, which see a whole curve."""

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


class WholeCurves(Analysis):
    FORMULA = f"convolve({TWO}, interp(t - shift, t, irf)) + c"
    BOUNDS = TWO_BOUNDS | {"shift": (-0.5, 0.5), "c": (0, 5)}
    TRUTH = (3, 0.4, 1, 2.5, 0.071, 1)

    @staticmethod
    def curve(p, t):
        response = np.interp(t - p[4], t, np.exp(-(((t - 1) / 0.3) ** 2)))
        return np.convolve(decay(*p[:2], 0, t) + decay(*p[2:4], 0, t), response)[: t.size] + p[5]

    @staticmethod
    def data(t):
        return {"t": t, "irf": np.exp(-(((t - 1) / 0.3) ** 2))}

    def test_a_convolved_decay(self):
        for points in (61, 300):
            t = np.linspace(0, 10, points)
            y = self.curve(self.TRUTH, t) + 0.02 * noise(points)
            expected = least_squares(lambda p, t=t, y=y: self.curve(p, t) - y, self.TRUTH)
            for table in self.fits(self.FORMULA, self.data(t), y, self.BOUNDS):
                self.matches(table, self.BOUNDS, expected)
        fine = np.linspace(0, 10, 500)
        assert_allclose(table.predict(self.data(fine))[0], self.curve(expected[0], fine), rtol=1e-5)

    def test_under_any_loss_the_shorter_lifetime_comes_first(self):
        t = np.linspace(0, 10, 64)
        y = self.curve(self.TRUTH, t) + np.zeros((18, 1))
        for table in self.fits(self.FORMULA, self.data(t), y, self.BOUNDS, loss="poisson"):
            assert_allclose(values(table, self.BOUNDS), np.tile(self.TRUTH, (18, 1)), rtol=1e-4)

    def test_gaps_and_short_curves_keep_their_places(self):
        t = np.tile(np.linspace(0, 10, 64), (18, 1))
        y = self.curve(self.TRUTH, t[0]) + 0 * t
        y[0, [0, 9, 10]] = np.nan
        y[1, 50:] = t[1, 50:] = np.nan
        for table in self.fits(self.FORMULA, self.data(t), y, self.BOUNDS, where="t > 0.5"):
            assert_allclose(values(table, self.BOUNDS), np.tile(self.TRUTH, (18, 1)), rtol=1e-6)

    def test_a_running_sum_and_two_observables(self):
        def both(p):
            rate = decay(p[0], p[1], 0)
            return np.r_[np.cumsum(rate + p[2]), np.interp(T / 2, T, rate)]

        u, v = (both([5, 2, 1]) + 0.1 * noise(2 * T.size)).reshape(2, -1)
        expected = least_squares(lambda p: both(p) - np.r_[u, v], [5, 2, 1])
        formula = "rate = a*exp(-t/tau); [cumsum(rate + c), interp(t/2, t, rate)]"
        for table in self.fits(formula, {"t": T, "u": u, "v": v}, ["u", "v"], BOUNDS):
            self.matches(table, BOUNDS, expected)

    def test_bad_curves(self):
        for t, cause in ((T[::-1], "t must rise"), (np.where(T[5] == T, np.nan, T), "t is empty")):
            table, said = self.warned(self.FORMULA, self.data(T) | {"t": t}, T, self.BOUNDS)
            self.assertEqual(table["status"][0], "bad_row")
            self.assertIn(cause, said)
        long = np.arange(20000.0)
        self.refuses("at most 16384", self.FORMULA, self.data(long), long, self.BOUNDS)
        self.refuses("only the model", DECAY, {"t": T}, "cumsum(t)", BOUNDS)


if __name__ == "__main__":
    unittest.main()

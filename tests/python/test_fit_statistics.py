"""Noise models, weights, likelihoods and derived values."""

import unittest

import numpy as np
from analysis import BOUNDS, DECAY, TWO_BOUNDS, Analysis, T, decay, least_squares, noise, values
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import swarmfit


class Noise(Analysis):
    def test_several_observables_with_gaps_and_their_own_sigmas(self):
        u, v = decay(5, 2, 1) + 0.1 * noise(T.size), decay(-5, 2, 5) + 0.3 * noise(T.size, seed=2)
        u[3], v[[3, 8]] = np.nan, np.nan

        def residuals(p):
            both = np.r_[(decay(*p) - u) / 0.1, (decay(-p[0], p[1], p[0]) - v) / 0.3]
            return both[~np.isnan(both)]

        x, covariance, cost = least_squares(residuals, [5, 2, 1])
        formula = "k = a*exp(-t/tau); [k + c, a - k]"
        data = {"t": T, "u": u, "v": v}
        for table in self.fits(formula, data, ["u", "v"], BOUNDS, sigma=["0.1", "0.3"]):
            self.matches(table, BOUNDS, (x, covariance * 74 / cost, cost))
            self.assertEqual(table["points"][0], 77)
            assert_allclose(table.residuals[0, :, 0], u - decay(*x), atol=1e-6)
        for sigma in ([0.1, 0.3], (np.full(T.size, 0.1), "0.3")):
            table = swarmfit.fit(formula, data, ["u", "v"], BOUNDS, sigma=sigma)
            self.matches(table, BOUNDS, (x, covariance * 74 / cost, cost))
        self.refuses("unknown name 'y'", formula, data, ["u", "v"], BOUNDS | {"a": (0, "max(y)")})
        self.refuses("gives 1 number, and y has 2", DECAY, data, ["u", "v"], BOUNDS)
        self.refuses("cannot be complex", "a*exp(1j*t/tau) + c", data, "u", BOUNDS)

    def test_a_formula_of_weights_may_name_an_array_of_y(self):
        y = decay(5, 2, 1) + 0.1 * noise(T.size)
        named, given = (swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, weights=w) for w in ("1/y", 1 / y))
        assert_allclose(values(named, BOUNDS), values(given, BOUNDS))

    def test_like_terms_of_a_complex_sum_are_no_twin(self):
        s = 1j * np.geomspace(0.01, 100, 30)
        z = (1 / (1 + 0.2 * s) + 2 / (1 + 5 * s)) * (1 + 0.01 * noise(30))
        formula = "z = a1/(1 + 1j*w*t1) + a2/(1 + 1j*w*t2); [re(z), im(z)]"
        data = {"w": s.imag, "u": z.real, "v": z.imag}
        table = swarmfit.fit(formula, data, ["u", "v"], TWO_BOUNDS, sigma="abs(z)/100")
        assert_allclose(values(table, TWO_BOUNDS), [1, 0.2, 2, 5], rtol=0.03)
        self.assertEqual(table["doubt"][0], "")

    def test_a_fitted_sigma_maximises_the_likelihood(self):
        t = np.linspace(0, 10, 200)
        y = decay(9, 2, 1, t) * (1 + 0.05 * noise(t.size)) + 0.05 * noise(t.size, seed=2)

        def nllh(p):
            model = decay(*p[:3], t)
            return -stats.norm.logpdf(y, model, np.hypot(p[3], p[4] * model)).sum()

        tight = {"xatol": 1e-9, "fatol": 1e-12, "maxfev": 9999}
        best = optimize.minimize(nllh, [9, 2, 1, 0.05, 0.05], method="Nelder-Mead", options=tight)
        bounds = BOUNDS | {"s0": (0, 10), "s1": (0, 1)}
        for table in self.fits(DECAY, {"t": t}, y, bounds, sigma="hypot(s0, s1*model)"):
            assert_allclose(values(table, bounds), best.x, rtol=1e-4)
            found = values(table, ["nllh", "cost", "aic"])
            assert_allclose(found, [best.fun, 2 * best.fun, 10 + 2 * best.fun], rtol=1e-9)
            self.assertEqual((table["status"][0], table["doubt"][0]), ("ok", ""))

    def test_one_fitted_sigma_is_the_scatter_in_any_units(self):
        for unit, shared in ((1e-12, None), (1e20, None), (1, "s")):
            y = unit * (decay(5, 2, 1) + 0.1 * noise(20, T.size))
            bounds = {"a": (0, 20 * unit), "tau": (0.1, 20), "c": (0, 5 * unit)}
            plain = swarmfit.fit(DECAY, {"t": T}, y, bounds)
            bounds["s"] = {"min": 1e-4 * unit, "max": 10 * unit, "scale": "log"}
            squares = plain["cost"].mean() if shared else plain["cost"]
            for table in self.fits(DECAY, {"t": T}, y, bounds, sigma="s", shared=shared):
                assert_allclose(table["s"], np.sqrt(squares / T.size), rtol=1e-4)
                assert_allclose(table["s_sd"], table["s"] / np.sqrt(1600 if shared else 80), 1e-6)
                assert_allclose(table["r2"], plain["r2"], rtol=1e-8)

    def test_in_sigma_a_column_beats_a_parameter(self):
        y = decay(5, 2, 1) + 0.1 * noise(T.size)
        table = swarmfit.fit(DECAY, {"t": T, "c": 0.1 + 0 * T}, y, BOUNDS, sigma="2*c")
        assert_allclose(table["cost"], swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, sigma=0.2)["cost"])

    def test_weights_are_relative(self):
        y, weights = decay(5, 2, 1) + 0.1 * noise(T.size), 1e3 * T
        expected = least_squares(lambda p: ((decay(*p) - y) * np.sqrt(weights))[1:], [5, 2, 1])
        about_mean = np.sum(weights * (y - np.average(y, weights=weights)) ** 2)
        for table in self.fits(DECAY, {"t": T}, y, BOUNDS, weights=weights):
            self.matches(table, BOUNDS, expected)
            cost = expected[2]
            found = values(table, ["points", "r2", "aic", "nllh"])
            assert_allclose(found, [39, 1 - cost / about_mean, 6 + 39 * np.log(cost / 39), np.nan])
        table, said = self.warned(DECAY, {"t": T}, y, BOUNDS, weights="5 - t")
        self.assertEqual(table["status"][0], "bad_row")
        self.assertIn("a weight is negative, at point 20", said)
        self.refuses("either sigma or weights", DECAY, {"t": T}, y, BOUNDS, weights="t", sigma=1)

    def test_where_leaves_points_out(self):
        y = decay(5, 2, 1) + 0.1 * noise(T.size)
        chosen = (T > 1) & (T < 8)
        part = swarmfit.fit(DECAY, {"t": T[chosen]}, y[chosen], BOUNDS)
        for where in ("1 < t < 8", chosen):
            table = swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, where=where)
            assert_allclose(table["tau_sd"], part["tau_sd"], rtol=1e-6)
            assert_array_equal(np.isnan(table.residuals[0]), ~chosen)
            self.assertFalse(np.isnan(table.predict()).any())

    def test_likelihoods_have_their_constants(self):
        y = np.random.default_rng(1).poisson(decay(19, 2, 1), (20, T.size))
        for table in self.fits(DECAY, {"t": T}, y, BOUNDS | {"c": (0.01, 5)}, loss="poisson"):
            nllh = -stats.poisson.logpmf(y, table.predict()).sum(axis=1)
            assert_allclose(table["nllh"], nllh, rtol=1e-10)
            flat = swarmfit.fit("c + 0*t", {"t": T}, y, {"c": (0.01, 50)}, loss="poisson")
            assert_allclose(table["r2"], 1 - table["cost"] / flat["cost"], rtol=1e-8)
        for table in self.fits(DECAY, {"t": T}, y, BOUNDS, sigma=1 + T):
            assert_allclose(
                table["nllh"], -stats.norm.logpdf(table.residuals, 0, 1 + T).sum(axis=1)
            )
        wide = swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, sigma=1 + T, loss="huber", knee=50)
        assert_allclose(values(wide, ["nllh", "r2"]), values(table, ["nllh", "r2"]), rtol=1e-7)

    def test_a_parameter_keeps_a_new_columns_name(self):
        table = swarmfit.fit("r2*t + points", {"t": T}, 2 * T + 1, {"r2": (0, 5), "points": (0, 5)})
        self.assertEqual(list(table)[-3:], ["doubt", "aic", "nllh"])
        assert_allclose(values(table, ["r2", "points"]), [2, 1])


class Derived(Analysis):
    def test_it_goes_through_the_covariance(self):
        y = decay(5, 2, 1) + 0.1 * noise(T.size)
        (a, tau, _), covariance, _ = least_squares(lambda p: decay(*p) - y, [5, 2, 1])
        slopes = np.array([tau, a, 0]) / 4
        derived = {"area": "a/k", "each": "area/dose", "last": "max(t)*k"}
        bounds = BOUNDS | {"tau": {"min": 0.1, "max": 20, "scale": "log"}}
        formula = "k = 1/tau; a*exp(-k*t) + c"
        for table in self.fits(formula, {"t": T, "dose": 4}, y, bounds, derived=derived):
            expected = [a * tau / 4, np.sqrt(slopes @ covariance @ slopes), 10 / tau]
            assert_allclose(values(table, ["each", "each_sd", "last"]), expected, rtol=1e-5)

    def test_what_the_data_determine_has_an_error(self):
        y = 6 * T + 0.1 * noise(T.size)
        derived = {"slope": "a*b", "ratio": "a/b"}
        table = swarmfit.fit("a*b*t", {"t": T}, y, {"a": (1, 9), "b": (1, 9)}, derived=derived)
        line = swarmfit.fit("m*t", {"t": T}, y, {"m": (1, 9)})
        assert_allclose(table["slope_sd"], line["m_sd"] * np.sqrt(39 / 38), rtol=1e-4)
        self.assertTrue(np.isnan([table["ratio_sd"][0], *table.covariance.ravel()]).all())

    def test_intervals_and_bands_cover(self):
        y = decay(5, 2, 1) + 0.2 * noise(1000, T.size)
        table = swarmfit.fit(DECAY, {"t": T}, y, BOUNDS, derived={"area": "a*tau"})
        low, high = table.band({"t": [0, 3, 12]})
        truth = decay(5, 2, 1, np.array([0, 3, 12]))
        covered = np.mean((low < truth) & (truth < high), axis=0)
        within = np.mean(np.abs(table["area"] - 10) < 1.96 * table["area_sd"])
        assert_allclose([*covered, within], 0.95, atol=0.025)

    def test_a_name_that_is_taken(self):
        self.refuses(
            "already have a column 'a_sd'", DECAY, {"t": T}, T, BOUNDS, derived={"a_sd": "a"}
        )


if __name__ == "__main__":
    unittest.main()

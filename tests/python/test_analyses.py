"""The keys of a fit that go beyond one curve's least squares, against SciPy on every device."""

import os
import unittest
import warnings
from pathlib import Path

import numpy as np
from harness import has_gpu
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import swarmfit

DEVICES = ["reference", "cpu", *(["cuda"] if has_gpu() else [])]
T = np.linspace(0, 10, 40)
DECAY = "a*exp(-t/tau) + c"
BOUNDS = {"a": (0, 20), "tau": (0.1, 20), "c": (-5, 5)}
TWO = "a1*exp(-t/t1) + a2*exp(-t/t2)"
TWO_BOUNDS = {"a1": (0, 20), "t1": (0.05, 20), "a2": (0, 20), "t2": (0.05, 20)}


def noise(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


def decay(a, tau, c, t=T):
    return a * np.exp(-t / tau) + c


def least_squares(residuals, start, **keys):
    """The values, their covariance and the cost."""
    tight = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-14)
    found = optimize.least_squares(residuals, start, jac="3-point", **tight, **keys)
    cost = 2 * found.cost
    scale = cost / (found.fun.size - found.x.size)
    return found.x, np.linalg.inv(found.jac.T @ found.jac) * scale, cost


def values(table, names, suffix=""):
    return np.array([table[name + suffix] for name in names]).T.squeeze()


class Analysis(unittest.TestCase):
    def fits(self, *arguments, **keys):
        return [swarmfit.fit(*arguments, device=device, **keys) for device in DEVICES]

    def warned(self, *arguments, **keys):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            table = swarmfit.fit(*arguments, **keys)
        return table, " ".join(str(each.message) for each in caught)

    def refuses(self, words, *arguments, **keys):
        with self.assertRaisesRegex(swarmfit.InputError, words):
            swarmfit.fit(*arguments, **keys)

    def matches(self, table, names, expected, rtol=1e-5):
        x, covariance, cost = expected
        assert_allclose(table["cost"].sum(), cost, rtol=1e-8)
        assert_allclose(values(table, names), x, rtol=rtol)
        assert_allclose(values(table, names, "_sd"), np.sqrt(np.diag(covariance)), rtol=1e-3)
        self.assertEqual(set(table["doubt"]), {""})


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


@unittest.skipUnless(os.environ.get("SWARMFIT_DATA"), "SWARMFIT_DATA is not set")
class Measurements(Analysis):
    def test_the_lowest_known_costs(self):
        folder = Path(os.environ["SWARMFIT_DATA"]) / "measurements"
        cases = {
            "herbicides": (8.511399, {"low": 0.71645, "low_sd": 0.08671, "ec50_sd": 5.990}),
            "battery": (1.403138e-5, {"R0": 0.0165051}),
            "lifetime": (1257.574, {"t1": 1.2591, "t2": 4.0155, "shift": 0.11359}),
        }
        for name, (cost, known) in cases.items():
            for device in DEVICES:
                with self.subTest(name, device=device):
                    table = swarmfit.run(folder / f"{name}.yaml", device=device)
                    assert_allclose(table["cost"].sum(), cost, rtol=1e-5)
                    assert_allclose([table[key][0] for key in known], list(known.values()), 2e-4)


if __name__ == "__main__":
    unittest.main()

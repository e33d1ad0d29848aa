"""Differential equations in fits and minima, on every device, against closed forms and SciPy."""

import os
import sys
import unittest
import warnings
from pathlib import Path

import numpy as np
from harness import ROOT, devices
from numpy.testing import assert_allclose

import swarmfit

try:
    from scipy.integrate import solve_ivp
except ImportError:
    solve_ivp = None

DATA = Path(os.environ.get("SWARMFIT_DATA", "/nowhere"))
DEVICES = devices()
RATE = {"min": 1e-3, "max": 100, "scale": "log"}
ORAL = "gut' = -ka*gut; central' = ka*gut - ke*central; gut(0) = dose; central/V"
ORAL_SOLVED = "dose*ka/(V*(ka - ke))*(exp(-ke*t) - exp(-ka*t))"
ORAL_BOUNDS = {"ka": (0.5, 10), "ke": (0.01, 0.4), "V": RATE}
TIMES = np.array([0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])


def oral(ka=1.5, ke=0.1, volume=0.5, dose=4):
    return dose * ka / (volume * (ka - ke)) * (np.exp(-ke * TIMES) - np.exp(-ka * TIMES))


def noisy(values):
    return values + np.random.default_rng(1).normal(0, 0.05, np.shape(values))


class Solutions(unittest.TestCase):
    def check(self, formula, data, expected, parameters=None, error=1e-6, **keys):
        """With nothing free, the cost is the distance of the solution from what is expected."""
        for device in DEVICES:
            with self.subTest(device):
                y = np.array(expected, dtype=float)
                row = swarmfit.fit(formula, data, y, parameters or {"k": 1}, device=device, **keys)
                self.assertEqual(row["points"][0], np.isfinite(y).sum())
                self.assertLess(np.sqrt(row["cost"][0]), error)

    def test_times_may_be_unsorted_and_repeated(self):
        t = np.array([3, 0, 1, 3, 0.5, 1])
        self.check("x' = -k*x; x(0) = 2; x", {"t": t}, 2 * np.exp(-t))

    def test_the_start_and_the_name_of_the_time_are_free(self):
        year = np.array([1990, 1991, 1994.5])
        formula = "x' = k*(year - 1990); x(1990) = 1; x"
        self.check(formula, {"year": year}, 1 + (year - 1990) ** 2 / 2, time="year")

    def test_a_dose_comes_before_an_observation_at_its_time(self):
        data = {"t": [0, 1, 2, 2, 3], "amt": [1, np.nan, np.nan, 5, np.nan]}
        second = np.exp(-2) + 5
        expected = [1, np.exp(-1), second, np.nan, second / np.e]
        self.check("x' = -k*x; x", data, expected, doses={"x": "amt"})

    def test_infusions_overlap_and_lag(self):
        gap = np.nan
        data = {
            "t": [0, 1, 2, 3.25, 900],
            "amt": [6, 1, gap, gap, gap],
            "r": [2, 1000, gap, gap, gap],
        }
        dose = {"amount": "amt", "rate": "r", "lag": "k/2"}
        self.check("x' = 0; x", data, [0, 1, 4, 6.5, 7], doses={"x": dose})

    def test_a_column_holds_until_its_next_value(self):
        data = {"t": [0, 1, 2, 4, 5], "u": [1, np.nan, -2, np.nan, 7]}
        self.check("x' = k*u; x", data, [0, 1, 2, -2, -4])

    def test_a_short_pulse_is_not_stepped_over(self):
        formula = "x' = if(t > 500 and t < 500 + k/1000, 1000, 0); x"
        self.check(formula, {"t": [1, 1000]}, [0, 1])

    def test_experiments_start_anew(self):
        data = {"t": [1, 1, 2, 2], "run": [7, 3, 3, 7], "x0": [1, 5, np.nan, np.nan]}
        expected = np.array([1, 5, 5, 1]) * np.exp([-1, -1, -2, -2])
        self.check("x' = -k*x; x(0) = x0; x", data, expected, experiments="run")

    def test_steady_states_before_and_after(self):
        data = {"t": [-np.inf, 0, 1, np.inf], "u": [2, 5, np.nan, np.nan]}
        self.check("x' = u - k*x; x", data, [np.nan, 2, 5 - 3 / np.e, 5])
        self.check("x' = u - k*x; x", data, [np.nan, 4, 5 - 1 / np.e, 5], resets={"x": "2*x"})

    def test_a_small_state_beside_a_large_one_keeps_its_digits(self):
        t = np.array([1, 5.0])
        formula = "big' = -big/1000; x' = -k*x; big(0) = 1e8; x(0) = 1e-4; 1e4*x"
        self.check(formula, {"t": t}, np.exp(-t), error=2e-5)

    @unittest.skipUnless(solve_ivp, "needs SciPy")
    def test_stiff_and_oscillating_systems_match_scipy(self):
        def robertson(_, y):
            a, b, c = y
            return [1e4 * b * c - 0.04 * a, 0.04 * a - 1e4 * b * c - 3e7 * b**2, 3e7 * b**2]

        cases = [
            (
                "a' = 1e4*b*c - 0.04*a; b' = 0.04*a - 1e4*b*c - 3e7*b^2; c' = 3e7*b^2;"
                "a(0) = k; 1e4*b",
                (robertson, [1, 0, 0], np.logspace(-4, 6, 11), 1e4),
            ),
            (
                "x' = v; v' = 5*(1 - x^2)*v - x + sin(t); x(0) = 2*k; v",
                (
                    lambda t, y: [y[1], 5 * (1 - y[0] ** 2) * y[1] - y[0] + np.sin(t)],
                    [2, 0],
                    TIMES,
                    1,
                ),
            ),
        ]
        for formula, (rates, start, t, factor) in cases:
            exact = solve_ivp(rates, (0, t[-1]), start, "Radau", t, rtol=1e-11, atol=1e-16).y[1]
            self.check(formula, {"t": t}, factor * exact, error=1e-5)
            self.check(
                formula,
                {"t": t},
                factor * exact,
                error=1e-8,
                ode={"tolerance": 1e-11, "steps": 99_000},
            )


class Fits(unittest.TestCase):
    def assert_same(self, table, other, names):
        for name in names:
            assert_allclose(table[name], other[name], rtol=1e-4, err_msg=name)

    def test_values_and_standard_errors_are_those_of_the_closed_form(self):
        y = noisy(np.array([oral(ke=ke) for ke in np.linspace(0.05, 0.3, 20)]))
        data = {"t": TIMES, "dose": np.full(10, 4.0)}
        for curves in (y[0], y):
            solved = swarmfit.fit(ORAL_SOLVED, data, curves, ORAL_BOUNDS)
            for device in DEVICES if curves.ndim == 1 else DEVICES[1:]:
                with self.subTest(device, curves=curves.shape):
                    table = swarmfit.fit(ORAL, data, curves, ORAL_BOUNDS, device=device)
                    self.assertEqual(set(table["status"]), {"ok"})
                    self.assert_same(table, solved, ["cost", "ka", "ke", "V", "ka_sd", "V_sd"])

    def test_shared_parameters_and_predictions(self):
        y = noisy(np.array([oral(ke=0.1), oral(ke=0.2), oral(ke=0.3)]))
        data = {"t": TIMES, "dose": np.full(10, 4.0)}
        later = {"t": np.array([30, 0.1, 6]), "dose": np.full(3, 4.0)}
        for shared in (["ka", "V"], "all"):
            solved = swarmfit.fit(ORAL_SOLVED, data, y, ORAL_BOUNDS, shared=shared)
            for device in DEVICES[1:]:
                with self.subTest(device, shared=shared):
                    table = swarmfit.fit(ORAL, data, y, ORAL_BOUNDS, shared=shared, device=device)
                    self.assert_same(table, solved, ["cost", "ka", "ke", "ka_sd", "ke_sd"])
                    assert_allclose(table.predict(later), solved.predict(later), rtol=1e-4)

    def test_a_prediction_keeps_the_doses(self):
        data = {"t": [0, 1, 2, 3, 4], "amt": [1, 0, 1, 0, 0]}
        y = np.exp(-np.arange(5.0)) + np.array([0, 0, 1, np.exp(-1), np.exp(-2)])
        table = swarmfit.fit("x' = -k*x; x", data, y, {"k": RATE}, doses={"x": "amt"})
        expected = [np.exp(-0.5), np.exp(-2.5) + np.exp(-0.5)]
        assert_allclose(np.ravel(table.predict({"t": [0.5, 2.5]})), expected, rtol=1e-6)

    def test_a_lag_and_a_switch_have_slopes(self):
        t = np.linspace(0, 6, 25)
        y = noisy(10 * np.where(t > 1.3, 1 - np.exp(-0.7 * (t - 1.3)), 0))
        bounds = {"k": (0.1, 5), "lag": (0, 3)}
        solved = swarmfit.fit("10*if(t > lag, 1 - exp(-k*(t - lag)), 0)", {"t": t}, y, bounds)
        data = {"t": t, "amt": 10.0 * (t == 0)}
        ways = {
            "x' = if(t > lag, k*(10 - x), 0); x": None,
            "gut' = -k*gut; x' = k*gut; x": {"gut": {"amount": "amt", "lag": "lag"}},
        }
        for formula, doses in ways.items():
            for device in DEVICES[1:]:
                with self.subTest(device, formula=formula):
                    table = swarmfit.fit(formula, data, y, bounds, doses=doses, device=device)
                    self.assert_same(table, solved, ["k", "lag", "k_sd", "lag_sd"])

    def test_solutions_that_blow_up_are_counted(self):
        t = np.linspace(0, 1, 9)
        for device in DEVICES:
            with (
                self.subTest(device),
                self.assertWarnsRegex(Warning, r"\d+ of \d+ solutions .* blew up"),
            ):
                table = swarmfit.fit(
                    "x' = k*x^2; x(0) = 1; x",
                    {"t": t},
                    1 / (1 - t / 2),
                    {"k": (0, 3)},
                    device=device,
                )
                assert_allclose(table["k"], 0.5, rtol=1e-6)

    def test_too_few_steps_are_an_infinite_cost(self):
        with self.assertWarnsRegex(Warning, "ran out of ode.steps"):
            formula = "x' = k*v; v' = -k*x; x(0) = 1; x"
            table = swarmfit.fit(formula, {"t": [90, 99]}, [0, 0], {"k": (5, 6)}, ode={"steps": 20})
        self.assertEqual(table["status"][0], "not_finite")

    @unittest.skipUnless((DATA / "ode").exists(), "needs $SWARMFIT_DATA/ode")
    def test_published_problems_reach_their_best(self):
        sys.path.append(str(ROOT / "benchmarks"))
        from equation_problems import read_problems

        for problem in read_problems(DATA / "ode/problems.json"):
            for device in DEVICES[1:]:
                with self.subTest(device, problem=problem.name), warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    costs = swarmfit.run(problem.job(), device=device)["cost"]
                    assert_allclose(costs, problem.best, rtol=1e-5)


class Minima(unittest.TestCase):
    def test_states_are_read_at_times(self):
        formula = "x' = -k*x; x(0) = dose; dose"
        for device in DEVICES:
            with self.subTest(device):
                bounds = {"dose": (0, 100), "k": (0.1, 1)}
                found = swarmfit.minimize(
                    formula, bounds, constraints=["x(24) >= 2"], device=device
                )
                assert_allclose(found.fun, 2 * np.exp(2.4), rtol=1e-5)

    def test_a_plain_swarm_integrates_on_its_device(self):
        formula = "x' = -k*x; x(0) = a; sum((x([1, 2]) - 3*exp(-[1, 2]/2))^2)"
        for device in DEVICES:
            with self.subTest(device):
                found = swarmfit.minimize(
                    formula, {"a": (0, 9), "k": (0, 2)}, strategy="plain", device=device
                )
                assert_allclose(found.x, [3, 0.5], rtol=1e-4)


class BadInput(unittest.TestCase):
    def test_faults_have_their_place(self):
        faults = {
            "x' = -k*x\nz(0) = 1\nx": "no equation",
            "x' = -k*x\nx' = k\nx": "already has an equation",
            "x' = k; z' = k; x(0) = 1; z(1) = 1; x": "start at the time 0",
            "x' = k; z' = k; x(0) = z; x": "cannot use the state z",
            "x' = k; x(3)": "at each row's time",
            "x' = k": "result must follow",
            "x' = cumsum(t)*k; x": "cumsum works on a vector",
        }
        for formula, message in faults.items():
            with self.subTest(formula), self.assertRaisesRegex(swarmfit.InputError, message):
                swarmfit.fit(formula, {"t": [1, 2, 3]}, [1, 2, 3], {"k": (0, 1)})

    def test_keys_are_checked(self):
        data = {"t": [1, 2, 3], "amt": [1, 0, 0]}
        faults = [
            ("x' = k; x", {"doses": {"z": "amt"}}, "'z' is no state"),
            ("x' = k; x", {"doses": {"x": "3"}}, "expected a column"),
            ("x' = k; x", {"time": "hours"}, "no column is called 'hours'"),
            ("k*t", {"doses": {"x": "amt"}}, "goes with differential equations"),
        ]
        for formula, keys, message in faults:
            with self.subTest(message), self.assertRaisesRegex(swarmfit.InputError, message):
                swarmfit.fit(formula, data, [1, 2, 3], {"k": (0, 1)}, **keys)

    def test_an_observation_before_the_start(self):
        with self.assertWarnsRegex(Warning, "the time -1 is before the equations start at 0, at"):
            table = swarmfit.fit("x' = k; x", {"t": [1, -1, 3]}, [1, 2, 3], {"k": (0, 1)})
        self.assertEqual(table["status"][0], "bad_row")
        with self.assertRaisesRegex(swarmfit.InputError, "before"):
            swarmfit.minimize("x' = k; x(5) = 1; x(2)", {"k": (0, 1)})


if __name__ == "__main__":
    unittest.main()

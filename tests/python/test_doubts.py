import math
import unittest
import warnings

import numpy as np
from harness import ProgramTest, devices

import swarmfit

DEVICES = devices()
X = np.linspace(0, 100, 200)
PEAK = "a*exp(-0.5*((x - c)/w)^2)"


def gaussian(height, centre, width, x=X):
    return height * np.exp(-0.5 * ((x - centre) / width) ** 2)


class Case(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)
        catcher = warnings.catch_warnings(record=True)
        self.warnings = catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("always")

    def noisy(self, clean, sigma):
        y = clean + sigma * self.random.normal(size=clean.shape)
        return y, np.sum((y - clean) ** 2, axis=-1)

    def spread(self, low, high, count):
        return self.random.uniform(low, high, (count, 1))

    def expect_warning(self, pattern):
        self.assertRegex("\n".join(str(each.message) for each in self.warnings), pattern)


class Doubts(Case):
    def test_an_easy_minimum_has_none_and_a_short_budget_has_one(self):
        self.assertEqual(swarmfit.minimize("(x - 1)^2", {"x": (-5, 5)}).doubt, "")
        bumpy = "sum(x^2 - 10*cos(2*pi*x))"
        short = swarmfit.minimize(bumpy, {"x": {"min": -5, "max": 5, "size": 30}}, evaluations=500)
        self.assertEqual(short.doubt, "cut_short")
        self.assertIn("allow more evaluations", short.message)

    def test_a_minimum_against_an_overflow(self):
        result = swarmfit.minimize("-log(exp(x))", {"x": (0, 1000)})
        self.assertEqual(result.doubt, "overflow")

    def test_a_fit_against_an_overflow(self):
        y = 800 * X
        table = swarmfit.fit("log(exp(k))*x", {"x": X}, y, {"k": (0, 1000)})
        self.assertEqual(table["doubt"][0], "overflow")

    def test_a_twin_and_the_started_one_of_the_two(self):
        y, _ = self.noisy(gaussian(1, 0, 20), 0.01)
        for start in (20, -20):
            bounds = {"w": {"min": -50, "max": 50, "start": start}}
            table = swarmfit.fit("exp(-0.5*(x/w)^2)", {"x": X}, y, bounds)
            self.assertAlmostEqual(table["w"][0], start, delta=0.2)
            self.assertEqual(table["doubt"][0], "twin")

    def test_a_curve_that_the_model_does_not_suit_is_an_outlier(self):
        y, _ = self.noisy(gaussian(3, self.spread(20, 80, 100), 4), 0.02)
        y[17] += gaussian(2, 5, 2)
        table = swarmfit.fit(PEAK, {"x": X}, y, {"a": (0, 9), "c": (0, 100), "w": (1, 9)})
        self.assertEqual(np.flatnonzero(table["doubt"] != "").tolist(), [17])
        self.assertEqual(table["doubt"][17], "outlier")
        self.assertGreater(table["searches"][17], 10 * np.median(table["searches"]))
        self.expect_warning("1 of 100 rows are in doubt")

    def test_every_sine_that_a_budget_leaves_wrong_has_a_doubt(self):
        clean = np.sin(self.spread(0.2, 4, 300) * X + self.spread(0, 6, 300))
        y, costs = self.noisy(clean, 0.1)
        bounds = {"a": (0, 5), "f": (0.1, 5), "p": (0, 6.3)}
        table = swarmfit.fit("a*sin(f*x + p)", {"x": X}, y, bounds, evaluations=300)
        is_wrong = table["cost"] > costs
        self.assertGreater(is_wrong.sum(), 10)
        self.assertNotIn("", table["doubt"][is_wrong].tolist())


class FlatMarker(ProgramTest):
    def test_a_far_square_has_a_twin_and_a_near_one_has_none(self):
        corners = np.array([[-40.0, -40], [40, -40], [40, 40], [-40, 40]])
        model = self.write("model.csv", "x,y,z\n" + "".join(f"{x},{y},0\n" for x, y in corners))
        turned = np.column_stack([corners * [math.cos(0.5), 1], corners[:, 0] * math.sin(0.5)])
        pixels = [800 * turned[:, :2] / (turned[:, 2:] + z) + [320, 240] for z in (2000, 200)]
        keys = {"model": self.folder / model, "focal_px": 800, "noise_px": 0.5}
        for device in DEVICES:
            table = swarmfit.pose(np.array(pixels), (640, 480), **keys, device=device)
            self.assertEqual(table["doubt"].tolist(), ["twin", ""], device)


class HardFits(Case):
    def test_like_terms_have_one_order(self):
        y, _ = self.noisy(np.tile(3 * np.exp(-X / 5) + 2 * np.exp(-X / 30), (60, 1)), 0.01)
        for start, first in (({}, 5), ({"start": 40}, 30)):
            bounds = {"t1": {"min": 1, "max": 99, **start}, "t2": (1, 99)}
            bounds |= {"a1": (0, 10), "a2": (0, 10)}
            table = swarmfit.fit("a1*exp(-x/t1) + a2*exp(-x/t2)", {"x": X}, y, bounds)
            np.testing.assert_allclose(table["t1"], first, rtol=0.1)
            self.assertEqual(set(table["doubt"].tolist()), {""})

    def test_two_peaks_with_very_wide_bounds_on_every_device(self):
        clean = sum(
            gaussian(self.spread(1, 5, 40), self.spread(low, low + 25, 40), self.spread(2, 6, 40))
            for low in (15, 60)
        )
        y, costs = self.noisy(clean, 0.01)
        ranges = {"a": (0, 10), "c": (0, 100), "w": (0.003, 3000)}
        bounds = {name: {"min": a, "max": b, "size": 2} for name, (a, b) in ranges.items()}
        for device in DEVICES:
            table = swarmfit.fit(f"sum({PEAK})", {"x": X}, y, bounds, device=device)
            self.assertTrue(np.all(table["cost"] < costs), device)

    def test_eight_peaks(self):
        clean = sum(gaussian(1 + k % 3, 8 + 12 * k, 1.5 + k % 2) for k in range(8))
        y, cost = self.noisy(clean, 0.02)
        ranges = {"a": (0, 10), "c": (0, 100), "w": (0.5, 10)}
        bounds = {name: {"min": a, "max": b, "size": 8} for name, (a, b) in ranges.items()}
        self.assertLess(swarmfit.fit(f"sum({PEAK})", {"x": X}, y, bounds)["cost"][0], cost)

    def test_curves_of_noise_do_not_spoil_the_others(self):
        clean = gaussian(self.spread(1, 5, 400), self.spread(10, 90, 400), self.spread(1, 4, 400))
        has_signal = self.random.random(400) < 0.3
        y, costs = self.noisy(clean * has_signal[:, None], 0.1)
        table = swarmfit.fit(PEAK, {"x": X}, y, {"a": (0, 9), "c": (0, 100), "w": (0.3, 20)})
        self.assertTrue(np.all((table["cost"] < costs)[has_signal]))
        self.assertLess(table["searches"].mean(), 4)
        self.assertGreater(np.mean(table["doubt"][~has_signal] == "unconfirmed"), 0.97)
        self.assertEqual(set(table["doubt"][has_signal]), {""})

    def test_loud_noise_gets_few_searches_too(self):
        clean = gaussian(self.spread(1, 5, 400), self.spread(10, 90, 400), self.spread(1, 4, 400))
        has_signal = self.random.random(400) < 0.3
        y, costs = self.noisy(clean, 0.05)
        y[~has_signal] = self.random.normal(size=y[~has_signal].shape)
        table = swarmfit.fit(PEAK, {"x": X}, y, {"a": (0, 9), "c": (0, 100), "w": (0.3, 20)})
        self.assertTrue(np.all((table["cost"] < costs)[has_signal]))
        self.assertLess(np.median(table["searches"]), 4)
        self.assertNotIn("", table["doubt"][~has_signal])

    def test_narrow_signals_among_noise_are_found_or_doubted(self):
        count = 3000
        clean = gaussian(
            self.spread(0.3, 3, count), self.spread(10, 90, count), self.spread(0.3, 1, count)
        )
        has_signal = self.random.random(count) < 0.3
        y, costs = self.noisy(clean * has_signal[:, None], 0.1)
        is_clear = has_signal & (np.linalg.norm(clean, axis=1) > 0.9)
        bounds = {"a": (0, 9), "c": (0, 100), "w": (0.3, 20)}
        for device in devices():
            with self.subTest(device):
                table = swarmfit.fit(PEAK, {"x": X}, y, bounds, device=device)
                is_missed = has_signal & (table["cost"] > costs)
                self.assertFalse(np.any(is_missed & is_clear))
                self.assertNotIn("", table["doubt"][is_missed])

    def test_a_square_wave_has_no_slopes(self):
        y, cost = self.noisy(np.where((X * 0.137 + 0.2) % 1 < 0.4, 3.0, 0.0), 0.05)
        bounds = {"f": (0.01, 0.9), "p": (0, 1), "duty": (0.05, 0.95), "high": (0, 5)}
        table = swarmfit.fit("where(mod(x*f + p, 1) < duty, high, 0)", {"x": X}, y, bounds)
        self.assertLess(table["cost"][0], cost)

    def test_a_narrow_line_in_a_long_curve(self):
        x = np.arange(100_000.0)
        bounds = {"a": (0, 1000), "c": (0, 1e5), "w": (0.5, 100)}
        for centre in (12_345.6, 77_010.2):
            y, _ = self.noisy(gaussian(100, centre, 1.3, x), 1)
            self.assertAlmostEqual(
                swarmfit.fit(PEAK, {"x": x}, y, bounds)["c"][0], centre, delta=0.1
            )

    def test_forty_linear_parameters_take_one_search(self):
        waves = np.sin(np.pi * X[:, None] / 100 * np.arange(1, 41))
        y, _ = self.noisy(waves @ self.random.normal(size=40), 0.01)
        formula = " + ".join(f"a{k}*sin({k}*pi*x/100)" for k in range(1, 41))
        table = swarmfit.fit(formula, {"x": X}, y, {f"a{k}": (-9, 9) for k in range(1, 41)})
        fitted = [table[f"a{k}"][0] for k in range(1, 41)]
        np.testing.assert_allclose(fitted, np.linalg.lstsq(waves, y, rcond=None)[0], atol=1e-8)
        self.assertEqual(table["searches"][0], 1)

    def test_a_fill_value_is_a_gap_under_huber(self):
        y, _ = self.noisy(np.tile(3 * np.exp(-X / 20), (1, 1)), 0.01)
        y = np.repeat(y, 2, axis=0)
        y[:, 30] = 1e36, math.nan
        table = swarmfit.fit(
            "a*exp(-x/tau)", {"x": X}, y, {"a": (0, 9), "tau": (1, 99)}, loss="huber"
        )
        self.assertAlmostEqual(*table["tau"], places=5)

    def test_a_poisson_background_of_zero_has_no_standard_error(self):
        y = self.random.poisson(gaussian(30, 40, 3))
        bounds = {"a": (0, 100), "c": (0, 100), "w": (1, 10), "b": (0, 10)}
        table = swarmfit.fit(f"{PEAK} + b", {"x": X}, y, bounds, loss="poisson")
        self.assertEqual(table["status"][0], "at_bound")
        self.assertTrue(math.isnan(table["b_sd"][0]))


class Slips(Case):
    DECAY, BOUNDS = "a*exp(-x/tau)", {"a": (0, 9), "tau": (1, 999)}
    Y = 3 * np.exp(-X / 20)

    def test_an_unused_array_beside_the_implicit_x(self):
        swarmfit.fit(self.DECAY, {"t": X}, self.Y, self.BOUNDS)
        self.expect_warning(r"(?s)(?=.*\bt\b)(?=.*\bx\b)")

    def test_a_covariance_matrix_as_sigma(self):
        swarmfit.fit(self.DECAY, {"x": X}, self.Y, self.BOUNDS, sigma=np.eye(200) + 0.1)
        self.expect_warning("covariance")

    def test_a_column_vector_is_one_curve(self):
        table = swarmfit.fit(self.DECAY, {"x": X}, self.Y[:, None], self.BOUNDS)
        np.testing.assert_allclose(table["tau"], [20])

    def test_dates_are_seconds_since_the_earliest(self):
        dates = np.datetime64("2024-05-17T08:00") + (np.arange(200) * 60).astype("m8[s]")
        y = 3 * np.exp(-np.arange(200) * 60 / 900)
        table = swarmfit.fit(self.DECAY, {"x": dates}, y, self.BOUNDS)
        np.testing.assert_allclose([table["a"][0], table["tau"][0]], [3, 900])

    def test_series_with_other_indexes_and_large_ids_with_a_gap(self):
        try:
            import pandas as pd
        except ImportError:
            self.skipTest("pandas is not installed")
        swarmfit.fit(self.DECAY, {"x": pd.Series(X)}, pd.Series(self.Y)[::-1], self.BOUNDS)
        self.expect_warning("different indexes")
        ids = pd.array([2**60] * 100 + [2**60 + 1] * 99 + [None], dtype="Int64")
        frame = pd.DataFrame({"x": X, "y": self.Y, "id": ids})
        table = swarmfit.fit(self.DECAY, frame, "y", self.BOUNDS, by="id")
        self.assertEqual(table["id"].tolist(), [str(2**60), str(2**60 + 1), ""])


if __name__ == "__main__":
    unittest.main()

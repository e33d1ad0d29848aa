import itertools
import unittest

import numpy as np
from harness import devices

import swarmfit

DEVICES = devices()


def whole(low, high, size):
    return {"min": low, "max": high, "size": size, "integer": True}


class Integers(unittest.TestCase):
    def expect(self, cost, *arguments, solve=swarmfit.minimize, devices=DEVICES, **keys):
        for device in devices:
            with self.subTest(device):
                result = solve(*arguments, **keys, device=device)
                self.assertTrue(result.success)
                self.assertAlmostEqual(result.fun, cost, delta=1e-5 * max(abs(cost), 1))

    def test_plants_that_are_off_or_run_within_their_range(self):
        fixed, price = np.array([90.0, 20, 55, 10]), np.array([1.0, 3.5, 2, 6])
        least, most = np.array([60.0, 10, 30, 5]), np.array([100.0, 45, 70, 30])
        costs = []
        for on in map(np.array, itertools.product((0, 1), repeat=4)):
            power = least * on
            for i in np.argsort(price):
                power[i] += np.clip(112 - power.sum(), 0, on[i] * (most[i] - least[i]))
            if power.sum() == 112:
                costs.append(fixed @ on + price @ power)
        self.expect(
            min(costs),
            "sum(fixed*on + price*p)",
            {"on": whole(0, 1, 4), "p": {"min": 0, "max": 100, "size": 4}},
            data={"fixed": fixed, "price": price, "least": least, "most": most},
            constraints=["sum(p) == 112", "p >= least*on", "p <= most*on"],
        )

    def test_an_assignment_keeps_its_equalities(self):
        prices = np.random.default_rng(1).integers(1, 50, (6, 6))
        best = min(prices[range(6), order].sum() for order in itertools.permutations(range(6)))
        rows = [" + ".join(f"x[{6 * i + j}]" for j in range(6)) + " == 1" for i in range(6)]
        columns = [" + ".join(f"x[{6 * i + j}]" for i in range(6)) + " == 1" for j in range(6)]
        self.expect(
            best,
            "sum(price*x)",
            {"x": whole(0, 1, 36)},
            data={"price": prices.ravel()},
            constraints=rows + columns,
        )

    def test_a_knapsack_whose_best_load_is_one_item(self):
        self.expect(
            900,
            "sum(value*x)",
            {"x": whole(0, 1, 25)},
            solve=swarmfit.maximize,
            data={"value": [900, *range(10, 34)], "weight": [200, *range(8, 32)]},
            constraints=["sum(weight*x) <= 200"],
        )

    def test_a_thousand_integers(self):
        self.expect(90, "sum((x - 1.3)^2)", {"x": whole(-5, 5, 1000)}, devices=["cpu"])

    def test_a_small_space_is_enumerated_and_leaves_no_doubt(self):
        needle = "where(a == 37, where(b == 4.7, -1, 0), 0) + 1e-3*a"
        bounds = {"a": {"min": 0, "max": 999, "integer": True}, "b": {"values": [1, 2.2, 4.7, 10]}}
        self.expect(-0.963, needle, bounds)
        self.assertEqual(swarmfit.minimize(needle, bounds).doubt, "")

    def test_the_tolerance_is_no_room_to_use_up(self):
        result = swarmfit.minimize("x", {"x": (0.001, 1)}, constraints=["1e-6*x^2 >= 4e-8"])
        self.assertAlmostEqual(result.fun, 0.2, delta=1e-5)

    def test_a_large_constant_does_not_hide_the_differences(self):
        bumpy = "sum((x - 1.7)^2 - 10*cos(2*pi*(x - 1.7)))"
        for seed in range(1, 4):
            result = swarmfit.minimize(
                f"1e8 + {bumpy}", {"x": {"min": -5, "max": 5, "size": 6}}, seed=seed
            )
            np.testing.assert_allclose(result.x, 1.7, atol=1e-2)

    def test_a_formula_that_is_finite_only_in_a_sliver(self):
        result = swarmfit.minimize("sqrt(x - 0.99999)", {"x": (-1, 1)})
        self.assertLess(result.fun, 1e-5)


if __name__ == "__main__":
    unittest.main()

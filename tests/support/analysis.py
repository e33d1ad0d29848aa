"""Curves and checks for the tests that hold fits against SciPy on every device."""

import unittest
import warnings

import numpy as np
from harness import devices
from numpy.testing import assert_allclose
from scipy import optimize

import swarmfit

DEVICES = devices()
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

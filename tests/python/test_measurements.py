"""Whole analyses of public measurements."""

import os
import unittest
from pathlib import Path

from analysis import (
    DEVICES,
    Analysis,
)
from numpy.testing import assert_allclose

import swarmfit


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

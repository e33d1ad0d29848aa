"""Writes the returns and the covariance of eight imaginary assets:  make_assets.py OUTPUT_FOLDER

Each asset moves with the market, with interest rates, and by itself.
"""

import sys
from pathlib import Path
from typing import NamedTuple


class Asset(NamedTuple):
    """All are yearly. The last three are the standard deviations that each cause contributes."""

    expected_return: float
    market: float
    rates: float
    own: float


ASSETS = {
    "bills": Asset(0.020, 0.00, 0.01, 0.01),
    "bonds": Asset(0.035, -0.01, 0.06, 0.02),
    "gold": Asset(0.040, -0.02, 0.03, 0.15),
    "property": Asset(0.060, 0.11, 0.05, 0.10),
    "utilities": Asset(0.060, 0.08, 0.05, 0.09),
    "health": Asset(0.075, 0.12, 0.00, 0.10),
    "energy": Asset(0.076, 0.16, -0.05, 0.18),
    "software": Asset(0.105, 0.21, 0.01, 0.14),
}


def covariance(a: Asset, b: Asset) -> float:
    return a.market * b.market + a.rates * b.rates + (a.own**2 if a is b else 0)


def main(folder: Path) -> None:
    returns, covariances = ["asset,return"], [",".join(["asset", *ASSETS])]
    for name, asset in ASSETS.items():
        returns.append(f"{name},{asset.expected_return:.3f}")
        row = [f"{covariance(asset, other):.4f}" for other in ASSETS.values()]
        covariances.append(",".join([name, *row]))
    (folder / "returns.csv").write_text("\n".join(returns) + "\n")
    (folder / "covariance.csv").write_text("\n".join(covariances) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

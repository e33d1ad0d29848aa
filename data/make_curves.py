"""Writes the example curves:  make_curves.py OUTPUT_FOLDER

Only `random.random` is used, since only its sequence is the same in every Python.
"""

import math
import random
import struct
import sys
from pathlib import Path


def between(low: float, high: float) -> float:
    return low + (high - low) * random.random()


def normal(sd: float) -> float:
    return sd * math.sqrt(-2 * math.log(1 - random.random())) * math.cos(between(0, math.tau))


def poisson(mean: float) -> int:
    count, elapsed = -1, 0.0
    while elapsed < mean:
        count += 1
        elapsed -= math.log(1 - random.random())
    return count


def decays() -> str:
    """Eight samples of unequal length: tau is 2, 4, ..., 16."""
    lines = ["sample,t,counts,error"]
    for sample in range(1, 9):
        amplitude, tau, offset = between(1000, 5000), 2 * sample, between(20, 80)
        for step in range(18 + sample):
            t = step * sample / 2
            counts = poisson(amplitude * math.exp(-t / tau) + offset)
            lines.append(f"s{sample},{t:g},{counts},{math.sqrt(counts):.1f}")
    return "\n".join(lines) + "\n"


def spectrum() -> str:
    """Three Lorentzian lines, two of which overlap, on a slope."""
    peaks = [(60, 486, 4), (100, 532, 6), (45, 547, 5)]
    lines = ["wavelength,intensity"]
    for nm in range(450, 601):
        light = sum(height / (1 + ((nm - centre) / width) ** 2) for height, centre, width in peaks)
        lines.append(f"{nm},{light + 10 + 0.05 * (nm - 450) + normal(1.5):.1f}")
    return "\n".join(lines) + "\n"


def oscillation() -> str:
    """7.3 Hz, sampled at uneven times, with three wild readings."""
    lines = ["t,volts"]
    for step in range(150):
        t = round((step + between(0, 0.8)) / 75, 4)
        volts = 2.5 * math.exp(-t / 0.9) * math.cos(math.tau * 7.3 * t + 1) + 0.2
        lines.append(f"{t},{volts + normal(0.05) + (2 if step % 50 == 40 else 0):.3f}")
    return "\n".join(lines) + "\n"


def spots() -> bytes:
    """Twelve images of 7 x 7 photon counts, as numpy.save writes them."""
    pixels: list[int] = []
    for _ in range(12):
        x0, y0, width, height = between(2, 4), between(2, 4), between(1, 1.4), between(150, 500)
        squares = [(x - x0) ** 2 + (y - y0) ** 2 for y in range(7) for x in range(7)]
        pixels += [poisson(height * math.exp(-r2 / (2 * width**2)) + 10) for r2 in squares]
    header = b"{'descr': '<u2', 'fortran_order': False, 'shape': (12, 7, 7), }".ljust(117) + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack(f"<H118s{len(pixels)}H", len(header), header, *pixels)


def main(folder: Path) -> None:
    random.seed(1)
    for make in (decays, spectrum, oscillation):
        (folder / f"{make.__name__}.csv").write_text(make())
    (folder / "spots.npy").write_bytes(spots())


if __name__ == "__main__":
    main(Path(sys.argv[1]))

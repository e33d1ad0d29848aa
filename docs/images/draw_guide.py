"""Draws the guide's pictures from the results of its own examples:  draw_guide.py [PAGE.md ...]

It needs matplotlib, and an installed swarmfit.
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Circle
from PIL import Image

IMAGES = Path(__file__).resolve().parent
ROOT = IMAGES.parent.parent
BLUE, ORANGE, GREY = "#1f5fa8", "#d9541e", "#8a8a8a"
STAR = {"marker": "*", "markersize": 15, "color": ORANGE, "markeredgecolor": "white", "ls": ""}

Names = dict[str, Any]


def run_page(name: str) -> Names:
    """Returns the variables that the page's Python examples leave."""
    text = (ROOT / "docs/guide" / name).read_text()
    names: Names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if language == "yaml":
            Path(code.split()[1]).write_text(code)
        elif language == "python":
            exec(code, names)
        elif language == "sh" and not code.startswith(("mpirun", "swarmfit bench")):
            subprocess.run(["bash", "-ec", code], check=True, stdout=subprocess.DEVNULL)
    return names


def panels(count: int = 1, width: float = 6.4, height: float = 3.2) -> Any:
    return plt.subplots(1, count, figsize=(width, height), layout="constrained")[1]


def save(name: str) -> None:
    file = IMAGES / f"{name}.png"
    plt.savefig(file, dpi=110)
    plt.close()
    # A palette makes the file a third of the size.
    Image.open(file).convert("RGB").quantize(96, Image.Quantize.MAXCOVERAGE).save(
        file, optimize=True
    )


def ripples(page: Names) -> None:
    a, b = np.meshgrid(*[np.linspace(-5, 5, 300)] * 2)
    costs = (a - 1) ** 2 + (b + 2) ** 2 + 4 * np.sin(3 * a) * np.sin(3 * b)
    axes = panels(width=5, height=4)
    levels = [-4, -3, -1, 2, 6, 12, 20, 30, 45, 60, 90]
    colours = plt.get_cmap("Blues_r")(np.linspace(0, 0.95, len(levels) - 1))
    plt.colorbar(axes.contourf(a, b, costs, levels, colors=colours), label="cost")
    axes.plot(*page["lowest"].x, **STAR, label="the result")
    axes.set(xlabel="a", ylabel="b", aspect=1)
    axes.legend()
    save("ripples")


def can(page: Names) -> None:
    line = np.linspace(2, 6, 300)
    radius, height = np.meshgrid(line, np.linspace(4, 16, 300))
    metal = 2 * np.pi * radius * height + 4 * np.pi * radius**2
    lowest, highest = 330 / (np.pi * line**2), 3 * line
    axes = panels(height=3.8)
    axes.fill_between(
        line, lowest, highest, where=lowest < highest, color="#dbe8f6", label="allowed"
    )
    contours = axes.contour(
        radius, height, metal, range(200, 900, 100), colors=GREY, linewidths=0.6
    )
    axes.clabel(contours, fmt="cost %d", fontsize=8)
    axes.plot(line, lowest, color=BLUE, label="holds 330 ml")
    axes.plot(line, highest, color=BLUE, ls="--", label="height = 3*radius")
    axes.plot(page["can"]["radius"], page["can"]["height"], **STAR, label="the result")
    axes.set(xlabel="radius (cm)", ylabel="height (cm)", xlim=(2, 6), ylim=(4, 16))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    save("can")


def clusters(page: Names) -> None:
    longest_bond = 1.3
    for name, axes in zip(("small", "large"), panels(2), strict=True):
        points = page[name].x.reshape(3, -1).T
        points = points - points.mean(axis=0)
        bonds = [(a, b) for a, b in combinations(points, 2) if np.linalg.norm(a - b) < longest_bond]
        # The result may face any way, so the view is set by two of its outermost atoms.
        outermost = points[np.linalg.norm(points, axis=1).argmax()]
        beside = points[np.argsort(points @ outermost)[-2]]
        frame = np.linalg.qr(np.column_stack([outermost + 0.55 * beside, beside, [1, 2, 3]]))[0]
        tilted = frame @ np.linalg.qr(np.eye(3) + 0.2 * np.eye(3, k=-2))[0]
        reach = np.linalg.norm(outermost)
        # Nearer parts are darker, and are drawn over the others.
        shade = plt.get_cmap("Blues")
        for bond in bonds:
            depth, *ends = (np.array(bond) @ tilted).T
            colour = shade(0.5 + 0.35 * depth.mean() / reach)
            axes.plot(*ends, color=colour, lw=2, zorder=depth.min() - 0.01)
        for depth, *place in points @ tilted:
            colour = shade(0.55 + 0.4 * depth / reach)
            axes.plot(*place, "o", color=colour, markersize=14, mec="white", zorder=depth)
        axes.set(title=f"{len(points)} atoms", xlim=(-2, 2), ylim=(-2, 2), aspect=1)
        axes.axis("off")
    save("clusters")


def packing(page: Names) -> None:
    axes = panels(width=3.4, height=3.4)
    for x, y, r in zip(page["x"], page["y"], page["r"], strict=True):
        axes.add_patch(Circle((x, y), r, facecolor="#dbe8f6", edgecolor=BLUE))
        axes.text(x, y, f"{r:.3f}", ha="center", va="center")
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 1], yticks=[0, 1], aspect=1)
    axes.spines[:].set_visible(True)
    save("packing")


def oven(page: Names) -> None:
    axes = panels()
    axes.axhline(200, color=GREY, lw=0.8, ls="--", label="target")
    axes.plot(page["temperatures"](page["guess"]), color=BLUE, label="the guess")
    axes.plot(page["temperatures"](page["tuned"].x), color=ORANGE, label="the result")
    axes.set(xlabel="minutes", ylabel="temperature (°C)")
    axes.legend(loc="lower right")
    save("oven")


def calls(_: Names) -> None:
    with open("calls.csv", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: int(row["call"]))[:200]
    axes = panels()
    for status, colour in (("infeasible", GREY), ("ok", BLUE)):
        chosen = [row for row in rows if row["status"] == status]
        x, y = (np.array([float(row[name]) for row in chosen]) for name in ("call", "cost"))
        axes.plot(x, y, ".", color=colour, markersize=4, label=status)
    axes.step(x, np.minimum.accumulate(y), where="post", color=ORANGE, label="best so far")
    axes.set(xlabel="call", ylabel="bytes")
    axes.legend(loc="upper right")
    save("calls")


def oscillation(page: Names) -> None:
    fit = {name: column[0] for name, column in page["ringing"].items()}
    t = np.linspace(page["t"].min(), page["t"].max(), 1000)
    wave = np.exp(-t / fit["tau"]) * np.cos(2 * np.pi * fit["hertz"] * t + fit["phase"])
    axes = panels()
    axes.plot(t, fit["amplitude"] * wave + fit["offset"], color=ORANGE, lw=1, label="the fit")
    axes.plot(page["t"], page["volts"], ".", color=BLUE, markersize=4, label="readings")
    axes.set(xlabel="t (s)", ylabel="volts")
    axes.legend(loc="lower right")
    save("oscillation")


def decays(page: Names) -> None:
    fits, t = page["decays"], page["times"]
    left, right = panels(2, width=7.2)
    for row in np.argsort(page["true_tau"])[[0, 200, -1]]:
        curve = fits["amplitude"][row] * np.exp(-t / fits["tau"][row]) + fits["offset"][row]
        left.plot(t, page["counts"][row], ".", color=BLUE, markersize=3)
        left.plot(t, curve, color=ORANGE, lw=1)
    left.set(xlabel="t", ylabel="counts")
    left.legend(["counts", "the fit"])
    right.plot(page["true_tau"], fits["tau"], ".", color=BLUE, markersize=2.5)
    right.axline((1, 1), slope=1, color=GREY, lw=0.8)
    right.set(xlabel="true tau", ylabel="fitted tau")
    save("decays")


def doses(page: Names) -> None:
    wells, fine = page["wells"], page["fine"]
    axes = panels()
    for row, colour in enumerate((BLUE, ORANGE, "#1a9e77")):
        own = wells["drug"] == page["drugs"]["id"][row]
        dose = np.maximum(wells["dose"][own], fine[0])
        axes.plot(dose, wells["growth"][own], ".", color=colour, markersize=4)
        axes.plot(fine, page["curves"][row], color=colour, lw=1, label=page["drugs"]["id"][row])
        axes.fill_between(fine, page["low"][row], page["high"][row], color=colour, alpha=0.2, lw=0)
    axes.set(xlabel="dose (0 is drawn at 0.3)", ylabel="growth", xscale="log")
    axes.legend()
    save("doses")


def impedance(page: Names) -> None:
    axes = panels(height=2.6)
    axes.plot(page["z"].real, -page["z"].imag, ".", color=BLUE, markersize=4, label="measured")
    axes.plot(page["real"], -page["imaginary"], color=ORANGE, lw=1, label="the fit")
    axes.set(xlabel="re(z) (ohms)", ylabel="-im(z) (ohms)", aspect=1)
    axes.legend(loc="upper left")
    save("impedance")


def lifetime(page: Names) -> None:
    t, fitted = page["t"], page["dye"].predict()[0]
    shape = {"figsize": (6.4, 3.8), "height_ratios": [3, 1], "layout": "constrained"}
    upper, lower = plt.subplots(2, sharex=True, **shape)[1]
    upper.plot(t, page["counts"], ".", color=BLUE, markersize=3, label="counts")
    upper.plot(t, fitted, color=ORANGE, lw=1, label="the fit")
    upper.plot(
        t, page["irf"] / page["irf"].max() * fitted.max(), color=GREY, lw=1, label="response"
    )
    upper.set(ylabel="counts", yscale="log", ylim=(1, 2 * fitted.max()))
    upper.legend()
    lower.plot(t, page["dye"].residuals[0] / np.sqrt(fitted), ".", color=BLUE, markersize=3)
    lower.axhline(0, color=ORANGE, lw=1)
    lower.set(xlabel="t (ns)", ylabel="residual / sigma")
    save("lifetime")


def shares(page: Names) -> None:
    truth = np.where(page["inside"], page["true_share"], np.nan)
    both = panels(2, height=2.8)
    for axes, title, share in zip(
        both, ("true", "fitted"), (truth, page["pixels"]["share"]), strict=True
    ):
        image = axes.imshow(share, vmin=0, vmax=1)
        axes.set_title(title)
        axes.axis("off")
    plt.colorbar(image, ax=both, label="share of the fast state")
    save("shares")


def poses(page: Names) -> None:
    nose_tip, feature_starts = 30, [17, 22, 27, 31, 36, 42, 48, 60]
    for face, axes in enumerate(panels(4, width=7.2, height=2.5)):
        points = page["pixels"][face]
        yaw, pitch, roll = (page["faces"][f"{name}_deg"][face] for name in ("yaw", "pitch", "roll"))
        turn, nod = np.radians([yaw, pitch])
        place = np.array([page["faces"][f"t{axis}_mm"][face] for axis in "xyz"])
        ahead = place + 60 * np.array(
            [-np.sin(turn) * np.cos(nod), np.sin(nod), -np.cos(turn) * np.cos(nod)]
        )
        step = page["faces"]["focal_px"][face] * (ahead[:2] / ahead[2] - place[:2] / place[2])
        for feature in np.split(points, feature_starts):
            axes.plot(*feature.T, ".-", color=BLUE, markersize=3, lw=0.7)
        axes.plot(*np.transpose([points[nose_tip], points[nose_tip] + step]), color=ORANGE, lw=2)
        axes.set_title(f"yaw {yaw:.0f}°, pitch {pitch:.0f}°,\nroll {roll:.0f}°", fontsize=9)
        axes.set_aspect(1, adjustable="datalim")
        axes.invert_yaxis()
        axes.axis("off")
    save("poses")


def clip(page: Names) -> None:
    axes = panels()
    axes.plot(page["true_yaw"], color=GREY, ls="--", lw=1, label="the truth")
    axes.plot(page["alone"]["yaw_deg"], ".", color=BLUE, markersize=4, label="each frame alone")
    axes.plot(page["tracked"]["yaw_deg"], color=ORANGE, label="tracked")
    axes.set(xlabel="frame", ylabel="yaw (degrees)")
    axes.legend()
    save("clip")


def trace(_: Names) -> None:
    steps = np.genfromtxt("trace.csv", delimiter=",", names=True)
    axes = panels()
    axes.step(steps["iteration"], steps["best_cost"], where="post", color=BLUE)
    axes.set(xlabel="iteration", ylabel="best cost so far", xscale="log")
    save("trace")


def front(page: Names) -> None:
    table = page["front"]
    axes = panels()
    for wall, colour in zip((2, 3, 4, 5), (BLUE, "#1a9e77", "#8a72d6", GREY), strict=True):
        own = table["wall"] == wall
        axes.plot(table["mass"][own], table["sag"][own], ".", color=colour, label=f"{wall} mm")
    axes.plot(table["mass"][page["knee"]], table["sag"][page["knee"]], **STAR, label="the knee")
    axes.set(xlabel="mass (kg)", ylabel="sag (mm)")
    axes.legend()
    save("front")


PICTURES: dict[str, list[Callable[[Names], None]]] = {
    "first-minimum.md": [ripples, can],
    "many-parameters.md": [clusters, packing],
    "black-box.md": [oven],
    "programs.md": [calls],
    "trade-offs.md": [front],
    "curves.md": [oscillation, decays],
    "dose-response.md": [doses],
    "impedance.md": [impedance],
    "lifetimes.md": [lifetime, shares],
    "poses.md": [poses, clip],
    "long-jobs.md": [trace],
}


def main() -> None:
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "font.size": 9})
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in ("configs", "data", "examples"):
            Path(name).symlink_to(ROOT / name)
        for name in sys.argv[1:] or PICTURES:
            page = run_page(name)
            for draw in PICTURES[name]:
                draw(page)


if __name__ == "__main__":
    main()

"""BBOB results as a Markdown table and as a chart."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bbob_trial import TARGETS, Task
from matplotlib import rc_context
from matplotlib.figure import Figure

GROUPS = {
    "all": range(1, 25),
    "separable": range(1, 6),
    "moderate": range(6, 10),
    "ill-conditioned": range(10, 15),
    "multimodal": range(15, 20),
    "weak structure": range(20, 25),
}


@dataclass(frozen=True)
class Record:
    task: Task
    solver: str
    hits: list[int]


def shares(records: list[Record], functions: range, evaluations: list[float]) -> list[float]:
    """Of the targets of those functions, reached within each number of evaluations."""
    chosen = [record for record in records if record.task.function in functions]
    hits = np.sort([hit for record in chosen for hit in record.hits])
    reached = np.searchsorted(hits, evaluations, side="right")
    return [float(count) / (len(TARGETS) * len(chosen)) for count in reached]


def table(runs: list[list[Record]]) -> str:
    """The last column sums up speed: the share reached with a tenth of the budget."""
    lines = [["solver", *GROUPS, "all, at a tenth"], ["---"] * (len(GROUPS) + 2)]
    for records in runs:
        budget = records[0].task.budget
        early, whole = shares(records, GROUPS["all"], [budget / 10, budget])
        groups = [shares(records, functions, [budget])[0] for functions in GROUPS.values()][1:]
        cells = [f"{whole:.3f}", *(f"{share:.2f}" for share in groups), f"{early:.3f}"]
        lines.append([records[0].solver, *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def save_chart(runs: list[list[Record]], path: Path) -> None:
    task = runs[0][0].task
    evaluations = np.geomspace(10, task.budget, 60).tolist()
    figure = Figure(figsize=(11, 6.2), layout="constrained")
    figure.suptitle(f"BBOB in {task.dimensions} dimensions: higher is better", fontweight="bold")
    figure.supxlabel("evaluations")
    figure.supylabel("share of the targets reached")
    for index, (group, functions) in enumerate(GROUPS.items()):
        axes = figure.add_subplot(2, 3, index + 1)
        for number, records in enumerate(runs):
            curve = shares(records, functions, evaluations)
            axes.semilogx(evaluations, curve, label=records[0].solver, lw=1.3 if number else 2.6)
        axes.set(title=group, xlim=(10, task.budget), ylim=(0, 1.02))
        axes.tick_params(which="minor", bottom=False)
        axes.grid(alpha=0.3)
        if index == 0:
            axes.legend(fontsize=7.5, loc="upper left")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "swarmfit"}):
        figure.savefig(path)

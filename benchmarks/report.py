"""The results as JSON, as Markdown and as a chart."""

import json
import re
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from comparisons import Comparison, Entry
from matplotlib import rc_context
from matplotlib.figure import Figure
from measure import Result, Solver
from work import Work

BYTES_AN_ELEMENT = 20  # in float32: read position, velocity and best; write the first two
OUR_COLOUR, OUR_OTHER_COLOUR, PEER_COLOUR = "#1565c0", "#9dc3ec", "#a0a0a0"


@dataclass(frozen=True)
class Machine:
    processor: str
    devices: list[str]
    copy_bytes_a_second: float | None

    @staticmethod
    def describe(swarmfit: Path, copy_bytes_a_second: float | None) -> "Machine":
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        listing = subprocess.check_output([swarmfit.resolve(), "devices"], text=True)
        devices = [re.sub(r"\s{2,}", ": ", line, count=1) for line in listing.splitlines()]
        return Machine(processor[1] if processor else "unknown", devices, copy_bytes_a_second)


def three_digits(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{three_digits(seconds * scale)} {unit}"


def table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])


@dataclass(frozen=True)
class Row:
    comparison: Comparison
    solver: Solver
    work: Work
    result: Result

    @property
    def ran(self) -> bool:
        return self.result.status == "ok"

    @property
    def unit_seconds(self) -> float:
        units = self.work.iterations if self.comparison.unit == "iteration" else self.work.rows
        return self.result.seconds / units

    @property
    def figure(self) -> str:
        if not self.ran:
            return self.result.status
        if self.comparison.unit == "faces a second":
            return f"{three_digits(1 / self.unit_seconds)} faces/s"
        return duration(self.unit_seconds)

    def against(self, ours: "Row") -> str:
        if not (self.ran and ours.ran):
            return ""
        return f"{three_digits(self.unit_seconds / ours.unit_seconds)}x"


@dataclass(frozen=True)
class Report:
    machine: Machine
    comparisons: list[Comparison]
    results: dict[Entry, Result]

    def write(self, folder: Path) -> None:
        (folder / "results.json").write_text(self.json(), encoding="utf-8")
        (folder / "results.md").write_text(self.markdown(), encoding="utf-8")
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "swarmfit", "font.size": 9}):
            self.chart().savefig(folder / "results.svg", metadata={"Date": None})

    def rows(self, comparison: Comparison) -> list[Row]:
        return [Row(comparison, *entry, self.results[entry]) for entry in comparison.entries]

    def json(self) -> str:
        rows = [
            {"comparison": row.comparison.name, "solver": row.solver.name, "work": asdict(row.work)}
            | asdict(row.result)
            | {"median_seconds": row.result.seconds if row.ran else None}
            for comparison in self.comparisons
            for row in self.rows(comparison)
        ]
        return json.dumps({"machine": asdict(self.machine), "results": rows}, indent=2) + "\n"

    def markdown(self) -> str:
        facts = [f"processor: {self.machine.processor}", *self.machine.devices]
        if bandwidth := self.machine.copy_bytes_a_second:
            facts.append(f"a device copy moves {bandwidth / 1e9:,.0f} GB/s, read and written")
        versions = dict.fromkeys(result.version for result in self.results.values())
        facts.append(", ".join(filter(None, versions)) or "nothing ran")
        lines = [line for comparison in self.comparisons for line in self.lines(comparison)]
        header = ["work", "solver", "median", "time taken", "spread", "cold", "quality", "notes"]
        legend = (
            "*Time taken* is relative to the first solver of each work, which loses where it is "
            "below 1x. *Spread* is the slowest warm repeat less the fastest, over the median. "
            "*Quality* is from one seed: for a single swarm it shows that the search worked, and "
            "cannot rank the solvers. Angles are the median distance from the true rotation."
        )
        machine = "\n".join(f"- {fact}" for fact in facts)
        return f"{machine}\n\n{table(header, lines)}\n\n{legend}\n"

    def lines(self, comparison: Comparison) -> list[list[str]]:
        rows, lines = self.rows(comparison), []
        for row in rows:
            result, details = row.result, ["", "", ""]
            if row.ran:
                spread = (max(result.warm_seconds) - min(result.warm_seconds)) / result.seconds
                details = [f"{spread:.0%}", duration(result.cold_seconds), result.quality]
            title = heading(comparison) if row is rows[0] else ""
            notes = self.notes(row, rows[0])
            lines.append(
                [title, row.solver.name, row.figure, row.against(rows[0]), *details, notes]
            )
        return lines

    def notes(self, row: Row, ours: Row) -> str:
        notes = [row.result.note]
        bandwidth = self.machine.copy_bytes_a_second
        if row.ran and row.comparison.streams_memory and bandwidth:
            traffic = BYTES_AN_ELEMENT * row.work.particles * row.work.dimensions
            notes.append(f"{traffic / row.unit_seconds / bandwidth:.0%} of copy bandwidth")
        if row.ran and row.work.rows != ours.work.rows:
            notes.append(f"on the first {row.work.rows:,} faces")
        return "; ".join(filter(None, notes))

    def chart(self) -> Figure:
        """A panel for each comparison, with a linear scale of its own."""
        panels = [[row for row in self.rows(c) if row.ran] for c in self.comparisons]
        panels = [rows for rows in panels if len(rows) > 1]
        height = max((len(panels) + 1) // 2, 1)
        figure = Figure(figsize=(12, 0.4 + 1.25 * height), layout="constrained")
        figure.suptitle("Speed on the same work: longer is faster", fontweight="bold")
        most_bars = max(map(len, panels), default=0)
        for index, rows in enumerate(panels):
            axes = figure.add_subplot(height, 2, index + 1)
            fastest = min(row.unit_seconds for row in rows)
            bars = axes.barh(
                [row.solver.name for row in rows],
                [fastest / row.unit_seconds for row in rows],
                color=[colour(row) for row in rows],
            )
            axes.bar_label(bars, [row.figure for row in rows], padding=3)
            axes.set_title(heading(rows[0].comparison), loc="left", fontsize=9, fontweight="bold")
            axes.set(xlim=(0, 1.5), ylim=(most_bars - 0.5, -0.5), xticks=[], frame_on=False)
            axes.tick_params(length=0)
        return figure


def heading(comparison: Comparison) -> str:
    device = {"gpu": "GPU: ", "cpu": "CPU: "}.get(comparison.name.partition("-")[0], "")
    return device + comparison.title + (", an iteration" if comparison.unit == "iteration" else "")


def colour(row: Row) -> str:
    subject = row.comparison.entries[0][0]
    if row.solver == subject:
        return OUR_COLOUR
    return OUR_OTHER_COLOUR if row.solver.peer == subject.peer else PEER_COLOUR

"""Results for a person, in a terminal and in a notebook."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any

Cells = list[list[str]]

ROWS_SHOWN = 10
_COLUMNS_SHOWN = 12
_LINES_SHOWN = 40
_LONGEST_TEXT = 40
_COUNTS = ("evaluations", "searches", "agreeing", "iterations", "points", "aic", "nllh")


def _text(value: Any) -> str:
    if isinstance(value, str):
        shown = "".join(c if c.isprintable() else "?" for c in value)
        return shown if len(shown) <= _LONGEST_TEXT else shown[: _LONGEST_TEXT - 3] + "..."
    if math.isnan(value):
        return "-"
    return f"{value:.0f}" if abs(value) < 1e15 and value == int(value) else f"{value:.6g}"


def _estimate(value: float, error: float) -> str:
    """The standard error has two digits, and the value ends at the same place."""
    if not (math.isfinite(value) and math.isfinite(error) and error > 0):
        return _text(value)
    place = math.floor(math.log10(error))
    digits = math.floor(math.log10(abs(value))) - place + 2 if value else 1
    if -5 <= place < 6 and digits <= 15:
        return f"{value:.{max(1 - place, 0)}f} ± {error:.{max(1 - place, 0)}f}"
    return f"{value:.{min(max(digits, 3), 12)}g} ± {error:.2g}"


def cells_of(first_rows: Mapping[str, Sequence[Any]], rows: int) -> Cells:
    """A header and some rows. A single row becomes a list, with a line for each column."""
    columns = {}
    for name, values in first_rows.items():
        if name.endswith("_sd") and name[:-3] in columns:
            columns[name[:-3]] = list(map(_estimate, first_rows[name[:-3]], values))
        else:
            columns[name] = list(map(_text, values))
    columns = {name: cells for name, cells in columns.items() if set(cells) - {"", "-"} or not rows}
    if rows == 1:
        lines = [[name, cells[0]] for name, cells in columns.items()]
        more = [["...", f"{len(lines) - _LINES_SHOWN} more"]] if len(lines) > _LINES_SHOWN else []
        return lines[:_LINES_SHOWN] + more
    names = [name for name in columns if name not in _COUNTS or f"{name}_sd" in first_rows]
    lines = [[name, *columns[name]] for name in names[:_COLUMNS_SHOWN]]
    if len(names) > _COLUMNS_SHOWN:
        lines.append(["..."] * len(lines[0]))
    table = [list(line) for line in zip(*lines, strict=True)]
    return [*table, ["..."] * len(lines)] if rows > ROWS_SHOWN else table


def as_text(cells: Cells, is_list: bool) -> str:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pad = str.ljust if is_list else str.rjust
    return "\n".join("  ".join(map(pad, line, widths)).rstrip() for line in cells)


def as_html(cells: Cells, is_list: bool, caption: str) -> str:
    def line(number: int, texts: list[str]) -> str:
        tags = ["th" if (i if is_list else number) == 0 else "td" for i in range(len(texts))]
        pairs = zip(tags, map(html.escape, texts), strict=True)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for tag, text in pairs) + "</tr>"

    lines = "".join(line(number, texts) for number, texts in enumerate(cells))
    return f"<table>{lines}</table><p>{html.escape(caption)}</p>"


def result_cells(result: Mapping[str, Any]) -> Cells:
    """A minimum, with its parameters by name if they have names."""
    named = result.get("parameters") or {"x": result["x"]}
    first = {key: result[key] for key in ("status", "fun", "doubt") if result.get(key, "") != ""}
    last = {key: result[key] for key in ("nfev", "searches", "agreeing", "message")}
    parts = (first, named, last)
    return [[name, str(value)] for part in parts for name, value in part.items()]

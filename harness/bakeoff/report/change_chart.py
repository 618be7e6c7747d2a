"""Each cell's change in time, with its interval, around the threshold."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from bakeoff.analysis.comparison import REGRESSIONS, CellComparison, Comparison, Verdict
from bakeoff.report import charts, palette
from bakeoff.report.comparison import case_name, cell_name, explanation, gravest_first, signed
from bakeoff.report.document import Chart

MOST_CELLS = 40
_CELLS_A_CHART = 10
_ROW = 42
_MOST_LETTERS = 60
_TICKS = (1.002, 1.005, 1.01, 1.02, 1.05, 1.1, 1.25, 1.5, 2, 3, 5, 10, 30, 100, 1000)
_MARKS = {
    **dict.fromkeys(REGRESSIONS, (palette.BAD, "square")),
    Verdict.SLOWER: (palette.BAD, "triangle-right"),
    Verdict.INCONCLUSIVE: (palette.WARN, "diamond"),
    Verdict.FASTER: (palette.GOOD, "triangle-left"),
    Verdict.SAME: (palette.MUTED, "circle"),
}


def change_charts(comparison: Comparison) -> Iterator[Chart]:
    """The gravest cells first. Each chart has its own scale, so a large change hides few others."""
    timed = [cell for cell in gravest_first(comparison.cells) if cell.change]
    shown, limit = timed[:MOST_CELLS], comparison.rules.limit
    several = len({cell.backend for cell in shown}) > 1
    size = math.ceil(len(shown) / math.ceil(len(shown) / _CELLS_A_CHART)) if shown else 1
    for start in range(0, len(shown), size):
        cells = shown[start : start + size]
        part = f", cells {start + 1} to {start + len(cells)} of {len(timed)}"
        yield charts.chart(
            f"change-{start // size + 1}",
            "Change in time" + (part if len(timed) > size else ""),
            _layers(cells, limit, several),
            caption=f"Shaded: within the threshold of {100 * (limit - 1):g}%. Right is slower.",
            height=_ROW * len(cells) + 8,
        )


def _layers(cells: Sequence[CellComparison], limit: float, several: bool) -> list[charts.Spec]:
    changes = [cell.change for cell in cells if cell.change]
    points = [math.log(change.ratio) for change in changes] + [math.log(limit), -math.log(limit)]
    bounds = [math.log(end) for c in changes if c.low for end in (c.low, c.high)]
    # An interval far wider than all the changes runs off the edge.
    room = max(max(points) - min(points), 0.02)
    low = max(min(points + bounds), min(points) - room) - 0.08 * room
    high = min(max(points + bounds), max(points) + room) + 0.08 * room
    ticks = _ticks(low, high)
    words = f"{[_label(tick) for tick in ticks]}[indexof({ticks}, datum.value)]"
    x = {
        "field": "x",
        "type": "quantitative",
        "title": "head's time against base's",
        "scale": {"domain": [low, high], "nice": False, "zero": False},
        "axis": {"values": ticks, "labelExpr": words, "labelFlush": False, "grid": False},
    }
    scale = {"domain": [len(cells) - 0.68, -0.68], "nice": False, "zero": False}
    y = {"field": "y", "type": "quantitative", "axis": None, "scale": scale}
    band = [{"x": -math.log(limit), "x2": math.log(limit)}]
    borders = [{"y": place + 0.32} for place in range(len(cells) - 1)]
    layers = [
        charts.layer({"type": "rect", "color": palette.SHADE}, band, x=x, x2={"field": "x2"}),
        charts.layer({"type": "rule", "color": palette.GRID}, [{"x": 0}], x=x),
        charts.layer({"type": "rule", "strokeDash": [3, 3]}, [{"x": math.log(limit)}], x=x),
        charts.layer({"type": "rule", "color": palette.GRID}, borders, y=y),
    ]
    names = []
    for place, (cell, change) in enumerate(zip(cells, changes, strict=True)):
        colour, shape = _MARKS[cell.verdict]
        ends = [math.log(change.low), math.log(change.high)] if change.low else [low, high]
        bar = {"y": place, "x": max(low, ends[0]), "x2": min(high, ends[1])}
        hint = f"{cell_name(cell)} is {cell.verdict}: {explanation(cell)}"
        point = {"y": place, "x": math.log(change.ratio), "hint": hint}
        line = {"type": "rule", "color": colour, "strokeWidth": 2}
        layers.append(charts.layer(line, [bar], x=x, x2={"field": "x2"}, y=y))
        layers.append(
            charts.layer({**charts.POINT, "color": colour, "shape": shape}, [point], x=x, y=y)
        )
        name = cell_name(cell) if several else case_name(cell)
        room_left = _MOST_LETTERS - len(cell.verdict)
        name = name if len(name) <= room_left else f"{name[:20]}…{name[21 - room_left :]}"
        names.append({"y": place, "x": low, "name": f"{name}: {cell.verdict}"})
    lettering = {"type": "text", "align": "left", "dx": 4, "dy": -14, "fontSize": 12}
    return [*layers, charts.layer(lettering, names, x=x, y=y, text={"field": "name"})]


def _ticks(low: float, high: float) -> list[float]:
    """Round changes, in log time, far enough apart to be read."""
    ticks = [0.0]
    for ratio in _TICKS:
        for tick in (math.log(ratio), math.log(2 - ratio if ratio < 2 else 1 / ratio)):
            apart = all(abs(tick - other) > (high - low) / 7 for other in ticks)
            if low <= tick <= high and apart:
                ticks.append(round(tick, 6))
    return sorted(ticks)


def _label(tick: float) -> str:
    return (
        signed(round(math.exp(tick), 4)).replace(".0%", "%").replace(".00×", "×") if tick else "0"
    )

"""The history page: what changed and where, then each cell's trend."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import median

from bakeoff.analysis.cells import distinct, grouped
from bakeoff.history.steps import SHORTEST
from bakeoff.history.trends import MEMORY, TIME, Change, Trend
from bakeoff.report import charts, palette, units
from bakeoff.report.document import (
    Block,
    Chart,
    Column,
    Document,
    Entry,
    Notes,
    Paragraph,
    Section,
    Table,
    Tone,
)

MOST_HEADLINES = 8
MOST_DRAWN_CASES = 8
MOST_MARKS = 60
_SPARK_WIDTH = 10
_BARS = "▁▂▃▄▅▆▇█"


def history_page(trends: Sequence[Trend], drawn: bool = True) -> Document:
    """The cases that changed come first, and are the first to be drawn."""
    cases = list(grouped(trends, lambda t: (t.case, t.threads, t.machine)).values())
    cases.sort(key=lambda cells: not any(trend.changes for trend in cells))
    machines = distinct(trend.machine for trend in trends)
    blocks: list[Block] = [_headlines(cases, len(machines) > 1)]
    for number, cells in enumerate(cases):
        pictures = _charts(cells, f"case-{number}") if drawn and number < MOST_DRAWN_CASES else ()
        changes = [_sentence(c, trend.backend) for trend in cells for c in trend.changes]
        content: list[Block] = [_table(cells), Notes(changes), *pictures]
        subtitle = cells[0].machine if len(machines) > 1 else ""
        blocks.append(Section(_name(cells[0]), content, f"case-{number}", subtitle))
    if drawn and len(cases) > MOST_DRAWN_CASES:
        blocks.append(Paragraph(f"The first {MOST_DRAWN_CASES} are drawn; --case picks others."))
    runs = units.counted(len({point.run_id for t in trends for point in t.points}), "run")
    where = machines[0] if len(machines) == 1 else units.counted(len(machines), "machine")
    return Document("History", f"{runs} on {where}", blocks, distinct(t.backend for t in trends))


def _name(trend: Trend) -> str:
    return units.with_threads(trend.case, trend.threads)


def _headlines(cases: Sequence[Sequence[Trend]], name_machine: bool) -> Notes:
    found = [
        (number, trend, change)
        for number, cells in enumerate(cases)
        for trend in cells
        for change in trend.changes
    ]
    found.sort(key=lambda item: item[2].first.started, reverse=True)
    lines = []
    for number, trend, change in found[:MOST_HEADLINES]:
        who = f"{trend.backend} on {_name(trend)}" + (f" ({trend.machine})" * name_machine)
        lines.append(_sentence(change, who, f"case-{number}"))
    if len(found) > MOST_HEADLINES:
        lines.append(Paragraph(f"{len(found) - MOST_HEADLINES:,} older ones stand by their cases."))
    if not found:
        longest = max((len(trend.points) for cells in cases for trend in cells), default=0)
        needs = f"A step in time or quality needs {SHORTEST} runs on each side of it."
        lead = "No change found." if longest >= 2 * SHORTEST else "Too few runs to tell."
        lines.append(Paragraph(needs, lead))
    return Notes(lines, headline=True)


def _sentence(change: Change, who: str, link: str | None = None) -> Paragraph:
    last, first = change.last, change.first
    if change.figure == "status":
        lead, what = "broke:" if change.worse else "mended:", f"{change.before} to {change.after}"
    elif change.figure == TIME.name:
        factor = units.times(max(change.after / change.before, change.before / change.after))
        lead = f"got {factor} {'slower' if change.worse else 'faster'}:"
        what = f"{units.duration(change.before)} to {units.duration(change.after)}"
    else:
        is_memory = change.figure == MEMORY.name
        shown, name = (units.memory, "memory") if is_memory else (units.number, change.figure)
        lead = f"got {'worse' if change.worse else 'better'}:"
        what = f"{name} {shown(change.before)} to {shown(change.after)}"
    where = f"in {last.revision}..{first.revision}"
    if last.revision == first.revision:
        where = f"at {first.revision}, in the run {first.run_id}"
    causes = [f"{k} {old or 'none'} → {new or 'none'}" for k, (old, new) in change.versions.items()]
    causes += ["the backend's code"] * (last.code_hash != first.code_hash)
    causes += ["the data"] * (last.data_hash != first.data_hash)
    text = f"{what}, {where}." + (f" Changed there: {', '.join(causes)}." if causes else "")
    return Paragraph(text, f"{who} {lead}", Tone.BAD if change.worse else Tone.GOOD, link)


def _headline_metric(cells: Sequence[Trend]) -> str | None:
    declared = (metric.name for trend in cells for metric in trend.metrics)
    measured = (name for trend in cells for name in trend.points[-1].figures)
    return next((n for n in (*declared, *measured) if n not in (TIME.name, MEMORY.name)), None)


def _table(cells: Sequence[Trend]) -> Table:
    metric = _headline_metric(cells)
    columns = [Column("backend"), Column("runs", numeric=True)]
    columns += [Column(title, numeric=True) for title in ("first", "latest", metric) if title]
    rows = []
    for trend in cells:
        times = [point.figures[TIME.name] for point in trend.having(TIME.name)]
        latest = trend.points[-1]
        now, quality = latest.figures.get(TIME.name), latest.figures.get(metric or "")
        row = [
            Entry(trend.backend, backend=trend.backend),
            Entry(f"{len(trend.points):,}", sort=len(trend.points)),
            Entry(units.duration(times[0]), sort=times[0]) if times else Entry(units.MISSING),
            Entry(units.duration(now), sort=now) if now else Entry(latest.status, tone=Tone.BAD),
            Entry(units.number(quality), sort=quality),
        ]
        rows.append([*row[: len(columns)], Entry(_sparkline(times), tone=Tone.MUTED)])
    return Table([*columns, Column("time's trend")], rows)


def _sparkline(times: Sequence[float]) -> str:
    """The tallest bar is at least half again as slow as the lowest, so that noise looks flat."""
    count, width = len(times), min(len(times), _SPARK_WIDTH)
    levels = [median(times[i * count // width : (i + 1) * count // width]) for i in range(width)]
    low = min(levels, default=0)
    step = max(max(levels, default=0) - low, low / 2) / (len(_BARS) - 1)
    return "".join(_BARS[round((level - low) / step)] for level in levels)


def _charts(cells: Sequence[Trend], name: str) -> Iterator[Chart]:
    changed = [change.figure for trend in cells for change in trend.changes]
    figures = distinct([TIME.name, _headline_metric(cells), *changed])
    for number, figure in enumerate(figures):
        if figure and any(trend.having(figure) for trend in cells):
            yield _chart(cells, figure, f"{name}-{number}")


def _chart(cells: Sequence[Trend], figure: str, name: str) -> Chart:
    runs = {point.run_id: point for trend in cells for point in trend.points}
    ordered = sorted(runs.values(), key=lambda point: point.place)
    places = {point.run_id: place for place, point in enumerate(ordered)}
    usual = {TIME.name: ("time", units.duration), MEMORY.name: ("peak memory", units.memory)}
    title, shown = usual.get(figure, (figure, units.number))
    # Of a long history, each mark is the middle one of several neighbouring runs.
    every = math.ceil(len(ordered) / MOST_MARKS)
    points = [
        (trend.backend, sorted(near, key=lambda point: point.figures[figure])[len(near) // 2])
        for trend in cells
        for near in grouped(trend.having(figure), lambda p: places[p.run_id] // every).values()
    ]
    rows = [{"backend": b, "run": places[p.run_id], "value": p.figures[figure]} for b, p in points]

    ticks = list(range(len(ordered) - 1, -1, -math.ceil(len(ordered) / 4)))
    # The labels go into an expression, so only letters and digits of a stored revision may.
    labels = ["".join(filter(str.isalnum, ordered[tick].revision))[:8] for tick in ticks]
    x = {
        "field": "run",
        "type": "quantitative",
        "title": "runs, by commit" if any(point.commit for point in ordered) else "runs, by date",
        "scale": {"domain": [-0.5, len(ordered) - 0.5], "nice": False},
        "axis": {"values": ticks, "labelExpr": f"{labels}[indexof({ticks}, datum.value)]"},
    }
    y = {"field": "value", "type": "quantitative", "title": title, "scale": {"zero": False}}
    if figure == TIME.name:
        times = [point.figures[figure] for _, point in points]
        y = charts.log_axis("value", title, times, units.round_duration)
    backends = distinct(backend for backend, _ in points)
    look = charts.by_backend(backends)
    marked = [
        {**row, "hint": f"{backend}: {shown(point.figures[figure])} at {point.revision}"}
        for row, (backend, point) in zip(rows, points, strict=True)
    ]
    steps = [
        {"run": places[change.first.run_id] - 0.5, "hint": _sentence(change, t.backend).lead}
        for t in cells
        for change in t.changes
        if change.figure in (figure, "status")
    ]
    layers = [
        charts.layer({"type": "rule", "stroke": palette.INK, "strokeDash": [4, 3]}, steps, x=x),
        charts.layer({"type": "line", "strokeWidth": 1.2}, rows, x=x, y=y, color=look["color"]),
        charts.layer({**charts.POINT, "size": 40}, marked, x=x, y=y, **look),
    ]
    caption = "A dashed line marks a change." if steps else ""
    if every > 1:
        caption = f"Each mark is the median of {every} runs. {caption}".strip()
    return charts.chart(name, f"{title}, run by run.", layers, backends, caption, height=200)

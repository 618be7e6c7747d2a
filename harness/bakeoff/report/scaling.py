"""Time and memory against size: the curves, their exponents, and where they cross."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from bakeoff.analysis.cells import grouped
from bakeoff.analysis.ranking import RunSummary
from bakeoff.analysis.scaling import Crossing, Growth, Series
from bakeoff.report import charts, palette, units, wording
from bakeoff.report.document import Chart, Column, Entry, Notes, Paragraph, Section, Table

Curves = Mapping[str, Mapping[int, float]]


def series_section(series: Series, summary: RunSummary, figures: str | None) -> Section:
    """``figures`` starts the name of each chart. With None, there are no charts."""
    drawn = list(_charts(series, figures)) if figures else []
    by_backend = grouped(series.crossings, lambda crossing: crossing.overtaker)
    notes = [
        Paragraph(f"{units.listed(list(map(_passing, crossings)))}.", f"{backend} overtakes")
        for backend, crossings in by_backend.items()
    ]
    crossings = Notes(notes or [Paragraph("No backend clearly overtakes another at these sizes.")])
    first = series.contests[0]
    name = wording.setting(series.name, first.threads, first.machine, summary)
    return Section(name, [*drawn, _exponents(series), crossings])


def _passing(crossing: Crossing) -> str:
    rows = float(f"{crossing.rows:.2g}")
    measured = f"between {crossing.low:,} and {crossing.high:,}"
    return f"{crossing.overtaken} at about {rows:,.0f} rows ({measured})"


def _exponents(series: Series) -> Table:
    def entry(growth: Growth | None) -> Entry:
        if growth is None:
            return Entry(units.MISSING)
        sizes = f"{units.round_count(growth.low)} to {units.round_count(growth.high)} rows"
        return Entry(f"{growth.exponent:z.2f}", sizes, sort=growth.exponent)

    hint = "k in rows^k, fitted to the largest sizes: 1 is linear, 2 is quadratic"
    columns = [Column(f"{what} exponent", numeric=True, hint=hint) for what in ("time", "memory")]
    rows = [
        [Entry(c.backend, backend=c.backend), entry(c.time_growth), entry(c.memory_growth)]
        for c in series.curves
        if len(c.cells) > 1
    ]
    return Table([Column("backend"), *columns], rows)


def _charts(series: Series, name: str) -> Iterator[Chart]:
    backends = [curve.backend for curve in series.curves]
    sizes = [rows for curve in series.curves for rows in curve.cells]
    x = charts.log_axis("rows", "rows", sizes, units.round_count)

    times = {curve.backend: curve.seconds for curve in series.curves}
    layers = _layers(times, x, "time", units.duration, units.round_duration)
    caption = "A slope of 1 is linear."
    if series.crossings:
        ring = {"type": "point", "size": 220, "strokeWidth": 1, "stroke": palette.INK, "opacity": 1}
        rows = [
            {"rows": c.rows, "value": c.seconds, "hint": f"{c.overtaker} overtakes {_passing(c)}"}
            for c in series.crossings
        ]
        layers.append(charts.layer(ring, rows, x=x, y=layers[0]["encoding"]["y"]))
        caption = "Rings mark where one backend overtakes another."
    yield charts.chart(f"{name}-time", "Time against size.", layers, backends, caption)

    peaks = {curve.backend: curve.peak_bytes for curve in series.curves}
    if any(peaks.values()):
        layers = _layers(peaks, x, "peak memory", units.memory, units.round_memory)
        caption = "A rise of zero is not drawn."
        yield charts.chart(f"{name}-memory", "Memory against size.", layers, backends, caption)


def _layers(
    curves: Curves,
    x: charts.Spec,
    title: str,
    exact: Callable[[float], str],
    rounded: Callable[[float], str],
) -> list[charts.Spec]:
    points = [(name, rows, value) for name in curves for rows, value in curves[name].items()]
    plain = [{"backend": name, "rows": rows, "value": value} for name, rows, value in points]
    hints = [f"{name}: {exact(value)} at {rows:,} rows" for name, rows, value in points]
    hinted = [{**row, "hint": hint} for row, hint in zip(plain, hints, strict=True)]
    y = charts.log_axis("value", title, [value for _, _, value in points], rounded)
    look = charts.by_backend(list(curves))
    return [
        charts.layer({"type": "line", "strokeWidth": 1.5}, plain, x=x, y=y, color=look["color"]),
        charts.layer({**charts.POINT, "size": 90}, hinted, x=x, y=y, **look),
    ]

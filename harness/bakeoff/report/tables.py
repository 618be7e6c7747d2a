"""A contest as a table: in brief for 80 columns, or in full."""

from __future__ import annotations

import math
from collections.abc import Sequence

from bakeoff.analysis.cells import CellSummary
from bakeoff.analysis.ranking import Contest
from bakeoff.report import units, wording
from bakeoff.report.document import Column, Entry, Table
from bakeoff.tasks.task import Metric


def brief_table(contest: Contest) -> Table:
    """Time, speed-up, memory, the headline metric and status."""
    headline = contest.metrics[:1]
    columns = [
        Column("backend"),
        Column("time", numeric=True),
        Column("speed-up", numeric=True),
        Column("memory", numeric=True),
        *(Column(metric.name, numeric=True) for metric in headline),
        Column("status"),
    ]
    rows = [
        [
            Entry(cell.backend),
            _time(cell),
            Entry(_speedup(cell).text),
            _memory(cell),
            *_metrics(cell, headline),
            _status(cell),
        ]
        for cell in contest.cells
    ]
    return Table(columns, rows)


def full_table(contest: Contest) -> Table:
    """Every figure of every cell, and each trial's time on a log scale."""
    seconds = [time for cell in contest.cells for time in cell.times.values()] or [1.0]
    # At least a factor of two, so that noise is not stretched to look like a difference.
    low, high = min(seconds), max(*seconds, 2 * min(seconds))
    reference = contest.reference
    over = f"over {reference.backend}" if reference else "no reference was ok"
    columns = [
        Column("backend"),
        Column("status"),
        Column("time", numeric=True, hint="the median warm call, ± half the trials' range"),
        Column(
            "each trial",
            hint=f"log scale, from {units.duration(low)} to {units.duration(high)}",
            drawn=True,
        ),
        Column("speed-up", numeric=True, hint=f"{over}, with a 95% interval"),
        Column("first call", numeric=True, hint="the cold call, with any compilation"),
        Column("memory", numeric=True, hint="the peak rise during a warm call"),
        *(Column(metric.name, numeric=True, hint=metric.help) for metric in contest.metrics),
    ]
    rows = [
        [
            Entry(cell.backend, backend=cell.backend),
            _status(cell),
            _time(cell),
            Entry(
                backend=cell.backend,
                dots=[math.log(time / low, high / low) for time in cell.times.values()],
                hint=", ".join(map(units.duration, cell.times.values())),
            ),
            _speedup(cell),
            Entry(units.duration(cell.first_seconds), sort=cell.first_seconds),
            _memory(cell),
            *_metrics(cell, contest.metrics),
        ]
        for cell in contest.cells
    ]
    return Table(columns, rows)


def _status(cell: CellSummary) -> Entry:
    text, tone = wording.status(cell)
    return Entry(text, tone=tone)


def _time(cell: CellSummary) -> Entry:
    spread = "" if cell.spread is None else f"±{units.percent(cell.spread)}"
    return Entry(units.duration(cell.seconds), spread, sort=cell.seconds)


def _speedup(cell: CellSummary) -> Entry:
    if cell.is_reference:
        return Entry("reference", sort=1.0)
    within = units.interval(cell.over_reference) if cell.over_reference else ""
    return Entry(units.times(cell.speedup), within, sort=cell.speedup)


def _memory(cell: CellSummary) -> Entry:
    return Entry(units.memory(cell.peak_bytes), sort=cell.peak_bytes)


def _metrics(cell: CellSummary, metrics: Sequence[Metric]) -> list[Entry]:
    values = [cell.metrics.get(metric.name) for metric in metrics]
    return [Entry(units.number(value), sort=value) for value in values]

"""A contest as a table, in brief for 80 columns or in full, and a whole run as a matrix."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from bakeoff.analysis.cells import CellSummary, grouped
from bakeoff.analysis.ranking import Contest, RunSummary, times_longer
from bakeoff.report import units, wording
from bakeoff.report.document import Column, Entry, Table, Tone
from bakeoff.store.trial import Status
from bakeoff.tasks.task import Metric

_MOST_ACROSS = 7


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
    over = f"over {reference.backend}" if reference else ""
    scale = f"{units.duration(low)} to {units.duration(high)}, log scale"
    columns = [
        Column("backend"),
        Column("status"),
        Column("time", numeric=True, hint="the median warm call, ± half the trials' range"),
        Column("speed-up", numeric=True, detail=over, hint="with a 95% interval"),
        Column("each trial", detail=scale, drawn=True),
        Column("first call", numeric=True, hint="the cold call, with any compilation"),
        Column("memory", numeric=True, hint="the peak rise during a warm call"),
        *(Column(metric.name, numeric=True, hint=metric.help) for metric in contest.metrics),
    ]
    rows = [
        [
            Entry(cell.backend, backend=cell.backend),
            _status(cell),
            _time(cell),
            _speedup(cell),
            Entry(
                backend=cell.backend,
                dots=[math.log(time / low, high / low) for time in cell.times.values()],
                hint=", ".join(map(units.duration, cell.times.values())),
            ),
            Entry(units.duration(cell.first_seconds), sort=cell.first_seconds),
            _memory(cell),
            *_metrics(cell, contest.metrics),
        ]
        for cell in contest.cells
    ]
    table = Table(columns, rows)
    # Times from different machines have no common scale.
    return table if contest.machine and contest.cells[0].times else table.text_only()


def matrices(summary: RunSummary, anchor: Callable[[Contest], str]) -> list[Table]:
    """Cases down, backends across: each time with how far it is behind, or why there is none.

    Tasks share a table unless their different backends would make it too wide for a screen.
    """
    parts: list[list[Contest]] = []
    for contests in grouped(summary.contests, lambda contest: contest.task).values():
        if parts and len(_across(parts[-1] + contests)) <= max(
            _MOST_ACROSS, len(_across(parts[-1]))
        ):
            parts[-1] += contests
        else:
            parts.append(contests)
    return [_matrix(contests, anchor) for contests in parts]


def _across(contests: Sequence[Contest]) -> list[str]:
    """Their backends, those with the most wins and results first: a phone shows only a few."""
    cells = grouped((cell for c in contests for cell in c.cells), lambda cell: cell.backend)

    def place(name: str) -> tuple[int, int, str]:
        present = sum(cell.status != Status.UNAVAILABLE for cell in cells[name])
        return -sum(cell.winner or cell.tied for cell in cells[name]), -present, name

    return sorted(cells, key=place)


def _matrix(contests: Sequence[Contest], anchor: Callable[[Contest], str]) -> Table:
    names = _across(contests)
    rows = []
    for contest in contests:
        entries = {cell.backend: _standing(cell, contest) for cell in contest.cells}
        case = Entry(wording.contest_name(contest), link=anchor(contest))
        rows.append([case, *(entries.get(name, Entry()) for name in names)])
    return Table([Column("case"), *(Column(n, numeric=True, backend=n) for n in names)], rows)


def _standing(cell: CellSummary, contest: Contest) -> Entry:
    text, tone = wording.status(cell)
    hint = " ".join(f"{remark.lead} {remark.text}" for remark in wording.remarks(cell))
    if not cell.ok:
        return Entry(cell.status, "known" if cell.known else "", tone, hint=hint)
    detail = text.removeprefix("ok").removeprefix(", ")
    first = next((c for c in contest.cells if c.winner or c.tied), None)
    if tone is Tone.PLAIN and first and (behind := times_longer(cell, first)):
        detail = f"{units.times(behind.value)} as long"
    return Entry(units.duration(cell.seconds), detail, tone, cell.seconds, hint=hint)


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

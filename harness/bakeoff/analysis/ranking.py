"""Who won each case. Every form of report is drawn from the one summary made here."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from bakeoff.analysis.cells import CellSummary, distinct, grouped, summarize_cell
from bakeoff.analysis.ratio import Ratio, time_ratio
from bakeoff.store.trial import CANNOT_WIN, FAILURES, Trial
from bakeoff.tasks.task import Margin, Metric

REFERENCES = ("numpy", "sklearn")


class Outcome(StrEnum):
    WON = "won"
    UNOPPOSED = "unopposed"
    TOO_CLOSE = "too_close"
    NOT_COMPARABLE = "not_comparable"
    NO_WINNER = "no_winner"


@dataclass(frozen=True)
class Decision:
    """A contest's verdict.

    ``leaders`` names the winner, or those too close to call, fastest first. ``lead`` is how many
    times longer ``runner_up``, the fastest of the rest that could have won, took than the first.
    ``trials_to_settle`` is how many trials might break a tie, if any number is likely to.
    """

    outcome: Outcome
    leaders: tuple[str, ...] = ()
    runner_up: str | None = None
    lead: Ratio | None = None
    trials_to_settle: int | None = None


@dataclass(frozen=True, kw_only=True)
class Contest:
    """The cells of one case at one thread count: ``ok`` cells first, by time."""

    task: str
    case: str
    threads: int
    rows: int | None
    cells: tuple[CellSummary, ...]
    verdict: Decision
    metrics: tuple[Metric, ...]
    figure: str | None
    context: bytes | None = field(repr=False)

    @property
    def winner(self) -> CellSummary | None:
        return next((cell for cell in self.cells if cell.winner), None)

    @property
    def machine(self) -> str | None:
        """Where its times were taken. None if on several machines, so that they do not compare."""
        cells = [cell for cell in self.cells if cell.times] or self.cells[:1]
        machines = distinct(machine for cell in cells for machine in cell.machines)
        return machines[0] if len(machines) == 1 else None

    @property
    def reference(self) -> CellSummary | None:
        return next((cell for cell in self.cells if cell.is_reference), None)

    @property
    def interrupted(self) -> bool:
        return any(cell.interrupted for cell in self.cells)


@dataclass(frozen=True)
class RunSummary:
    """One run's contests, in the order in which they were stored."""

    contests: tuple[Contest, ...]
    cells: tuple[CellSummary, ...]

    @property
    def failed(self) -> bool:
        """Whether the exit code is 1."""
        return any(cell.fails_run for cell in self.cells) or not any(c.ok for c in self.cells)

    @property
    def interrupted(self) -> bool:
        return any(cell.interrupted for cell in self.cells)

    @property
    def first(self) -> Trial:
        """A row to read the run's own columns from. Raises IndexError for a run without rows."""
        return self.cells[0].trials[0]

    @property
    def run_id(self) -> str:
        return self.first.run_id

    @property
    def backends(self) -> tuple[str, ...]:
        return tuple(sorted({cell.backend for cell in self.cells}))

    @cached_property
    def machines(self) -> tuple[str, ...]:
        return distinct(machine for cell in self.cells for machine in cell.machines)


def summarize(trials: Sequence[Trial]) -> RunSummary:
    """Rank the trials of one run, or of some of its cases."""
    contests: list[Contest] = []
    for rows in grouped(trials, lambda trial: trial.case).values():
        context = next((row.context for row in rows if row.context), None)
        by_threads = grouped(rows, lambda trial: trial.threads)
        contests += (_contest(by_threads[threads], context) for threads in sorted(by_threads))
    return RunSummary(tuple(contests), tuple(c for contest in contests for c in contest.cells))


def times_longer(slow: CellSummary, fast: CellSummary) -> Ratio | None:
    """``slow``'s time over ``fast``'s. None unless both were timed, in turns, on one machine."""
    if len({*slow.machines, *fast.machines}) > 1:
        return None
    return time_ratio(slow.times, fast.times)


def _contest(trials: Sequence[Trial], context: bytes | None) -> Contest:
    cells = [summarize_cell(rows) for rows in grouped(trials, lambda row: row.backend).values()]
    cells.sort(key=_place)
    task: Mapping[str, Any] = next((c.extra("task") for c in cells if c.extra("task")), {})
    metrics = _metrics(task, cells)
    best = _best(metrics, cells)
    cells = [replace(c, barred=tuple(_bars(c, metrics, best))) if c.ok else c for c in cells]
    verdict = _decide([cell for cell in cells if cell.times and not cell.barred])
    timed = {cell.backend: cell for cell in cells if cell.times}
    reference = next((timed[name] for name in REFERENCES if name in timed), None)
    return Contest(
        task=trials[0].task,
        case=trials[0].case,
        threads=trials[0].threads,
        rows=next((trial.rows for trial in trials if trial.rows is not None), None),
        cells=tuple(_ranked(cell, reference, verdict) for cell in cells),
        verdict=verdict,
        metrics=metrics,
        figure=task.get("figure"),
        context=context,
    )


def _place(cell: CellSummary) -> tuple[bool, bool, float, str]:
    return not cell.ok, cell.status not in FAILURES, cell.seconds or math.inf, cell.backend


def _ranked(cell: CellSummary, reference: CellSummary | None, verdict: Decision) -> CellSummary:
    if cell is reference:
        cell = replace(cell, is_reference=True, over_reference=Ratio(1.0, 1.0, 1.0))
    elif reference:
        cell = replace(cell, over_reference=times_longer(reference, cell))
    if cell.backend not in verdict.leaders:
        return cell
    tied = verdict.outcome is Outcome.TOO_CLOSE
    return replace(cell, winner=not tied, tied=tied)


def stored_metrics(task: Mapping[str, Any]) -> tuple[Metric, ...]:
    """The metrics that a row's ``extra["task"]`` describes, the headline first."""

    def margin(stored: Mapping[str, float] | None) -> Margin | None:
        return Margin(**stored) if stored else None

    return tuple(
        Metric(
            stored["name"],
            stored.get("help") or "",
            stored.get("better"),
            margin(stored.get("matters")),
            margin(stored.get("to_win")),
        )
        for stored in task.get("metrics") or ()
    )


def _metrics(task: Mapping[str, Any], cells: Sequence[CellSummary]) -> tuple[Metric, ...]:
    """The metrics that some cell has: those that the task declares, then any others."""
    found = distinct(name for cell in cells for name in cell.metrics)
    declared = {metric.name: metric for metric in stored_metrics(task) if metric.name in found}
    return (*declared.values(), *(Metric(name, "") for name in found if name not in declared))


def _best(metrics: Sequence[Metric], cells: Sequence[CellSummary]) -> dict[str, float]:
    best = {}
    for metric in metrics:
        values = [c.metrics[metric.name] for c in cells if c.ok and metric.name in c.metrics]
        if metric.better and values:
            best[metric.name] = max(values) if metric.better == "higher" else min(values)
    return best


def _bars(cell: CellSummary, metrics: Sequence[Metric], best: Mapping[str, float]) -> Iterator[str]:
    yield from (f"flagged {flag}" for flag in cell.flags if flag in CANNOT_WIN)
    for metric in metrics:
        if metric.to_win and metric.name in best and metric.name in cell.metrics:
            value, top = cell.metrics[metric.name], best[metric.name]
            if abs(value - top) > metric.to_win.around(top):
                yield f"its {metric.name} of {value:.3g} is too far from the best, {top:.3g}"


def _decide(contenders: Sequence[CellSummary]) -> Decision:
    """The fastest wins only if the interval puts it ahead of every other contender."""
    if not contenders:
        return Decision(Outcome.NO_WINNER)
    first, *rest = contenders
    if not rest:
        return Decision(Outcome.UNOPPOSED, (first.backend,))
    leads = {cell.backend: lead for cell in rest if (lead := times_longer(cell, first))}
    if len(leads) < len(rest):
        return Decision(Outcome.NOT_COMPARABLE)
    close = {name: lead for name, lead in leads.items() if lead.low <= 1}
    runner_up = next((name for name in leads if name not in close), None)
    needed = [lead.trials_to_settle for lead in close.values()]
    return Decision(
        Outcome.TOO_CLOSE if close else Outcome.WON,
        (first.backend, *close),
        runner_up,
        leads[runner_up] if runner_up else None,
        max(filter(None, needed)) if close and all(needed) else None,
    )

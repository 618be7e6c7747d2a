"""A run from start to end: plan, measure, judge, store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from bakeoff.analysis.cells import grouped
from bakeoff.measure.checking import checked
from bakeoff.measure.contest import missing_trials
from bakeoff.measure.rows import Rows
from bakeoff.plan.plan import Plan, open_plan
from bakeoff.plan.request import Request
from bakeoff.progress import Progress
from bakeoff.store.origin import Origin
from bakeoff.store.resume import require_same, run_to_resume
from bakeoff.store.trial import Trial, latest
from bakeoff.store.writing import forget, recording, require_writable
from bakeoff.venue import Venue, venues


@dataclass(frozen=True)
class Run:
    """A run's parquet file and its trials."""

    path: Path
    trials: Sequence[Trial]


def run_session(
    request: Request, progress: Progress, admit: Callable[[Plan], None] = lambda plan: None
) -> Run:
    """Raises BadInput, as ``admit`` may, before anything is written. After that, whatever stops
    it, the finished trials are stored."""
    with closing(progress), ExitStack() as stack:
        require_writable(request.results, "--results")
        if request.reports:
            require_writable(request.reports, "--reports")
        venue_for = stack.enter_context(venues(request.cluster, progress))
        admit(plan := stack.enter_context(open_plan(request, progress.note)))
        return _run(venue_for(plan), progress)


def _run(venue: Venue, progress: Progress) -> Run:
    plan = venue.plan
    rows, path, earlier = _start(venue, progress)
    by_case = grouped(earlier, lambda trial: trial.case)
    stored = {
        lineup.case.name: list(venue.kept(lineup, by_case.get(lineup.case.name, [])))
        for lineup in plan.lineups
    }
    progress.begin(
        {
            cell: len(numbers)
            for lineup in plan.lineups
            for cell, numbers in missing_trials(lineup, stored[lineup.case.name]).items()
        }
    )
    with recording(path) as journal, closing(venue.measure(rows, stored, progress)) as cases:
        for lineup, measured in cases:
            trials = stored[lineup.case.name]
            if len(trials) < len(by_case.get(lineup.case.name, ())):
                forget(lineup.case.name, journal, path)
            for trial in measured:
                journal.append(trial)
                trials.append(trial)
                progress.finished(trial)
            for trial in list(checked(lineup.case, trials)):
                journal.append(trial)
                trials.append(trial)
    return Run(path, latest(trial for trials in stored.values() for trial in trials))


def _start(venue: Venue, progress: Progress) -> tuple[Rows, Path, list[Trial]]:
    """A new run, or with ``--resume`` the stored one that this plan continues."""
    plan, request = venue.plan, venue.plan.request
    rows = Rows(Origin.now(request.command), request.seed, plan.suite.name, plan.suite.known)
    found = run_to_resume(request.results, request.command) if request.resume else None
    if found:
        path, trials = found
        by_cell = {trial.cell: trial for trial in trials}
        planned = {
            stored.cell: venue.to_match(rows, case, entrant, stored)
            for case, entrants in ((lineup.case, lineup.entrants) for lineup in plan.lineups)
            for entrant in entrants
            for threads in case.threads
            if (stored := by_cell.get((case.name, entrant.label, threads)))
        }
        if trials[0].command == request.command or any(t.cell in planned for t in trials):
            require_same(trials, planned, request.seed)
            origin = Origin.of(trials[0])
            progress.note(f"resuming the run {origin.run_id}, which has {len(trials)} trials")
            return replace(rows, origin=origin), path, trials
    if request.resume:
        progress.note(f"{request.results} holds no run to resume, so this is a new one")
    return rows, request.results / f"{rows.origin.run_id}.parquet", []

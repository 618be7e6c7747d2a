"""A comparison from start to end."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from bakeoff.analysis.comparison import Comparison, Rules
from bakeoff.analysis.pairs import Pair
from bakeoff.environments.where import Revision, parse_where
from bakeoff.gate.matches import Match, matches_of, plan_comparison, require_shared_cell
from bakeoff.gate.rounds import Budget, Rounds, verdicts, with_checks
from bakeoff.gate.stored import against_stored
from bakeoff.gate.terms import Terms, stored_run
from bakeoff.measure.rows import Rows
from bakeoff.plan.plan import catalog_for
from bakeoff.plan.request import Request
from bakeoff.progress import Progress
from bakeoff.store.origin import Origin
from bakeoff.store.privacy import scrub_paths
from bakeoff.store.resume import require_same, run_to_resume
from bakeoff.store.writing import forget, recording, require_writable
from bakeoff.venue import Venue, venues


@dataclass(frozen=True)
class Compared:
    """``results`` is the file of head's trials, and ``command`` repeats the comparison."""

    comparison: Comparison
    results: Path
    command: str

    @property
    def run_id(self) -> str:
        heads = (cell.head.trials[0].run_id for cell in self.comparison.cells if cell.head)
        return next(heads, self.results.stem)


def compare_session(request: Request, terms: Terms, progress: Progress) -> Compared:
    """Raises BadInput before anything is written."""
    command = request.command.replace("bakeoff run", "bakeoff compare", 1)
    command += f" {shlex.join(terms.words)}"
    with closing(progress):
        if stored_run(terms.base) is not None:
            return Compared(*against_stored(request, terms, progress), command)
        require_writable(request.results, "--results")
        where = parse_where(terms.base)
        base = scrub_paths(where.text)
        if isinstance(where, Revision) and not where.commit.startswith(where.text[4:]):
            base += f" ({where.commit[:10]})"
        with ExitStack() as stack:
            venue_for = stack.enter_context(venues(request.cluster, progress))
            catalog = stack.enter_context(catalog_for(request, progress.note))
            venue = venue_for(plan_comparison(request, catalog, terms.base, progress.note))
            require_shared_cell(venue.plan, where.text)
            matches = matches_of(venue.plan.lineups, where.text)
            rules = Rules(terms.threshold, terms.strict, timed_cells(matches))
            pairs, path = _run(venue, where.text, rules, budget_of(terms), command, progress)
        cells = verdicts(matches, pairs, rules)
        return Compared(Comparison(base, "the working tree", rules, cells), path, command)


def timed_cells(matches: Sequence[Match]) -> int:
    """How many cells may get an interval."""
    sides = [(match.base, match.head) for match in matches]
    return max(1, sum(all(side and not side.plugin.failure for side in both) for both in sides))


def budget_of(terms: Terms) -> Budget:
    return Budget() if terms.budget is None else Budget(terms.budget, pairs=0)


def _run(
    venue: Venue,
    base: str,
    rules: Rules,
    budget: Budget,
    command: str,
    progress: Progress,
) -> tuple[list[Pair], Path]:
    matches = matches_of(venue.plan.lineups, base)
    rows, path, stored = _start(venue, matches, command, progress)
    pairs, measured = _measure(venue, base, rows, rules, budget, stored, progress)
    superseded = {pair.cell[0] for pair in stored} - {pair.cell[0] for pair in pairs}
    done = Counter(pair.cell for pair in pairs)
    owed = {m.cell: max(0, m.case.trials - done[m.cell]) for m in matches if m.head}
    progress.begin(owed)
    with recording(path) as journal:
        for pair in measured:
            if pair.cell[0] in superseded:
                superseded.remove(pair.cell[0])
                forget(pair.cell[0], journal, path)
            pairs.append(pair)
            if row := pair.row():
                journal.append(row)
                if row.trial < row.trials:
                    progress.finished(row)
        final = with_checks(matches, pairs)
        for before, after in zip(pairs, final, strict=True):
            if after is not before and (row := after.row()):
                journal.append(row)
    return final, path


def _measure(
    venue: Venue,
    base: str,
    rows: Rows,
    rules: Rules,
    budget: Budget,
    stored: Sequence[Pair],
    progress: Progress,
) -> tuple[list[Pair], Iterator[Pair]]:
    """The stored pairs that stand, and the new ones."""
    plan = venue.plan
    matches = matches_of(plan.lineups, base)
    if plan.request.cluster is not None:
        from bakeoff.cluster.compare import finished_pairs, measure_pairs
        from bakeoff.cluster.run import ClusterVenue

        assert isinstance(venue, ClusterVenue)
        kept = finished_pairs(matches, stored, rules)
        return list(kept), measure_pairs(venue, base, rows, rules, budget, kept)
    supervisor, problems = plan.catalog.supervisor, plan.problems
    rounds = Rounds(supervisor, problems, rows, rules, budget, progress.starting, progress.note)
    return list(stored), rounds.run(matches, stored)


def _start(
    venue: Venue, matches: Sequence[Match], command: str, progress: Progress
) -> tuple[Rows, Path, list[Pair]]:
    """A new run, or with ``--resume`` the stored one that this comparison continues."""
    plan, request = venue.plan, venue.plan.request
    rows = Rows(Origin.now(command), request.seed, plan.suite.name, plan.suite.known)
    found = run_to_resume(request.results, command) if request.resume else None
    if not found or found[1][0].command != command:
        if request.resume:
            progress.note(f"{request.results} holds no such comparison, so this is a new one")
        return rows, request.results / f"{rows.origin.run_id}.parquet", []
    path, trials = found
    pairs = [Pair.from_row(row) for row in trials]
    for side in ("head", "base"):
        entered = [(match, getattr(match, side)) for match in matches if getattr(match, side)]
        sides = [getattr(pair, side) for pair in pairs if getattr(pair, side)]
        by_cell = {trial.cell: trial for trial in sides}
        planned = {
            trial.cell: venue.to_match(rows, m.case, e, trial)
            for m, e in entered
            if (trial := by_cell.get((m.case.name, e.label, m.threads)))
        }
        require_same(sides, planned, request.seed)
    origin = Origin.of(trials[0])
    progress.note(f"resuming the comparison {origin.run_id}, which has {len(pairs)} pairs")
    return replace(rows, origin=origin), path, pairs

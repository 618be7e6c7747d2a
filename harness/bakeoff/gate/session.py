"""A comparison from start to end."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, fields, replace
from pathlib import Path

from bakeoff.analysis.comparison import Comparison, Rules
from bakeoff.analysis.pairs import Pair
from bakeoff.environments.where import Revision, parse_where
from bakeoff.gate.matches import Match, matches_of, plan_comparison
from bakeoff.gate.rounds import Budget, Rounds, verdicts, with_checks
from bakeoff.gate.stored import against_stored
from bakeoff.gate.terms import Terms, stored_run
from bakeoff.measure.launch import Limits
from bakeoff.measure.rows import Rows
from bakeoff.plan.plan import Plan
from bakeoff.plan.request import THREADS, Request
from bakeoff.plugins.catalog import Catalog, open_catalog
from bakeoff.progress import Progress
from bakeoff.store.origin import Origin
from bakeoff.store.privacy import scrub_paths
from bakeoff.store.resume import require_same, run_to_resume
from bakeoff.store.writing import recording, require_writable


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
        with open_for(request, progress) as catalog:
            plan = plan_comparison(request, catalog, terms.base, progress.note)
            matches = matches_of(plan.lineups, where.text)
            rules = Rules(terms.threshold, terms.strict, timed_cells(matches))
            pairs, path = _run(plan, matches, rules, budget_of(terms), command, progress)
        cells = verdicts(matches, pairs, rules)
        return Compared(Comparison(base, "the working tree", rules, cells), path, command)


def open_for(request: Request, progress: Progress) -> AbstractContextManager[Catalog]:
    limits = Limits.of(request.timeout, request.memory)
    threads = min(request.threads, default=THREADS.default)
    return open_catalog(request.plugins, limits, threads, tell=progress.note)


def timed_cells(matches: Sequence[Match]) -> int:
    """How many cells may get an interval."""
    sides = [(match.base, match.head) for match in matches]
    return max(1, sum(all(side and not side.plugin.failure for side in both) for both in sides))


def budget_of(terms: Terms) -> Budget:
    return Budget() if terms.budget is None else Budget(terms.budget, pairs=0)


def _run(
    plan: Plan,
    matches: Sequence[Match],
    rules: Rules,
    budget: Budget,
    command: str,
    progress: Progress,
) -> tuple[list[Pair], Path]:
    rows, path, pairs = _start(plan, matches, command, progress)
    done = Counter(pair.cell for pair in pairs)
    owed = {m.cell: max(0, m.case.trials - done[m.cell]) for m in matches if m.head}
    progress.begin(owed)
    with recording(path) as journal:
        for pair in _measure(plan, matches, rows, rules, budget, list(pairs), progress):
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
    plan: Plan,
    matches: Sequence[Match],
    rows: Rows,
    rules: Rules,
    budget: Budget,
    stored: Sequence[Pair],
    progress: Progress,
) -> Iterator[Pair]:
    supervisor, problems = plan.catalog.supervisor, plan.problems
    rounds = Rounds(supervisor, problems, rows, rules, budget, progress.starting, progress.note)
    return rounds.run(matches, stored)


def _start(
    plan: Plan, matches: Sequence[Match], command: str, progress: Progress
) -> tuple[Rows, Path, list[Pair]]:
    """A new run, or with ``--resume`` the stored one that this comparison continues."""
    request = plan.request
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
        planned = {
            (m.case.name, e.label, m.threads): rows.columns(
                m.case, plan.problems.facts[m.case.name], e, m.threads
            )
            for m, e in entered
        }
        require_same([getattr(p, side) for p in pairs if getattr(p, side)], planned, request.seed)
    origin = Origin(**{f.name: getattr(trials[0], f.name) for f in fields(Origin)})
    progress.note(f"resuming the comparison {origin.run_id}, which has {len(pairs)} pairs")
    return replace(rows, origin=origin), path, pairs

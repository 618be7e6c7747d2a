"""Finding the commit that made a cell slower, worse or wrong."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from unittest.mock import patch

from bakeoff.analysis.comparison import REGRESSIONS, CellComparison, Rules, Verdict
from bakeoff.environments.repository import Repository
from bakeoff.errors import BadInput
from bakeoff.gate.matches import Match, matches_of, plan_comparison
from bakeoff.gate.rounds import Budget, Rounds, verdicts, with_checks
from bakeoff.gate.session import budget_of, timed_cells
from bakeoff.gate.terms import Terms
from bakeoff.measure.rows import Rows
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.plan import Plan, catalog_for
from bakeoff.plan.request import Request
from bakeoff.plugins.plugin import Plugin
from bakeoff.progress import Progress
from bakeoff.store.origin import Origin

# A commit is bad once it has this share of the whole slowdown, in log time: far from both ends, so
# that few pairs tell, and below a half, so that of two equal steps the first is found.
_SHARE_OF_SLOWDOWN = 0.4
# A step needs less proof than a verdict, since the culprit is confirmed afresh.
_STEP_PAIRS = 4
_ANY_TIME = Rules(threshold=1e9, convincing=_STEP_PAIRS)


class Mark(StrEnum):
    GOOD = "good"
    BAD = "bad"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Commit:
    name: str
    subject: str


@dataclass(frozen=True)
class Step:
    commit: Commit
    mark: Mark
    cell: CellComparison


@dataclass(frozen=True)
class Bisection:
    """``ends`` compares BAD with GOOD, and ``followed`` is the cell that was traced, if any.

    ``culprit`` is the first commit shown to be bad. ``untested`` lists those just before it that
    could not be tested, any of which may be the cause instead. ``confirmation`` compares the
    culprit afresh with the last good commit, on each cell that had regressed.
    """

    ends: Sequence[CellComparison]
    followed: CellComparison | None = None
    steps: Sequence[Step] = ()
    culprit: Commit | None = None
    untested: Sequence[Commit] = ()
    confirmation: Sequence[CellComparison] = ()

    @property
    def confirmed(self) -> bool:
        key = self.followed.cell if self.followed else None
        return any(c.cell == key and c.verdict in REGRESSIONS for c in self.confirmation)


def bisect_session(
    request: Request, good: str, bad: str, terms: Terms, progress: Progress
) -> Bisection:
    """Nothing is stored, and the repository is only read. Raises BadInput."""
    with closing(progress):
        repository = Repository.here()
        first, last = (repository.commit(end.removeprefix("git:")) for end in (good, bad))
        if first == last:
            raise BadInput(f"{good} and {bad} are the same commit")
        if repository.git("rev-list", "--max-count=1", first, f"^{last}"):
            raise BadInput(
                f"{good} is not an ancestor of {bad}. Give the older, good commit first; "
                "in a shallow clone, run: git fetch --unshallow"
            )
        with ExitStack() as stack:
            base = f"git:{first}"
            with _without_bytecode():  # The plan comes from the plugin in the working tree.
                catalog = stack.enter_context(catalog_for(request, progress.note))
                plan = plan_comparison(request, catalog, base, progress.note)
            matches = [match for match in matches_of(plan.lineups, base) if match.base]
            bench = _Bench(plan, budget_of(terms), progress)
            return _Search(repository, bench, matches, terms).run(first, last)


@contextmanager
def _without_bytecode() -> Iterator[None]:
    with (
        patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="1"),
        patch.object(sys, "dont_write_bytecode", True),
    ):
        yield


@dataclass(frozen=True)
class _Bench:
    """Compares any two commits, on matches whose base entrants stand for the backends."""

    plan: Plan
    budget: Budget
    progress: Progress

    def compare(
        self, matches: Sequence[Match], base: str | None, head: str, rules: Rules
    ) -> tuple[list[CellComparison], bool]:
        """The verdicts, and whether head built. With no ``base``, head is only judged."""
        plan, rules = self.plan, replace(rules, cells=timed_cells(matches))
        before, after = self._plugins(matches, base), self._plugins(matches, head)
        moved = [replace(m, base=_moved(m, before), head=_moved(m, after)) for m in matches]
        moved = [
            m if m.base or m.head else replace(m, base=old.base)
            for m, old in zip(moved, matches, strict=True)
        ]
        rows = Rows(Origin.now(""), plan.request.seed, plan.suite.name, plan.suite.known)
        rounds = Rounds(plan.catalog.supervisor, plan.problems, rows, rules, self.budget)
        pairs = with_checks(moved, list(rounds.run(moved)))
        for plugin in (*before.values(), *after.values()):  # Those with no cell are still up.
            plan.catalog.supervisor.retire(plugin.launch)
        return verdicts(moved, pairs, rules), not any(plugin.failure for plugin in after.values())

    def _plugins(self, matches: Sequence[Match], commit: str | None) -> dict[str, Plugin]:
        names = list({match.base.plugin.name: None for match in matches if match.base and commit})
        opened = self.plan.catalog.plugins([f"{name}@git:{commit}" for name in names])
        return dict(zip(names, opened.values(), strict=True))


def _moved(match: Match, plugins: dict[str, Plugin]) -> Entrant | None:
    assert match.base is not None
    plugin = plugins.get(match.base.plugin.name)
    has_cell = plugin is not None and match.case.task.name in plugin.tasks
    return replace(match.base, plugin=plugin) if plugin and has_cell else None


@dataclass(frozen=True)
class _Search:
    repository: Repository
    bench: _Bench
    matches: Sequence[Match]
    terms: Terms

    def run(self, good: str, bad: str) -> Bisection:
        tell = self.bench.progress.note
        tell(f"comparing {bad[:10]} with {good[:10]}")
        rules = Rules(self.terms.threshold)
        ends, built = self.bench.compare(self.matches, good, bad, rules)
        regressed = [c for c in ends if c.verdict in REGRESSIONS and c.base and c.base.ok]
        if not regressed:
            return Bisection(ends)
        followed = min(regressed, key=_gravity)
        tell(f"{followed.backend} on {followed.case} is {followed.verdict}; following that cell")

        goods, steps = [good], list[Step]()
        while True:
            # Best first: git puts the commit that halves the range at the top.
            listed = self.repository.git("rev-list", "--bisect-all", bad, "--not", *goods)
            left = [line.split()[0] for line in listed.splitlines() if not line.startswith(bad)]
            tried = {step.commit.name for step in steps}
            if not (untried := [each for each in left if each not in tried]):
                break
            name = untried[0]
            step = self._test(name, good, followed, built)
            steps.append(step)
            tell(f"{name[:10]} is {step.mark}: {step.commit.subject}")
            if step.mark is Mark.BAD:
                bad = name
            elif step.mark is Mark.GOOD:
                goods.append(name)

        tell(f"confirming {bad[:10]}")
        cells = {cell.cell for cell in regressed}
        again = [m for m in self.matches if m.cell in cells or _needs_case(m, regressed)]
        confirmation = self.bench.compare(again, goods[-1], bad, rules)[0]
        confirmation = [cell for cell in confirmation if cell.cell in cells]
        untested = [self._commit(name) for name in left]
        return Bisection(ends, followed, steps, self._commit(bad), untested, confirmation)

    def _test(self, name: str, good: str, followed: CellComparison, bad_built: bool) -> Step:
        matches = [m for m in self.matches if m.cell == followed.cell or _needs_case(m, [followed])]
        broken, rules = followed.verdict is Verdict.BROKEN, _ANY_TIME
        if followed.verdict is Verdict.SLOWER and followed.change:
            rules = Rules(followed.change.ratio**_SHARE_OF_SLOWDOWN - 1, convincing=_STEP_PAIRS)
        cells, built = self.bench.compare(matches, None if broken else good, name, rules)
        cell = next(cell for cell in cells if cell.cell == followed.cell)
        if not (cell.head and cell.head.ok):
            # A commit that fails in another way says nothing of the failure that is sought.
            same = broken and (_status(cell), built) == (_status(followed), bad_built)
            mark = Mark.BAD if same else Mark.SKIPPED
        elif followed.verdict is Verdict.SLOWER:
            slower = cell.change and cell.change.ratio > rules.limit
            mark = Mark.SKIPPED if cell.change is None else Mark.BAD if slower else Mark.GOOD
        else:
            same = cell.verdict is followed.verdict and _status(cell) == _status(followed)
            mark = Mark.BAD if same else Mark.GOOD
        return Step(self._commit(name), mark, cell)

    def _commit(self, name: str) -> Commit:
        subject = self.repository.git("log", "-1", "--no-show-signature", "--format=%s", name, "--")
        return Commit(name, subject)


def _gravity(cell: CellComparison) -> tuple[int, float]:
    return REGRESSIONS.index(cell.verdict), -cell.change.low if cell.change else 0.0


def _status(cell: CellComparison) -> str | None:
    return cell.head.status if cell.head else None


def _needs_case(match: Match, cells: Sequence[CellComparison]) -> bool:
    """A missed check may be on a speed-up, which takes the case's other cells."""
    return any(c.head and c.head.misses and c.case == match.case.name for c in cells)

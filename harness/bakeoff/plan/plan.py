"""The whole of what a request will run, checked before anything is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from bakeoff.errors import BadInput, DoesNotFit
from bakeoff.measure.launch import Limits
from bakeoff.plan.cases import Case, parameters_of, require_few_enough, select_cases, suite_for
from bakeoff.plan.entrants import Entrant, Selection
from bakeoff.plan.problems import Problems
from bakeoff.plan.request import Request
from bakeoff.plan.suite import Suite
from bakeoff.plugins.catalog import Catalog, open_catalog
from bakeoff.store.trial import CellKey

MOST_TRIALS = 1_000_000

Tell = Callable[[str], None]
Select = Callable[[Catalog, Sequence[str], bool], Selection]


@dataclass(frozen=True)
class Lineup:
    """A case and who runs it. It has a cell for each entrant at each of the case's threads."""

    case: Case
    entrants: Sequence[Entrant]

    @property
    def cells(self) -> list[CellKey]:
        name, counts = self.case.name, self.case.threads
        return [(name, entrant.label, threads) for threads in counts for entrant in self.entrants]


@dataclass(frozen=True)
class Plan:
    request: Request
    catalog: Catalog
    suite: Suite
    lineups: Sequence[Lineup]
    problems: Problems


@contextmanager
def open_plan(request: Request, tell: Tell = lambda note: None) -> Iterator[Plan]:
    """The plan, with its backends imported in processes that end with the block.

    ``tell`` gets the notes on the data, and on tasks left out. Raises BadInput.
    """
    with catalog_for(request, tell) as catalog:
        yield make_plan(request, catalog, tell)


def catalog_for(request: Request, tell: Tell) -> AbstractContextManager[Catalog]:
    limits = Limits.of(request.timeout, request.memory)
    return open_catalog(request.plugins, limits, request.first_threads, tell)


def make_plan(request: Request, catalog: Catalog, tell: Tell, select: Select = Selection) -> Plan:
    """Cheap checks come first, then the data, and last the imports, which take seconds."""
    suite = suite_for(request, catalog)
    cases = select_cases(suite, request, catalog)
    selection = select(catalog, request.backends, suite.shipped)
    _require_within_limits((case, selection.count(case)) for case in cases)
    names = {case: selection.names(case) for case in cases}
    runnable = [case for case in cases if names[case]]
    if runnable and request.shard:
        runnable = _shard(runnable, *request.shard)
    problems = Problems(catalog.data, request.seed)
    fitting = _fitting(runnable, request, problems, tell)

    plugins = selection.open(dict.fromkeys(name for case in fitting for name in names[case]))
    lineups = [Lineup(case, list(selection.entrants(case, plugins))) for case in fitting]
    lineups = [lineup for lineup in lineups if lineup.entrants]
    _require_within_limits((lineup.case, len(lineup.entrants)) for lineup in lineups)
    if not lineups:
        who = " or ".join(selection.named) or "any backend"
        tasks = ", ".join(dict.fromkeys(case.task.name for case in cases))
        raise BadInput(
            f"the selection has no cell: no case of {tasks} is for {who}. "
            "`bakeoff backends` lists what each backend can do."
        )
    entered = {name for lineup in lineups for name in names[lineup.case]}
    for name in selection.named:
        if name not in entered:
            tell(f"{name} has no cell: it implements none of the selected cases' tasks")
    return Plan(request, catalog, suite, lineups, problems)


def _require_within_limits(entrants: Iterable[tuple[Case, int]]) -> None:
    cells = trials = 0
    for case, count in entrants:
        require_few_enough(cells := cells + count * len(case.threads))
        trials += count * len(case.threads) * case.trials
    if trials > MOST_TRIALS:
        raise BadInput(f"that makes {trials:,} trials; the limit for a run is {MOST_TRIALS:,}")


def _shard(cases: Sequence[Case], which: int, shards: int) -> list[Case]:
    """Dealt out in turn, so that the slow cases, which stand together, are spread."""
    if which > len(cases):
        raise BadInput(f"shard {which}/{shards} is empty: there are only {len(cases)} cases")
    return list(cases[which - 1 :: shards])


def _fitting(cases: Sequence[Case], request: Request, problems: Problems, tell: Tell) -> list[Case]:
    """The cases whose data suits their task. Only ``--data`` with no ``--task`` may skip any."""
    may_skip = bool(request.data) and not request.tasks
    fitting: list[Case] = []
    skipped: dict[Case, str] = {}
    notes: dict[str, None] = {}
    for case in cases:
        try:
            notes |= {f"{case.data}: {note}": None for note in problems.check(case).notes}
            fitting.append(case)
        except DoesNotFit as error:
            if not may_skip:
                raise
            skipped[case] = str(error)
    if skipped and not fitting:
        raise BadInput("the data fits no task. " + ". ".join(skipped.values()))
    used = {(name, str(case.given.get(name))) for case in fitting for name in case.given}
    for case, reason in skipped.items():
        # A --param that only this case would have used was meant for it.
        asked = parameters_of(case.task, request.params)
        if asked and not {(name, str(value)) for name, value in case.given.items()} <= used:
            raise BadInput(reason)
    for note in (*notes, *(f"left out {reason}" for reason in skipped.values())):
        tell(note)
    return fitting

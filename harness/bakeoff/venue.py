"""Where a plan is measured."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from bakeoff.cluster.connection import connected
from bakeoff.measure.contest import Contests
from bakeoff.measure.rows import Rows
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.plan import Lineup, Plan
from bakeoff.progress import Progress
from bakeoff.store.trial import Trial

Measured = Generator[tuple[Lineup, Iterable[Trial]], None, None]


class Venue:
    """This machine. ``cluster.run`` has the other kind."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def to_match(self, rows: Rows, case: Case, entrant: Entrant, stored: Trial) -> dict[str, Any]:
        """The columns that a cell's stored rows must have, for their run to be resumed."""
        return rows.columns(case, self.plan.problems.facts[case.name], entrant, stored.threads)

    def kept(self, lineup: Lineup, stored: Sequence[Trial]) -> Sequence[Trial]:
        """Those of a case's stored trials that need not be run again."""
        return stored

    def measure(
        self, rows: Rows, kept: Mapping[str, Sequence[Trial]], progress: Progress
    ) -> Measured:
        """Each case, with the trials that it lacks."""
        plan = self.plan
        contests = Contests(plan.catalog.supervisor, plan.problems, rows, progress.starting)
        for lineup in plan.lineups:
            yield lineup, contests.run(lineup, list(kept[lineup.case.name]))


@contextmanager
def venues(cluster: str | None, progress: Progress) -> Iterator[Callable[[Plan], Venue]]:
    """Gives a plan its venue. The scheduler is reached first, since planning takes seconds."""
    if cluster is None:
        yield Venue
        return
    with connected(cluster) as client, ExitStack() as stack:
        from bakeoff.cluster.hosts import surveyed
        from bakeoff.cluster.run import ClusterVenue

        yield lambda plan: ClusterVenue(
            plan, stack.enter_context(surveyed(client, plan, progress.note))
        )

"""``bakeoff run`` on a cluster: a case's trials come from one host, all at once or not at all."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bakeoff.cluster.hosts import Hosts, Lost
from bakeoff.cluster.orders import Posting, Standing
from bakeoff.errors import BadInput
from bakeoff.measure.cell import Outcome
from bakeoff.measure.contest import Contests, missing_trials
from bakeoff.measure.rows import Rows
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.plan import Lineup, Plan
from bakeoff.progress import Progress
from bakeoff.store.privacy import scrub_message
from bakeoff.store.trial import Status, Trial
from bakeoff.tasks.task import Problem
from bakeoff.venue import Measured, Venue

_NO_HOST: dict[str, Any] = {
    "machine": "unknown",
    "backend_version": "",
    "versions": {},
    "code_hash": "",
}


class ClusterVenue(Venue):
    def __init__(self, plan: Plan, hosts: Hosts) -> None:
        self.hosts = hosts
        lineups = [replace(each, entrants=list(self._as_on_hosts(each))) for each in plan.lineups]
        super().__init__(replace(plan, lineups=[each for each in lineups if each.entrants]))
        if not self.plan.lineups:
            raise BadInput("the selection has no cell: on the hosts, no backend has these tasks")

    def to_match(self, rows: Rows, case: Case, entrant: Entrant, stored: Trial) -> dict[str, Any]:
        """The client's data, and some host's code. Any machine will do: no case is shared."""
        columns = super().to_match(rows, case, entrant, stored)
        shared = {name: value for name, value in columns.items() if name not in _NO_HOST}
        codes = [standing.code for standing in self._standings(entrant) if standing.available]
        before = {"versions": stored.versions, "code_hash": stored.code_hash}
        return (
            {**shared, **codes[0]} if stored.code_hash and codes and before not in codes else shared
        )

    def kept(self, lineup: Lineup, stored: Sequence[Trial]) -> Sequence[Trial]:
        """Nothing of an unfinished case: no row says which host it came from."""
        return () if missing_trials(lineup, stored) else stored

    def measure(
        self, rows: Rows, kept: Mapping[str, Sequence[Trial]], progress: Progress
    ) -> Measured:
        due = [lineup for lineup in self.plan.lineups if not kept[lineup.case.name]]
        yield from ((lineup, ()) for lineup in self.plan.lineups if kept[lineup.case.name])
        for lineup, trials in self.hosts.spread(due, rows, lambda _: _contest):
            if isinstance(trials, Lost):
                yield lineup, lost_trials(self.plan, lineup, rows, trials)
            else:
                yield lineup, map(private, trials)

    def _standings(self, entrant: Entrant) -> list[Standing]:
        return [each.backends[Posting.of(entrant)] for each in self.hosts.profiles.values()]

    def _as_on_hosts(self, lineup: Lineup) -> Iterator[Entrant]:
        """Of a backend that it cannot import, the client has only guessed the tasks."""
        for entrant in lineup.entrants:
            working = [each.tasks for each in self._standings(entrant) if each.tasks is not None]
            if not working:
                yield entrant
            elif all(lineup.case.task.name in tasks for tasks in working):
                yield replace(entrant, plugin=replace(entrant.plugin, failure=None))


def lost_trials(plan: Plan, lineup: Lineup, rows: Rows, lost: Lost) -> list[Trial]:
    """A ``crashed`` row for each cell: there is no telling which of them was to blame."""
    case = lineup.case
    outcome = Outcome(Status.CRASHED, f"the case was given up: {lost.message}")
    facts, problem = plan.problems.facts[case.name], Problem({})
    trials = [
        rows.trial(case, facts, problem, entrant, threads, number=0, seed=0, outcome=outcome)
        for threads in case.threads
        for entrant in lineup.entrants
    ]
    return [replace(trial, seed=None, **_NO_HOST) for trial in trials]


def private(trial: Trial) -> Trial:
    """The host has hidden its own names in the message, but does not know the client's."""
    return replace(trial, message=scrub_message(trial.message)) if trial.message else trial


def _contest(plan: Plan, lineup: Lineup, rows: Rows) -> Iterator[Trial]:
    return Contests(plan.catalog.supervisor, plan.problems, rows).run(lineup)

"""``bakeoff compare`` on a cluster: both sides of a case take their turns on one host."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from time import monotonic

from bakeoff.analysis.cells import grouped
from bakeoff.analysis.comparison import Rules, compare_pairs, is_settled
from bakeoff.analysis.pairs import Pair
from bakeoff.cluster.hosts import Lost
from bakeoff.cluster.orders import Work
from bakeoff.cluster.run import ClusterVenue, lost_trials, private
from bakeoff.gate.matches import Match, matches_of
from bakeoff.gate.rounds import Budget, Rounds
from bakeoff.measure.rows import Rows
from bakeoff.plan.plan import Lineup, Plan


def finished_pairs(matches: Sequence[Match], stored: Sequence[Pair], rules: Rules) -> list[Pair]:
    """The stored pairs of the cases that need no more: new ones might be from another host."""
    by_cell = grouped(stored, lambda pair: pair.cell)

    def is_done(match: Match) -> bool:
        if not (pairs := by_cell.get(match.cell)):
            return False
        cell = compare_pairs(pairs, rules)
        owes = cell.head is not None and cell.head.ok and len(pairs) < match.case.trials
        return not owes and is_settled(cell, rules)

    unfinished = {match.case.name for match in matches if not is_done(match)}
    return [pair for pair in stored if pair.cell[0] not in unfinished]


def measure_pairs(
    venue: ClusterVenue, base: str, rows: Rows, rules: Rules, budget: Budget, kept: Sequence[Pair]
) -> Iterator[Pair]:
    """The pairs of the cases that ``kept`` lacks. ``base`` is the ``text`` of its Where."""
    done = {pair.cell[0] for pair in kept}
    due = [lineup for lineup in venue.plan.lineups if lineup.case.name not in done]
    unsent = {lineup.case.name for lineup in due}
    deadline = monotonic() + budget.seconds

    def work_for(lineup: Lineup) -> Work:
        """With an even share of the time that is left, so that what a case saves is passed on."""
        share = min(1.0, len(venue.hosts.profiles) / max(1, len(unsent)))
        unsent.discard(lineup.case.name)
        seconds = share * (deadline - monotonic())
        return partial(_rounds, base, rules, replace(budget, seconds=seconds))

    for lineup, pairs in venue.hosts.spread(due, rows, work_for):
        if isinstance(pairs, Lost):
            yield from _lost_pairs(venue.plan, lineup, base, rows, pairs)
        else:
            for pair in pairs:
                before, after = (side and private(side) for side in (pair.base, pair.head))
                yield replace(pair, base=before, head=after)


def _rounds(
    base: str, rules: Rules, budget: Budget, plan: Plan, lineup: Lineup, rows: Rows
) -> Iterator[Pair]:
    rounds = Rounds(plan.catalog.supervisor, plan.problems, rows, rules, budget)
    return rounds.run(matches_of([lineup], base))


def _lost_pairs(plan: Plan, lineup: Lineup, base: str, rows: Rows, lost: Lost) -> Iterator[Pair]:
    trials = {(t.backend, t.threads): t for t in lost_trials(plan, lineup, rows, lost)}
    for match in matches_of([lineup], base):
        before, after = (
            trials[side.label, match.threads] if side else None for side in (match.base, match.head)
        )
        yield Pair(match.backend, before, after)

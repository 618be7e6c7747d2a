"""Which backend to use for a task, and at what size, from the verdicts on all its cases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bakeoff.analysis.cells import CellSummary, grouped
from bakeoff.analysis.ranking import Contest, RunSummary
from bakeoff.store.trial import FAILURES

# A lead that changes hands more often than this does not follow the size.
_MOST_SIZE_RANGES = 3
_NOTICEABLE_SECONDS = 0.5


@dataclass(frozen=True)
class Pick:
    """Contests, and the backends that won or tied in every one of them."""

    backends: tuple[str, ...]
    contests: tuple[Contest, ...]

    @property
    def rows(self) -> tuple[int, int] | None:
        sizes = [contest.rows for contest in self.contests if contest.rows is not None]
        return (min(sizes), max(sizes)) if len(sizes) == len(self.contests) else None

    @property
    def slow_starts(self) -> tuple[CellSummary, ...]:
        """Its cells whose first call took noticeably longer than the runner-up's."""
        return tuple(
            cell
            for contest in self.contests
            for rival in contest.cells
            if rival.backend == contest.verdict.runner_up and rival.first_seconds
            for cell in contest.cells
            if cell.backend in self.backends
            and (cell.first_seconds or 0) > rival.first_seconds + _NOTICEABLE_SECONDS
        )

    @property
    def outright(self) -> tuple[Contest, ...]:
        """Those in which no other backend was too close to call."""
        return tuple(c for c in self.contests if len(c.verdict.leaders) == len(self.backends))


@dataclass(frozen=True)
class Advice:
    """The picks for one task, at one thread count, on one machine.

    With ``by_size``, the picks cover separate ranges of rows, smallest first.
    """

    task: str
    threads: int
    machine: str | None
    contests: tuple[Contest, ...]
    picks: tuple[Pick, ...]
    by_size: bool

    @property
    def undecided(self) -> tuple[Contest, ...]:
        return tuple(contest for contest in self.contests if not contest.verdict.leaders)

    @property
    def setbacks(self) -> tuple[CellSummary, ...]:
        """Where a backend that is picked failed, knowingly or not, or missed a check."""
        picked = {name for pick in self.picks for name in pick.backends}
        cells = (cell for contest in self.contests for cell in contest.cells)
        return tuple(c for c in cells if c.backend in picked and (c.status in FAILURES or c.misses))


def advise(summary: RunSummary) -> list[Advice]:
    found = []
    groups = grouped(summary.contests, lambda c: (c.task, c.threads, c.machine))
    for (task, threads, machine), contests in groups.items():
        decided = [contest for contest in contests if contest.verdict.leaders]
        ranges = _by_size(decided)
        picks = ranges or _by_wins(decided)
        found.append(Advice(task, threads, machine, tuple(contests), picks, len(ranges) > 1))
    return found


def _pick(contests: Sequence[Contest]) -> Pick:
    always = (
        name
        for name in contests[-1].verdict.leaders
        if all(name in contest.verdict.leaders for contest in contests)
    )
    return Pick(tuple(always), tuple(contests))


def _by_size(contests: Sequence[Contest]) -> tuple[Pick, ...]:
    """Ranges of rows with a leader each, if size alone explains who leads."""
    if any(contest.rows is None for contest in contests):
        return ()
    sizes = grouped(contests, lambda contest: contest.rows or 0)
    picks: list[Pick] = []
    for rows in sorted(sizes, reverse=True):
        if picks and (wider := _pick([*sizes[rows], *picks[0].contests])).backends:
            picks[0] = wider
        else:
            picks.insert(0, _pick(sizes[rows]))
    names = [name for pick in picks for name in pick.backends]
    orderly = all(pick.backends for pick in picks) and len(set(names)) == len(names)
    return tuple(picks) if orderly and len(picks) <= _MOST_SIZE_RANGES else ()


def _by_wins(contests: Sequence[Contest]) -> tuple[Pick, ...]:
    """The backend that leads most cases, then the one that leads most of the rest, and so on."""
    picks = []
    while contests:
        leads = Counter(name for contest in contests for name in contest.verdict.leaders)
        best = leads.most_common(1)[0][0]
        picks.append(_pick([contest for contest in contests if best in contest.verdict.leaders]))
        contests = [contest for contest in contests if best not in contest.verdict.leaders]
    return tuple(picks)

"""Intervals for head's time over base's, wide enough to fail a build on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median, variance

from bakeoff.store.trial import Trial

# The chance that any cell's lower bound is too high at any look; the same for the upper bounds.
RISK = 0.01
FIRST_LOOK = 3

# How far identical code may move between two runs that did not take turns. Wall time alone
# doubles when another program shares the core.
OWN_TIME_DRIFT = 1.4
WALL_TIME_DRIFT = 2.0


@dataclass(frozen=True)
class Change:
    """Head's time over base's. Too few samples give an interval from 0 to infinity."""

    ratio: float
    low: float = 0.0
    high: float = math.inf


def ratio_of_turns(laps: Sequence[float], head_first: bool) -> float:
    """Head's time over base's in one pair of processes, from their alternating laps.

    Each lap is held against both of its neighbours, which cancels a drift in the machine's speed.
    """
    steps = [math.log(later / earlier) for earlier, later in pairwise(laps)]
    second_over_first = median(step * (-1) ** place for place, step in enumerate(steps))
    return math.exp(-second_over_first if head_first else second_over_first)


def paired_change(ratios: Sequence[float], cells: int) -> Change:
    """Student's interval, with one ratio for each pair of processes as the sample.

    The risk is split evenly among ``cells``, and then among all sample sizes in shares that sum to
    one. So it holds wherever sampling stops, and for whatever reason.
    """
    logs, count = [math.log(ratio) for ratio in ratios], len(ratios)
    if count < FIRST_LOOK:
        return Change(math.exp(fmean(logs)))
    share = (FIRST_LOOK + 2) / ((count + 2) * (count + 3))
    error = math.sqrt(variance(logs) / count)
    return _around(fmean(logs), _student(count - 1, RISK * share / cells) * error)


def unpaired_change(base: Sequence[Trial], head: Sequence[Trial], cells: int) -> Change | None:
    """Welch's interval over the trials of two runs, widened by the drift that they cannot show."""
    timed = [[trial for trial in side if trial.seconds] for side in (base, head)]
    if not all(timed):
        return None
    own = all(trial.extra.get("own_seconds") for side in timed for trial in side)
    before, after = (
        [math.log(trial.extra["own_seconds"] if own else trial.seconds or 0) for trial in side]
        for side in timed
    )
    reach = math.log(OWN_TIME_DRIFT if own else WALL_TIME_DRIFT)
    if min(len(before), len(after)) == 1:
        reach += math.log(OWN_TIME_DRIFT)  # One trial has no spread to go by.
    elif total := sum(variance(side) / len(side) for side in (before, after)):
        parts = [(variance(side) / len(side)) ** 2 / (len(side) - 1) for side in (before, after)]
        reach += _student(total**2 / sum(parts), RISK / cells) * math.sqrt(total)
    return _around(fmean(after) - fmean(before), reach)


def _student(degrees: float, tail: float) -> float:
    from scipy.special import stdtrit  # scipy.stats takes five times as long to import.

    return -float(stdtrit(degrees, tail))


def _around(centre: float, reach: float) -> Change:
    if reach > math.log(1e6):
        return Change(math.exp(centre))
    return Change(math.exp(centre), math.exp(centre - reach), math.exp(centre + reach))

"""Intervals for head's time over base's, wide enough to fail a build on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, variance

from bakeoff.store.trial import Trial

# The chance that any cell's bound is wrong at any look. A lower bound that is too high could fail
# a sound build, whichever cell it is. An upper one that is too low matters only in a slowed cell.
LOW_RISK = 0.01
HIGH_RISK = 0.1
FIRST_LOOK = 3
# Looks at a growing sample overlap: all those up to _MANY_PAIRS err less often than this many
# separate ones would. Later looks get ever smaller shares. The tests check both by simulation.
_LOOKS = 20
_MANY_PAIRS = 50
# The share set aside at each end: now and then a process is a third slower for all its life.
_TRIM = 0.15

# How far identical code may move between two runs that did not take turns. Wall time alone
# doubles when another program shares the core.
OWN_TIME_DRIFT = 1.6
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
    gaps = sorted(step * (-1) ** place for place, step in enumerate(steps))
    cut = (len(gaps) + 1) // 4
    second_over_first = fmean(gaps[cut : len(gaps) - cut])
    return math.exp(-second_over_first if head_first else second_over_first)


def paired_change(ratios: Sequence[float], cells: int) -> Change:
    """A trimmed mean with Tukey and McLaughlin's interval. Each pair of processes is one sample.

    The risks are split among ``cells`` and among looks, so it holds wherever sampling stops.
    """
    logs, count = sorted(map(math.log, ratios)), len(ratios)
    cut = int(_TRIM * count)
    kept = logs[cut : count - cut]
    if count < FIRST_LOOK:
        return Change(math.exp(fmean(kept)))
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    mean, degrees = fmean(winsorised), len(kept) - 1
    error = math.sqrt(sum((each - mean) ** 2 for each in winsorised) / (len(kept) * degrees))
    looks = _LOOKS * max(1.0, count / _MANY_PAIRS) ** 2
    below, above = (_student(degrees, risk / cells / looks) for risk in (LOW_RISK, HIGH_RISK))
    return _around(fmean(kept), below * error, above * error)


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
        reach += _student(total**2 / sum(parts), LOW_RISK / cells) * math.sqrt(total)
    return _around(fmean(after) - fmean(before), reach, reach)


def _student(degrees: float, tail: float) -> float:
    from scipy.special import stdtrit  # scipy.stats takes five times as long to import.

    return -float(stdtrit(degrees, tail))


def _around(centre: float, below: float, above: float) -> Change:
    if below > math.log(1e6):
        return Change(math.exp(centre))
    return Change(math.exp(centre), math.exp(centre - below), math.exp(centre + above))

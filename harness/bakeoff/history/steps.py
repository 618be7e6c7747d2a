"""Where a noisy series steps from one level to another.

PELT proposes the places. Each must then pass a test between the two stretches beside it, corrected
for the number of places that could have been proposed; the weakest is dropped until all pass.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

# Fewer runs than this at a new level may be bad luck on a busy machine.
SHORTEST = 3
# Below the promised 1 in 100, since timings are not normal and there are two tests.
_ALPHA = 0.002


def find_steps(values: Values, matters: Callable[[float], float]) -> list[int]:
    """The index of the first value at each new level, for finite ``values``.

    ``matters(level)`` is the least distance from that level that is worth reporting.
    """
    if len(values) < 2 * SHORTEST:
        return []
    smooth = _without_spikes(values)
    least = min(matters(smooth.min()), matters(smooth.max()))
    if np.ptp(smooth) <= least:
        return []
    # A deterministic figure has no noise, and would make any difference infinitely sure.
    quietest = max(least / 20, np.ptp(smooth) * 1e-6)
    noise = max(quietest, 1.05 * float(np.median(np.abs(np.diff(values)))))
    places = _proposed(smooth / noise)

    def doubt(at: int) -> float:
        start, place, end = [0, *places, len(values)][at : at + 3]
        before, after = values[start:place], values[place:end]
        level = float(np.median(before))
        if abs(np.median(after) - level) <= matters(level):
            return np.inf
        return _p_value(before, after, quietest) * (len(values) - 2 * SHORTEST + 1)

    doubts = [doubt(at) for at in range(len(places))]
    while doubts and max(doubts) > _ALPHA:
        at = int(np.argmax(doubts))
        del places[at], doubts[at]
        for beside in {at - 1, at} & set(range(len(places))):
            doubts[beside] = doubt(beside)
    return places


def _without_spikes(values: Values) -> Values:
    """A median of three, which removes a lone outlier and leaves a step where it is."""
    middles = np.median([values[:-2], values[1:-1], values[2:]], axis=0)
    return np.pad(middles, 1, mode="edge")


def _proposed(signal: Values) -> list[int]:
    from ruptures import KernelCPD

    search = KernelCPD(kernel="linear", min_size=SHORTEST).fit(signal - signal.mean())
    return [int(place) for place in search.predict(pen=3 * np.log(len(signal)))[:-1]]


def _p_value(before: Values, after: Values, quietest: float) -> float:
    """Ranks are proof against outliers but need many runs. A clean gap needs only a few."""
    from scipy import stats

    by_rank = float(stats.mannwhitneyu(before, after).pvalue)
    if before.max() >= after.min() and after.max() >= before.min():
        return by_rank
    sides = [(each.mean(), max(each.std(ddof=1), quietest), len(each)) for each in (before, after)]
    return min(by_rank, float(stats.ttest_ind_from_stats(*sides[0], *sides[1]).pvalue))

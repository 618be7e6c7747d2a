"""How many times faster one cell is than another, and how sure its trials make that."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist, fmean, median

# All trials of a cell come from one process, and two processes of the same code differ by a few
# percent (memory layout, the core they landed on). No number of trials averages that away.
PROCESS_NOISE = math.log(1.05)

# One or two trials say little about their own spread, so it is pooled with a typical one, which
# counts as two more trials. Alone it gives a single trial an interval of 30%.
_TYPICAL_SPREAD = 0.06
_TYPICAL_WEIGHT = 2

# The share of pairs set aside at each end, so that one disturbed trial decides nothing.
_TRIM = 0.2
_TRIAL_COUNTS = (2, 3, 5, 10, 15, 20, 30, 50, 100)


@dataclass(frozen=True)
class Ratio:
    """A ratio of two median times, with a 95% interval.

    ``trials_to_settle`` is set where the interval holds 1 and more trials would likely exclude it.
    """

    value: float
    low: float
    high: float
    trials_to_settle: int | None = None


def student_quantile(degrees: float) -> float:
    """Student's t at 97.5%, within 1% from two degrees of freedom.

    This is the Cornish-Fisher series: importing SciPy would cost more than a small run takes.
    """
    z = NormalDist().inv_cdf(0.975)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / degrees**power for power, term in enumerate(terms))


def time_ratio(over: Mapping[int, float], under: Mapping[int, float]) -> Ratio | None:
    """``over``'s time divided by ``under``'s. Each maps trial numbers to positive seconds.

    Trials with the same number took turns, so they are compared in pairs, which cancels drift in
    the machine's speed. None if there is no pair.
    """
    gaps = sorted(math.log(over[number] / under[number]) for number in over if number in under)
    if not gaps:
        return None
    cut = int(_TRIM * len(gaps))
    kept = gaps[cut : len(gaps) - cut]
    centre = fmean(kept)
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    mean = fmean(winsorised)
    variance = sum((gap - mean) ** 2 for gap in winsorised) / max(len(kept) - 1, 1)

    reach = _reach(variance, len(gaps))
    settles = None
    if reach >= abs(centre):
        enough = (n for n in _TRIAL_COUNTS if n > len(gaps) and _reach(variance, n) < abs(centre))
        settles = next(enough, None)
    value = median(over.values()) / median(under.values())
    low, high = math.exp(centre - reach), math.exp(centre + reach)
    return Ratio(value, min(low, value), max(high, value), settles)


def _reach(variance: float, pairs: int) -> float:
    """Half the interval's width, in log time: Tukey and McLaughlin's, for a trimmed mean."""
    kept = pairs - 2 * int(_TRIM * pairs)
    degrees = _TYPICAL_WEIGHT + kept - 1
    pooled = _TYPICAL_WEIGHT * _TYPICAL_SPREAD**2 / pairs + (kept - 1) * variance / kept
    return math.hypot(student_quantile(degrees) * math.sqrt(pooled / degrees), PROCESS_NOISE)

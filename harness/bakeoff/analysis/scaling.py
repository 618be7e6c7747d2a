"""How time and memory grow with the rows, over cases that differ in nothing else."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import linear_regression

from bakeoff.analysis.cells import CellSummary, grouped
from bakeoff.analysis.ranking import Contest, RunSummary, times_longer

_SIZE = re.compile(r"(?<=[:,/])(rows|sample)=[^,/]+")

# Fixed costs flatten a curve at its small end, so only the largest sizes are fitted.
_FITTED_SIZES = 3
# A smaller rise in resident memory says more about the allocator than about the backend.
_LEAST_FITTED_BYTES = 200_000


@dataclass(frozen=True)
class Growth:
    """A value grows like rows to the power of ``exponent``, from ``low`` to ``high`` rows."""

    exponent: float
    low: int
    high: int


@dataclass(frozen=True)
class Curve:
    """One backend's fairly timed cells, by rows, smallest first."""

    backend: str
    cells: Mapping[int, CellSummary]

    @property
    def seconds(self) -> dict[int, float]:
        return {rows: cell.seconds for rows, cell in self.cells.items() if cell.seconds}

    @property
    def peak_bytes(self) -> dict[int, float]:
        """Without the zeros, which have no place on a log axis."""
        return {rows: cell.peak_bytes for rows, cell in self.cells.items() if cell.peak_bytes}

    @property
    def time_growth(self) -> Growth | None:
        return fit(self.seconds)

    @property
    def memory_growth(self) -> Growth | None:
        return fit({rows: n for rows, n in self.peak_bytes.items() if n >= _LEAST_FITTED_BYTES})


@dataclass(frozen=True)
class Crossing:
    """``overtaker`` is clearly slower than ``overtaken`` at ``low`` rows, and faster at ``high``.

    Their curves meet at about ``rows`` and ``seconds``.
    """

    overtaker: str
    overtaken: str
    low: int
    high: int
    rows: float
    seconds: float


@dataclass(frozen=True)
class Series:
    """Contests on one machine, smallest first. ``name`` is their case's, with N for the size."""

    name: str
    contests: tuple[Contest, ...]
    curves: tuple[Curve, ...]
    crossings: tuple[Crossing, ...]


def find_series(summary: RunSummary) -> list[Series]:
    """Each case that some backend ran at two sizes or more."""
    sized = (c for c in summary.contests if c.rows and c.machine and _SIZE.search(c.case))
    families = grouped(sized, lambda c: (_family(c.case), c.threads, c.machine))
    found = []
    for (name, _, _), contests in families.items():
        contests.sort(key=lambda contest: contest.rows or 0)
        curves = _curves(contests)
        if any(len(curve.cells) > 1 for curve in curves):
            crossings = (c for pair in combinations(curves, 2) for c in _crossings(*pair))
            ordered = tuple(sorted(crossings, key=lambda crossing: crossing.rows))
            found.append(Series(name, tuple(contests), curves, ordered))
    return found


def fit(values: Mapping[int, float]) -> Growth | None:
    """The least-squares line, on log axes, through positive values at the largest sizes."""
    sizes = sorted(values)[-_FITTED_SIZES:]
    if len(sizes) < 2:
        return None
    line = linear_regression([math.log(n) for n in sizes], [math.log(values[n]) for n in sizes])
    return Growth(line.slope, sizes[0], sizes[-1])


def _family(case: str) -> str:
    """Only the last size is the one that counts: a sample is drawn from the data's rows."""
    last = list(_SIZE.finditer(case))[-1]
    return f"{case[: last.start()]}{last[1]}=N{case[last.end() :]}"


def _curves(contests: Sequence[Contest]) -> tuple[Curve, ...]:
    timed = ((c.rows or 0, cell) for c in contests for cell in c.cells if cell.fairly_timed)
    by_backend = grouped(timed, lambda pair: pair[1].backend)
    return tuple(Curve(name, dict(by_backend[name])) for name in sorted(by_backend))


def _crossings(one: Curve, other: Curve) -> Iterator[Crossing]:
    """Sizes at which the two are too close to call decide nothing, so noise makes no crossing."""
    ratios = {
        rows: ratio
        for rows, cell in one.cells.items()
        if rows in other.cells and (ratio := times_longer(cell, other.cells[rows]))
    }
    gaps = {rows: math.log(ratio.value) for rows, ratio in ratios.items()}
    clear = [rows for rows, ratio in ratios.items() if not ratio.low <= 1 <= ratio.high]
    for low, high in pairwise(clear):
        if gaps[low] * gaps[high] > 0:
            continue
        between = pairwise(rows for rows in gaps if low <= rows <= high)
        before, after = next((a, b) for a, b in between if gaps[a] * gaps[b] <= 0)
        share = gaps[before] / (gaps[before] - gaps[after])
        winner, loser = (one, other) if gaps[high] < 0 else (other, one)
        rows = before * (after / before) ** share
        seconds = one.seconds[before] * (one.seconds[after] / one.seconds[before]) ** share
        yield Crossing(winner.backend, loser.backend, low, high, rows, seconds)

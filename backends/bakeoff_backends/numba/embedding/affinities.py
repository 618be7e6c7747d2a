"""The joint probabilities P, from each point's neighbours."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from bakeoff_backends.numba.elementary import LIFT, lifted_exp
from bakeoff_backends.numba.embedding.neighbours import nearest_neighbours
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import kernel
from bakeoff_backends.numba.team import Team
from bakeoff_backends.numba.vectors import LANES, load, raw, splat, store, total

_TOLERANCE = 1e-6  # Of a row's entropy, in nats.


@dataclass(frozen=True)
class Affinities:
    """Symmetric P in compressed rows, which are padded with zeros to whole vectors.

    Point i is row ``order[i]`` of X. Its entries are ``starts[i]:starts[i + 1]`` of ``columns``
    and ``values``. The values sum to 1.
    """

    order: Array
    starts: Array
    columns: Array
    values: Array


def affinities(X: Array, perplexity: float, team: Team) -> Affinities:
    """P over each row's ``3 * perplexity + 1`` nearest neighbours, as scikit-learn defines it."""
    rows = len(X)
    count = min(rows - 1, int(3 * perplexity) + 1)
    found = nearest_neighbours(X, count, team)

    def calibrate(span: tuple[int, int]) -> None:
        scratch = np.zeros((2, _padded(count)))
        _calibrate(*span, found.distance, math.log(perplexity), *scratch)

    team.map(calibrate, team.spans(rows))
    conditional = found.distance.astype(np.float32, copy=False)

    incoming = np.zeros(rows, np.int64)
    _count(found.index, incoming)
    starts = np.concatenate([[0], np.cumsum(_padded(count + incoming))])
    columns, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32)
    ends, place = starts[:-1] + count, np.full(rows, -1)
    _symmetrise(found.index, conditional, starts, ends, place, columns, values)
    return Affinities(found.order, starts, columns[: starts[-1]], values[: starts[-1]])


def _padded(count: int | Array) -> Array:
    return np.asarray((count + LANES - 1) // LANES * LANES)


@kernel
def _calibrate(
    first: int, last: int, distance: Array, target: float, gaps: Array, weights: Array
) -> None:
    """Overwrite rows of squared distances with Gaussian probabilities of entropy ``target``."""
    count = distance.shape[1]
    for row in range(first, last):
        nearest, farthest = distance[row, 0], distance[row, count - 1]
        for i in range(count):
            nearest = min(nearest, distance[row, i])
        width = np.float64(farthest) - nearest
        for i in range(len(gaps)):
            gap = np.float64(distance[row, i]) - nearest if i < count else np.inf
            gaps[i] = min(gap / width if gap else 0.0, 1e100)

        # Newton's method on log(precision), which bisects when a step leaves the bracket.
        # Ties can put the target out of reach: the bracket's ends then give the nearest answer.
        low, high, guess, mass = -30.0, 170.0, 1.5, 1.0
        for _ in range(60):
            precision = math.exp(guess)
            zeroth = linear = square = splat(0.0, LANES)
            for at in range(0, len(gaps), LANES):
                x = load(gaps, at, LANES) * -precision
                weight = lifted_exp(x) * (1 / LIFT)
                store(weights, at, weight)
                zeroth += weight
                linear += weight * x
                square += weight * x * x
            mass = total(zeroth)
            mean = total(linear) / mass
            excess = math.log(mass) - mean - target
            if abs(excess) < _TOLERANCE or high - low < 1e-3 * _TOLERANCE:
                break
            low, high = (guess, high) if excess > 0 else (low, guess)
            step = excess / max(total(square) / mass - mean * mean, 1e-300)
            guess += min(max(step, -8.0), 8.0)
            if not low < guess < high:
                guess = (low + high) / 2
        for i in range(count):
            # Anything smaller moves no point, and would make slow subnormal numbers later.
            distance[row, i] = weights[i] / mass if weights[i] > 1e-15 else 0


@kernel
def _count(index: Array, incoming: Array) -> None:
    for at in range(index.size):
        incoming[raw(index)[at]] += 1


@kernel
def _symmetrise(
    index: Array,
    conditional: Array,
    starts: Array,
    ends: Array,
    place: Array,
    columns: Array,
    values: Array,
) -> None:
    """List each row's edges out and in, then merge those that meet and close up the rows."""
    rows, count = index.shape
    for row in range(rows):
        for i in range(count):
            other, value = index[row, i], conditional[row, i] / np.float32(2 * rows)
            raw(columns)[starts[row] + i], raw(values)[starts[row] + i] = other, value
            raw(columns)[ends[other]], raw(values)[ends[other]] = row, value
            ends[other] += 1
    end = 0
    for row in range(rows):
        listed, start = starts[row], end
        starts[row] = start
        for at in range(listed, ends[row]):
            other, value = raw(columns)[at], raw(values)[at]
            if place[other] >= start:
                raw(values)[place[other]] += value
            elif value:
                place[other], raw(columns)[end], raw(values)[end] = end, other, value
                end += 1
        while end % LANES:
            columns[end], values[end] = row, 0
            end += 1
    starts[rows] = end

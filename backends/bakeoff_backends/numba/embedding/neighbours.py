"""Exact nearest neighbours.

The points are turned to their principal axes and packed into the leaves of a k-d tree. A query
skips a leaf whose box is too far away, and leaves it as soon as the leading axes alone rule it out.
Distances are sums of squared differences, which do not cancel as dot products would.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from bakeoff_backends.numba.embedding.kdtree import arrange, select
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.team import Team
from bakeoff_backends.numba.vectors import bitmask, load, lowest_bit, maximum, raw, splat, store

_LEAF = 64
_BOX_AXES = 12
_AXES_PER_LOOK = 8
_SAMPLE = 2048  # Rows that the centre and the principal axes are estimated from.
_BLOCK = 1 << 17  # Values converted at a time, so that no float64 copy of X is made.
_TOP_EXPONENT = 44  # Scaling to about 2^44 leaves float32's squares room above and far below.


@dataclass(frozen=True)
class Neighbours:
    """Point i is row ``order[i]`` of X. Its neighbours are the points ``index[i]``, in no order.

    ``distance`` holds their squared distances, in units of no meaning.
    """

    order: Array
    index: Array
    distance: Array


def nearest_neighbours(X: Array, count: int, team: Team) -> Neighbours:
    """The ``count`` nearest other rows of each row of a finite ``X``."""
    exponent = _TOP_EXPONENT - int(np.frexp(max(X.max(), -X.min()))[1])
    found = _search(X, exponent, np.float32, count, team)
    if _resolved(X, exponent, found):
        return found
    del found
    return _search(X, exponent, np.float64, count, team)


def _scaled(rows: Array, exponent: int) -> Array:
    scaled: Array = rows.astype(np.float64)
    for half in exponent // 2, exponent - exponent // 2:  # 2^exponent itself may overflow.
        scaled *= 2.0**half
    return scaled


def _blocks(X: Array) -> list[slice]:
    rows = max(_LEAF, _BLOCK // X.shape[1])
    return [slice(start, start + rows) for start in range(0, len(X), rows)]


def _resolved(X: Array, exponent: int, found: Neighbours) -> bool:
    """Whether float32 was enough. It is not for tight clusters that lie very far apart."""
    for block in _blocks(X):
        rows, last = found.order[block], found.order[found.index[block, -1]]
        gaps = _scaled(X[rows], exponent) - _scaled(X[last], exponent)
        true = np.einsum("ij,ij->i", gaps, gaps)
        if (abs(found.distance[block, -1] - true) > 1e-3 * true).any():
            return False
    return True


@cache
def _libraries() -> Any:
    return ThreadpoolController()


def _principal_coordinates(X: Array, exponent: int, dtype: type, team: Team) -> Array:
    sample = _scaled(X[:: 1 + len(X) // _SAMPLE], exponent)
    centre = np.median(sample[:: 1 + len(sample) // 64], axis=0)
    points: Array = np.empty(X.shape, dtype)
    # Turning costs rows × features², and rounds: the float64 search is there to lose nothing.
    turn = dtype is np.float32 and 8 * X.shape[1] <= len(X)

    def fill(block: slice) -> None:
        centred = _scaled(X[block], exponent) - centre
        points[block] = centred @ axes if turn else centred

    with _libraries().limit(limits=1, user_api="blas"):
        if turn:
            sample -= sample.mean(axis=0)
            axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1].copy()
        team.map(fill, _blocks(X))
    return points


def _search(X: Array, exponent: int, dtype: type, count: int, team: Team) -> Neighbours:
    rows, features = X.shape
    points = _principal_coordinates(X, exponent, dtype, team)
    order = np.arange(rows, dtype=np.uint32)
    arrange(np.ascontiguousarray(points[:, :_BOX_AXES]), order, np.empty(rows, dtype), _LEAF)

    # Empty places hold NaN, which is never nearer than anything.
    leaves: Array = np.full((-(-rows // _LEAF), features, _LEAF), np.nan, dtype)
    for leaf, start in zip(leaves, range(0, rows, _LEAF), strict=True):
        members = order[start : start + _LEAF]
        leaf[:, : len(members)] = points[members].T
    del points
    low, high = (side.reduce(leaves[:, :_BOX_AXES], axis=2) for side in (np.fmin, np.fmax))
    found = Neighbours(order, np.empty((rows, count), np.uint32), np.empty((rows, count), dtype))

    def search(span: tuple[int, int]) -> None:
        shape = _LEAF, count + max(count // 2, 16)
        lists: tuple[Array, Array] = np.empty(shape, dtype), np.empty(shape, np.uint32)
        state: tuple[Array, Array, Array]
        state = np.empty(_LEAF, np.int64), np.empty(_LEAF, dtype), np.empty(_LEAF, dtype)
        _search_leaves(*span, leaves, low, high, *lists, *state, found.index, found.distance)

    team.map(search, [(i, min(i + 8, len(leaves))) for i in range(0, len(leaves), 8)])
    return found


@inline
def _within_reach(
    leaves: Array, home: int, low: Array, high: Array, leaf: int, reach: Array
) -> Any:
    """A bit for each query in ``home`` that could have a neighbour in the box of ``leaf``."""
    distance = splat(reach.dtype.type(0), _LEAF)
    for axis in range(low.shape[1]):
        x = load(leaves, (home * leaves.shape[1] + axis) * _LEAF, _LEAF)
        gap = maximum(maximum(low[leaf, axis] - x, x - high[leaf, axis]), 0)
        distance += gap * gap
    return bitmask(distance < load(reach, 0, _LEAF))


@inline
def _distances(leaves: Array, home: int, queries: Any, leaf: int, reach: Any) -> Any:
    """Squared distances from four queries to a leaf; partial sums, once all are out of reach."""
    features = leaves.shape[1]
    a = b = c = d = splat(leaves.dtype.type(0), _LEAF)
    for start in range(0, features, _AXES_PER_LOOK):
        for axis in range(start, min(start + _AXES_PER_LOOK, features)):
            x, at = load(leaves, (leaf * features + axis) * _LEAF, _LEAF), home * features + axis
            gap = x - raw(leaves)[at * _LEAF + queries[0]]
            a += gap * gap
            gap = x - raw(leaves)[at * _LEAF + queries[1]]
            b += gap * gap
            gap = x - raw(leaves)[at * _LEAF + queries[2]]
            c += gap * gap
            gap = x - raw(leaves)[at * _LEAF + queries[3]]
            d += gap * gap
        spare = maximum(
            maximum(reach[queries[0]] - a, reach[queries[1]] - b),
            maximum(reach[queries[2]] - c, reach[queries[3]] - d),
        )
        if not bitmask(spare > 0):
            break
    return a, b, c, d


@inline
def _pop(bits: int, otherwise: int) -> tuple[int, int]:
    return (lowest_bit(bits) if bits else otherwise), bits & (bits - 1)


@kernel
def _search_leaves(
    first: int,
    last: int,
    leaves: Array,
    low: Array,
    high: Array,
    keys: Array,
    items: Array,
    filled: Array,
    reach: Array,
    latest: Array,
    index: Array,
    distance: Array,
) -> None:
    """Find the neighbours of the points in leaves ``first`` to ``last``.

    Each query lists candidates in its row of ``keys`` and ``items``. A full list is cut down to the
    nearest, and the farthest of those becomes the query's ``reach``.
    """
    rows, count = index.shape
    room = keys.shape[1]
    for home in range(first, last):
        members = min(_LEAF, rows - home * _LEAF)
        for query in range(_LEAF):
            filled[query], reach[query] = 0, np.inf if query < members else 0
        for step in range(2 * len(leaves)):
            leaf = home ^ step  # Visits the nearest relatives in the tree first.
            if leaf >= len(leaves):
                continue
            waiting = _within_reach(leaves, home, low, high, leaf, reach)
            while waiting:
                a, waiting = _pop(waiting, 0)
                b, waiting = _pop(waiting, a)
                c, waiting = _pop(waiting, a)
                d, waiting = _pop(waiting, a)
                queries = a, b, c, d
                sums = _distances(leaves, home, queries, leaf, raw(reach))
                for i in range(4):
                    query = queries[i]
                    if i and query == a:
                        break
                    store(latest, 0, sums[i])
                    nearer = bitmask(sums[i] < raw(reach)[query])
                    if leaf == home:
                        nearer &= ~(1 << query)
                    start = query * room
                    end = start + raw(filled)[query]
                    while nearer:
                        lane, nearer = _pop(nearer, 0)
                        raw(keys)[end], raw(items)[end] = raw(latest)[lane], leaf * _LEAF + lane
                        end += 1
                        if end == start + room:
                            select(raw(keys), raw(items), start, end, start + count - 1)
                            end = start + count
                            reach[query] = raw(keys)[end - 1]
                    raw(filled)[query] = end - start
        for query in range(members):
            start = query * room
            select(raw(keys), raw(items), start, start + filled[query], start + count - 1)
            for i in range(count):
                index[home * _LEAF + query, i] = items[query, i]
                distance[home * _LEAF + query, i] = keys[query, i]

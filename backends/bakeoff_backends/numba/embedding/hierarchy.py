"""A k-d tree over the embedding, with the centre, radius and second moments of every node.

Nodes are numbered as in a heap: the root is 1, and node n has the children 2n and 2n + 1.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from bakeoff_backends.numba.embedding.kdtree import arrange
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline, subroutine
from bakeoff_backends.numba.vectors import (
    LANES,
    lane_numbers,
    largest,
    load,
    maximum,
    raw,
    splat,
    total,
    where,
)

LEAF = LANES
GROUP = 2 * LEAF
_REORDER_EVERY = 12  # A stale order makes nodes wider and so the walk longer, but no less exact.

# A node's fields: its centre, squared radius, number of points, and sums of products of offsets.
X, Y, Z, RADIUS2, MASS, XX, YY, XY, ZZ, XZ, YZ = range(11)
FIELDS = 12


class Hierarchy(NamedTuple):
    """``points`` (3, groups × GROUP) holds the points in ``order``. The last two are scratch."""

    groups: int
    order: Array
    points: Array
    nodes: Array
    unsorted: Array
    keys: Array


def empty_hierarchy(rows: int, dimensions: int) -> Hierarchy:
    groups = -(-rows // GROUP)
    return Hierarchy(
        groups,
        np.arange(rows, dtype=np.uint32),
        np.zeros((3, groups * GROUP), np.float32),
        np.zeros((4 << (groups - 1).bit_length(), FIELDS), np.float32),
        np.empty((rows, dimensions), np.float32),
        np.empty(rows, np.float32),
    )


@subroutine
def refit(tree: Hierarchy, planes: tuple[Array, ...], iteration: int) -> None:
    """Bring ``tree`` up to date with the points in ``planes``."""
    if iteration % _REORDER_EVERY == 0:
        for axis in range(tree.unsorted.shape[1]):
            plane = planes[axis >> 1]
            for row in range(len(plane)):
                tree.unsorted[row, axis] = plane[row, axis & 1]
        arrange(tree.unsorted, tree.order, tree.keys, int(LEAF))
    _summarise(planes, tree.order, tree.points, tree.nodes)


@inline
def mean_and_deviation(tree: Hierarchy, axis: int) -> tuple[float, float]:
    """Of all the points, along one axis."""
    nodes = tree.nodes
    return nodes[1, X + axis], np.sqrt(nodes[1, (XX, YY, ZZ)[axis]] / nodes[1, MASS])


@inline
def _offsets(points: Array, at: int, left: int, x: Any, y: Any, z: Any) -> Any:
    """A leaf's offsets from (x, y, z), with zeros past the ``left`` points that remain."""
    real, stride = lane_numbers(LEAF) < left, points.shape[1]
    return (
        where(real, load(points, at, LEAF) - x, 0),
        where(real, load(points, stride + at, LEAF) - y, 0),
        where(real, load(points, 2 * stride + at, LEAF) - z, 0),
    )


@inline
def _summarise(planes: tuple[Array, ...], order: Array, points: Array, nodes: Array) -> None:
    """Copy the points in the tree's order, and work out the fields of every node."""
    solid, rows, stride = len(planes) > 1, len(order), points.shape[1]
    for i in range(stride):
        at = 2 * raw(order)[min(i, rows - 1)]
        raw(points)[i], raw(points)[stride + i] = raw(planes[0])[at], raw(planes[0])[at + 1]
        if solid:
            raw(points)[2 * stride + i] = raw(planes[-1])[at]

    zero, field = np.float32(0), raw(nodes)
    level, size = len(nodes) // 2, LEAF
    while level:
        for start in range(0, rows, size):
            stop, node = min(start + size, rows), (level + start // size) * FIELDS
            mass = np.float32(stop - start)
            if size == LEAF:
                dx, dy, dz = _offsets(points, start, stop - start, zero, zero, zero)
                x, y, z = total(dx) / mass, total(dy) / mass, total(dz) / mass if solid else zero
            else:
                a, b = 2 * node, 2 * node + FIELDS
                share = field[b + MASS] / mass
                x = field[a + X] + (field[b + X] - field[a + X]) * share
                y = field[a + Y] + (field[b + Y] - field[a + Y]) * share
                z = field[a + Z] + (field[b + Z] - field[a + Z]) * share
            radius2 = xx = yy = xy = zz = xz = yz = splat(zero, LEAF)
            for at in range(start, stop, LEAF):
                dx, dy, dz = _offsets(points, at, stop - at, x, y, z)
                xx, yy, xy = xx + dx * dx, yy + dy * dy, xy + dx * dy
                zz, xz, yz = zz + dz * dz, xz + dx * dz, yz + dy * dz
                flat = dx * dx + dy * dy
                radius2 = maximum(radius2, flat + dz * dz if solid else flat)
            field[node + X], field[node + Y], field[node + Z] = x, y, z
            field[node + RADIUS2], field[node + MASS] = largest(radius2), mass
            field[node + XX], field[node + YY] = total(xx), total(yy)
            field[node + XY] = total(xy)
            if solid:
                field[node + ZZ], field[node + XZ] = total(zz), total(xz)
                field[node + YZ] = total(yz)
        level, size = level // 2, size * 2

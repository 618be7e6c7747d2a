"""The repulsive half of the gradient: the sum over j of w_ij² (y_i - y_j), with w = 1 / (1 + d²).

This is Barnes-Hut on a k-d tree, with two changes. A far node acts through its second moments as
well as its centre, so it can be accepted sooner. And a whole group of points walks the tree once,
then meets each node as one vector.

Nodes are numbered as in a heap: the root is 1, and node n has the children 2n and 2n + 1.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bakeoff_backends.numba.embedding.kdtree import arrange
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.vectors import (
    LANES,
    extract,
    lane_numbers,
    largest,
    load,
    maximum,
    raw,
    splat,
    total,
    where,
)

_LEAF = LANES
_GROUP = 2 * _LEAF
_THETA = 0.5  # A node is far if its radius is under this share of sqrt(1 + distance²).
_EXACT_ROWS = 512  # Up to here all pairs cost little more than the tree does.
_REORDER_EVERY = 12  # A stale order makes nodes wider and so the walk longer, but no less exact.

# A node's fields: its centre, squared radius, number of points, and sums of products of offsets.
_X, _Y, _Z, _RADIUS2, _MASS, _XX, _YY, _XY, _ZZ, _XZ, _YZ = range(11)
_FIELDS = 12


class Repulsion:
    """Repulsion among the points in ``planes``, which may move between calls of ``refit``.

    ``refit`` comes first, then ``repel`` over ``range(groups)``. That fills ``force``, and
    ``weight`` with each group's share of the sum of all w.
    """

    def __init__(self, planes: tuple[Array, ...]) -> None:
        rows = len(planes[0])
        self.groups = -(-rows // _GROUP)
        self.force = tuple(np.zeros_like(plane) for plane in planes)
        self.weight = np.zeros(self.groups)
        self._planes = planes
        self._theta = _THETA if rows > _EXACT_ROWS else 0.0
        self._order = np.arange(rows, dtype=np.uint32)
        self._sorted = np.zeros((3, self.groups * _GROUP), np.float32)
        self._nodes = np.zeros((4 << (self.groups - 1).bit_length(), _FIELDS), np.float32)
        self._refits = 0

    def refit(self) -> None:
        planes, order = self._planes, self._order
        if self._theta and self._refits % _REORDER_EVERY == 0:
            points = np.hstack(planes) if len(planes) > 1 else planes[0]
            arrange(points, order, np.empty(len(order), np.float32), _LEAF)
        self._refits += 1
        _summarise(planes, order, self._sorted, self._nodes)

    def repel(self, first: int, last: int) -> None:
        lists = np.empty((3, len(self._nodes) + 2), np.int32)
        tree = self._order, self._sorted, self._nodes
        _repel(first, last, *tree, self._theta, lists, self.force, self.weight)


@inline
def _offsets(points: Array, at: int, left: int, x: Any, y: Any, z: Any) -> Any:
    """A leaf's offsets from (x, y, z), with zeros past the ``left`` points that remain."""
    real, stride = lane_numbers(_LEAF) < left, points.shape[1]
    return (
        where(real, load(points, at, _LEAF) - x, 0),
        where(real, load(points, stride + at, _LEAF) - y, 0),
        where(real, load(points, 2 * stride + at, _LEAF) - z, 0),
    )


@kernel
def _summarise(planes: tuple[Array, ...], order: Array, points: Array, nodes: Array) -> None:
    """Copy the points in the tree's order, and work out the fields of every node."""
    solid, rows, stride = len(planes) > 1, len(order), points.shape[1]
    for i in range(stride):
        at = 2 * np.int64(raw(order)[min(i, rows - 1)])
        raw(points)[i], raw(points)[stride + i] = raw(planes[0])[at], raw(planes[0])[at + 1]
        if solid:
            raw(points)[2 * stride + i] = raw(planes[-1])[at]

    zero, field = np.float32(0), raw(nodes)
    level, size = len(nodes) // 2, _LEAF
    while level > 1:
        for start in range(0, rows, size):
            stop, node = min(start + size, rows), (level + start // size) * _FIELDS
            mass = np.float32(stop - start)
            if size == _LEAF:
                dx, dy, dz = _offsets(points, start, stop - start, zero, zero, zero)
                x, y, z = total(dx) / mass, total(dy) / mass, total(dz) / mass if solid else zero
            else:
                a, b = 2 * node, 2 * node + _FIELDS
                share = field[b + _MASS] / mass
                x = field[a + _X] + (field[b + _X] - field[a + _X]) * share
                y = field[a + _Y] + (field[b + _Y] - field[a + _Y]) * share
                z = field[a + _Z] + (field[b + _Z] - field[a + _Z]) * share
            radius2 = xx = yy = xy = zz = xz = yz = splat(zero, _LEAF)
            for at in range(start, stop, _LEAF):
                dx, dy, dz = _offsets(points, at, stop - at, x, y, z)
                xx, yy, xy = xx + dx * dx, yy + dy * dy, xy + dx * dy
                zz, xz, yz = zz + dz * dz, xz + dx * dz, yz + dy * dz
                flat = dx * dx + dy * dy
                radius2 = maximum(radius2, flat + dz * dz if solid else flat)
            field[node + _X], field[node + _Y], field[node + _Z] = x, y, z
            field[node + _RADIUS2], field[node + _MASS] = largest(radius2), mass
            field[node + _XX], field[node + _YY] = total(xx), total(yy)
            field[node + _XY] = total(xy)
            if solid:
                field[node + _ZZ], field[node + _XZ] = total(zz), total(xz)
                field[node + _YZ] = total(yz)
        level, size = level // 2, size * 2


@inline
def _gap2(value: Any, low: Any, high: Any) -> Any:
    gap = value - min(max(value, low), high)
    return gap * gap


@inline
def _walk(nodes: Array, home: int, xyz: Any, theta: float, lists: Array, solid: bool) -> Any:
    """List the far nodes in ``lists[1]`` and the near leaves in ``lists[2]``; return their ends."""
    field, listed, room = raw(nodes), raw(lists), lists.shape[1]
    x, y, z = xyz
    left, bottom, back = -largest(0 - x), -largest(0 - y), -largest(0 - z)
    right, top, front = largest(x), largest(y), largest(z)
    head, tail, far, near = 0, 0, room, 2 * room
    while home > 1:
        listed[tail] = home ^ 1
        tail += field[(home ^ 1) * _FIELDS + _MASS] > 0
        home >>= 1
    # Which way a node goes is too hard to predict: write it to all three lists, and keep one.
    while head < tail:
        node = np.int64(listed[head])
        head += 1
        at = node * _FIELDS
        spread = _gap2(field[at + _X], left, right) + _gap2(field[at + _Y], bottom, top)
        if solid:
            spread += _gap2(field[at + _Z], back, front)
        wide = field[at + _RADIUS2] >= np.float32(theta * theta) * (spread + np.float32(1))
        leaf = node >= len(nodes) >> 1
        listed[far], listed[near], listed[tail], listed[tail + 1] = (
            node,
            node,
            2 * node,
            2 * node + 1,
        )
        far += not wide
        near += wide & leaf
        tail += 2 * (wide & (not leaf))
    return far, near


@inline
def _add_node(field: Any, at: int, xyz: Any, sums: Any, solid: bool) -> Any:
    """Add a far node's force and weight to ``sums``, by Taylor's series to second order."""
    dx, dy, dz = xyz[0] - field[at + _X], xyz[1] - field[at + _Y], xyz[2] - field[at + _Z]
    sx = dx * field[at + _XX] + dy * field[at + _XY]
    sy = dx * field[at + _XY] + dy * field[at + _YY]
    sz = dx * field[at + _XZ] + dy * field[at + _YZ] + dz * field[at + _ZZ]
    spread, trace = 1 + dx * dx + dy * dy, field[at + _XX] + field[at + _YY]
    if solid:
        sx, sy = sx + dz * field[at + _XZ], sy + dz * field[at + _YZ]
        spread, trace = spread + dz * dz, trace + field[at + _ZZ]
    w = 1 / spread
    along = dx * sx + dy * sy
    along = (along + dz * sz if solid else along) * w
    w2 = w * w
    radial = w2 * (field[at + _MASS] + w * (12 * along - (trace + trace)))
    skew = w2 * w * -4
    return (
        sums[0] + radial * dx + skew * sx,
        sums[1] + radial * dy + skew * sy,
        sums[2] + radial * dz + skew * sz,
        sums[3] + w * field[at + _MASS] + w2 * (4 * along - trace),
    )


@inline
def _add_point(points: Array, at: int, xyz: Any, sums: Any, top: Any, solid: bool) -> Any:
    """Add one point's force and weight to ``sums``. ``top`` is 1, or 0 in the point's own lane."""
    source, stride = raw(points), points.shape[1]
    dx, dy, dz = xyz[0] - source[at], xyz[1] - source[stride + at], xyz[2] - source[2 * stride + at]
    spread = 1 + dx * dx + dy * dy
    w = top / (spread + dz * dz if solid else spread)
    w2 = w * w
    return sums[0] + w2 * dx, sums[1] + w2 * dy, sums[2] + w2 * dz, sums[3] + w


@kernel
def _repel(
    first: int,
    last: int,
    order: Array,
    points: Array,
    nodes: Array,
    theta: float,
    lists: Array,
    force: tuple[Array, ...],
    weight: Array,
) -> None:
    solid, rows, stride, room = len(force) > 1, len(order), points.shape[1], lists.shape[1]
    zero, one = splat(np.float32(0), _GROUP), splat(np.float32(1), _GROUP)
    for group in range(first, last):
        start = group * _GROUP
        members = min(_GROUP, rows - start)
        xyz = (
            load(points, start, _GROUP),
            load(points, stride + start, _GROUP),
            load(points, 2 * stride + start, _GROUP),
        )
        far, near = _walk(nodes, len(nodes) // 4 + group, xyz, theta, lists, solid)
        sums = zero, zero, zero, zero
        for i in range(room, far):
            sums = _add_node(raw(nodes), raw(lists)[i] * _FIELDS, xyz, sums, solid)
        for i in range(2 * room, near):
            leaf = (raw(lists)[i] - len(nodes) // 2) * _LEAF
            for at in range(leaf, min(leaf + _LEAF, rows)):
                sums = _add_point(points, at, xyz, sums, one, solid)
        for lane in range(members):
            top = where(lane_numbers(_GROUP) == lane, 0, one)
            sums = _add_point(points, start + lane, xyz, sums, top, solid)

        weight[group] = total(where(lane_numbers(_GROUP) < members, sums[3], 0))
        for lane in range(members):
            at = 2 * np.int64(raw(order)[start + lane])
            raw(force[0])[at], raw(force[0])[at + 1] = (
                extract(sums[0], lane),
                extract(sums[1], lane),
            )
            if solid:
                raw(force[-1])[at] = extract(sums[2], lane)

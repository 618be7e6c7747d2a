"""The repulsive half of the gradient: the sum over j of w_ij² (y_i - y_j), with w = 1 / (1 + d²).

This is Barnes-Hut on a k-d tree, with two changes. A far node acts through its second moments as
well as its centre, so it can be accepted sooner. And a whole group of points walks the tree once,
then meets each node as one vector.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bakeoff_backends.numba.embedding.hierarchy import (
    FIELDS,
    GROUP,
    LEAF,
    MASS,
    RADIUS2,
    XX,
    XY,
    XZ,
    YY,
    YZ,
    ZZ,
    Hierarchy,
    X,
    Y,
    Z,
)
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline, subroutine
from bakeoff_backends.numba.vectors import (
    extract,
    lane_numbers,
    largest,
    load,
    raw,
    splat,
    total,
    where,
)

_THETA = 0.5  # A node is far if its radius is under this share of sqrt(1 + distance²).
_EXACT_ROWS = 512  # Up to here all pairs cost little more than the tree does.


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
        tail += field[(home ^ 1) * FIELDS + MASS] > 0
        home >>= 1
    # Which way a node goes is too hard to predict: write it to all three lists, and keep one.
    while head < tail:
        node = np.int64(listed[head])
        head += 1
        at = node * FIELDS
        spread = _gap2(field[at + X], left, right) + _gap2(field[at + Y], bottom, top)
        if solid:
            spread += _gap2(field[at + Z], back, front)
        wide = field[at + RADIUS2] >= np.float32(theta * theta) * (spread + np.float32(1))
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
    dx, dy, dz = xyz[0] - field[at + X], xyz[1] - field[at + Y], xyz[2] - field[at + Z]
    sx = dx * field[at + XX] + dy * field[at + XY]
    sy = dx * field[at + XY] + dy * field[at + YY]
    sz = dx * field[at + XZ] + dy * field[at + YZ] + dz * field[at + ZZ]
    spread, trace = 1 + dx * dx + dy * dy, field[at + XX] + field[at + YY]
    if solid:
        sx, sy = sx + dz * field[at + XZ], sy + dz * field[at + YZ]
        spread, trace = spread + dz * dz, trace + field[at + ZZ]
    w = 1 / spread
    along = dx * sx + dy * sy
    along = (along + dz * sz if solid else along) * w
    w2 = w * w
    radial = w2 * (field[at + MASS] + w * (12 * along - (trace + trace)))
    skew = w2 * w * -4
    return (
        sums[0] + radial * dx + skew * sx,
        sums[1] + radial * dy + skew * sy,
        sums[2] + radial * dz + skew * sz,
        sums[3] + w * field[at + MASS] + w2 * (4 * along - trace),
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


@subroutine
def repel(
    first: int,
    last: int,
    tree: Hierarchy,
    lists: Array,
    force: tuple[Array, ...],
    weight: Array,
) -> None:
    """Fill ``force`` for groups ``first`` to ``last``, and ``weight`` with each one's sum of w."""
    order, points, nodes = tree.order, tree.points, tree.nodes
    theta = _THETA if len(order) > _EXACT_ROWS else 0.0
    solid, rows, stride, room = len(force) > 1, len(order), points.shape[1], lists.shape[1]
    zero, one = splat(np.float32(0), GROUP), splat(np.float32(1), GROUP)
    for group in range(first, last):
        start = group * GROUP
        members = min(GROUP, rows - start)
        xyz = (
            load(points, start, GROUP),
            load(points, stride + start, GROUP),
            load(points, 2 * stride + start, GROUP),
        )
        far, near = _walk(nodes, len(nodes) // 4 + group, xyz, theta, lists, solid)
        sums = zero, zero, zero, zero
        for i in range(room, far):
            sums = _add_node(raw(nodes), raw(lists)[i] * FIELDS, xyz, sums, solid)
        for i in range(2 * room, near):
            leaf = (raw(lists)[i] - len(nodes) // 2) * LEAF
            for at in range(leaf, min(leaf + LEAF, rows)):
                sums = _add_point(points, at, xyz, sums, one, solid)
        for lane in range(members):
            top = where(lane_numbers(GROUP) == lane, 0, one)
            sums = _add_point(points, start + lane, xyz, sums, top, solid)

        weight[group] = total(where(lane_numbers(GROUP) < members, sums[3], 0))
        for lane in range(members):
            at = 2 * raw(order)[start + lane]
            raw(force[0])[at], raw(force[0])[at + 1] = (
                extract(sums[0], lane),
                extract(sums[1], lane),
            )
            if solid:
                raw(force[-1])[at] = extract(sums[2], lane)

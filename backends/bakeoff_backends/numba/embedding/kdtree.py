"""An implicit k-d tree: an order in which every aligned run of 2^k leaves is a compact box."""

from __future__ import annotations

from typing import Any

from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.vectors import raw

_SAMPLE = 32  # Points looked at to choose the axis of a split.


@inline
def _move_forward(keys: Any, items: Any, start: int, stop: int, pivot: Any, ties: bool) -> int:
    """Move the keys below ``pivot`` to the front, without branching; return where they end."""
    end = start
    for i in range(start, stop):
        key, item = keys[i], items[i]
        keys[i], items[i] = keys[end], items[end]
        keys[end], items[end] = key, item
        end += (key <= pivot) if ties else (key < pivot)
    return end


@inline
def select(keys: Any, items: Any, start: int, stop: int, kth: int) -> None:
    """Partition ``keys[start:stop]`` about position ``kth``, as NumPy does. Items follow keys."""
    state = stop
    while stop - start > 1:
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF
        a, b = keys[start + (state * (stop - start) >> 31)], keys[kth]
        pivot = max(min(a, b), min(max(a, b), keys[(start + stop) >> 1]))
        below = _move_forward(keys, items, start, stop, pivot, False)
        if kth < below:
            stop = below
        elif below > start:
            start = below
        else:  # The pivot is the smallest key: step over all its copies at once.
            start = _move_forward(keys, items, start, stop, pivot, True)
            if kth < start or start == below:
                return


@kernel
def arrange(points: Array, order: Array, keys: Array, leaf: int) -> None:
    """Permute ``order``, a uint32 list of the rows of ``points``. ``keys`` is scratch space."""
    count = len(order)
    size = leaf
    while size < count:
        size *= 2
    while size > leaf:
        for start in range(0, count - size // 2, size):
            stop = min(start + size, count)
            widest, width = 0, -1.0
            for axis in range(points.shape[1]):
                origin = points[order[start], axis]
                first = second = seen = 0.0
                for i in range(start, stop, 1 + (stop - start) // _SAMPLE):
                    offset = points[order[i], axis] - origin
                    first, second, seen = first + offset, second + offset * offset, seen + 1
                if second - first * first / seen > width:
                    widest, width = axis, second - first * first / seen
            for i in range(start, stop):
                raw(keys)[i] = points[raw(order)[i], widest]
            select(raw(keys), raw(order), start, stop, start + size // 2)
        size //= 2

"""Handing each node's sorted entries down to its children, which keeps them sorted."""

from __future__ import annotations

import numpy as np

from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import kernel
from bakeoff_backends.numba.trees.columns import Block, Fields
from bakeoff_backends.numba.trees.frontier import CLOSED, Frontier
from bakeoff_backends.numba.vectors import (
    LANES,
    can_compress,
    compress,
    count_bits,
    load,
    prefetch,
    raw,
    store,
)


def hand_down(block: Block, frontier: Frontier, fields: Fields) -> None:
    """Bring ``block`` from the level above the frontier down to it."""
    above, block.spans = block.spans, np.empty((len(frontier), *block.spans.shape[1:]), np.int32)
    scratch = np.empty(len(frontier.steps), block.entries.dtype)
    routes = frontier.children, frontier.sides
    _partition(block.entries, above, block.spans, *routes, fields.label, scratch)


@kernel
def _partition(
    entries: Array,
    above: Array,
    spans: Array,
    children: Array,
    sides: Array,
    row_bits: int,
    scratch: Array,
) -> None:
    entry, spare, side, rows = raw(entries), raw(scratch), raw(sides), (1 << row_bits) - 1
    for parent in range(len(above)):
        # One child's entries close up in place. The other's wait in scratch, then follow them.
        moves = int(children[2 * parent] != CLOSED)
        staying, moving = children[2 * parent + 1 - moves], children[2 * parent + moves]
        if staying == CLOSED:
            continue
        for i in range(above.shape[1]):
            start, stop = above[parent, i, 0], above[parent, i, 1]
            middle, moved = start, 0
            tail = stop - (stop - start) % LANES if can_compress(entries) else start
            for at in range(start, tail, LANES):
                prefetch(entries, at + 16 * LANES)
                values, leaving = load(entries, at, LANES), 0
                for lane in range(LANES):
                    leaving |= int(side[entry[at + lane] & rows]) << lane
                leaving ^= (moves - 1) & ((1 << LANES) - 1)
                store(entries, middle, compress(values, ~leaving))
                store(scratch, moved, compress(values, leaving))
                middle, moved = middle + LANES - count_bits(leaving), moved + count_bits(leaving)
            for at in range(tail, stop):
                value = entry[at]
                entry[middle] = spare[moved] = value
                leaves = side[value & rows] == moves
                middle, moved = middle + 1 - leaves, moved + leaves
            spans[staying, i, 0], spans[staying, i, 1] = start, middle
            if moving != CLOSED:
                for at in range(moved):
                    entry[middle + at] = spare[at]
                spans[moving, i, 0], spans[moving, i, 1] = middle, stop

"""The best split of every open node, among one block of features.

With f(n) = n·log n, a split leaves an entropy of f(left) + f(right) − Σ f(count), summed over
each class on each side. That is its cost, and the lowest cost is the highest gain. Moving one
row across changes two of the Σ's terms, and the frontier has that change ready in a table.
Costs are fixed-point integers, so they add up exactly and ties do not depend on the order.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.trees.columns import Block, Fields
from bakeoff_backends.numba.trees.frontier import CLOSED, NO_SPLIT, Frontier
from bakeoff_backends.numba.vectors import raw


def best_splits(block: Block, frontier: Frontier, fields: Fields, best: Array) -> None:
    """Bring ``block`` down to the frontier, and fill ``best`` (open nodes, 3).

    A node gets the lowest cost, its feature, and the row with the smallest value that goes right.
    """
    above, block.spans = block.spans, np.empty((len(best), *block.spans.shape[1:]), np.int64)
    if frontier.depth:
        scratch = np.empty(len(frontier.side), block.entries.dtype)
        routes = frontier.children, frontier.side
        _partition(block.entries, above, block.spans, *routes, fields.label, scratch)
    else:
        block.spans = above
    tables = frontier.nodes, frontier.present, frontier.steps, frontier.sizes
    cursors = np.empty(frontier.classes, np.int64)
    _scan(block.entries, block.spans, block.feature, *tables, *fields, cursors, best)


@kernel
def _partition(
    entries: Array,
    above: Array,
    spans: Array,
    children: Array,
    side: Array,
    row_bits: int,
    scratch: Array,
) -> None:
    """Divide each parent's entries between its open children, in place and keeping their order."""
    entry, spare, rows = raw(entries), raw(scratch), (1 << row_bits) - 1
    for parent in range(len(above)):
        left, right = children[2 * parent], children[2 * parent + 1]
        if left == CLOSED and right == CLOSED:
            continue
        for i in range(above.shape[1]):
            start, stop = above[parent, i, 0], above[parent, i, 1]
            middle = start
            if left == CLOSED or right == CLOSED:
                kept = np.int64(left == CLOSED)
                for at in range(start, stop):
                    value = entry[at]
                    entry[middle] = value
                    middle += raw(side)[value & rows] == kept
                spans[max(left, right), i, 0], spans[max(left, right), i, 1] = start, middle
                continue
            moved = 0
            for at in range(start, stop):
                value = entry[at]
                entry[middle] = spare[moved] = value
                goes_right = raw(side)[value & rows]
                middle, moved = middle + 1 - goes_right, moved + goes_right
            for at in range(moved):
                entry[middle + at] = spare[at]
            spans[left, i, 0], spans[left, i, 1] = start, middle
            spans[right, i, 0], spans[right, i, 1] = middle, stop


@kernel
def _scan(
    entries: Array,
    spans: Array,
    feature: int,
    nodes: Array,
    present: Array,
    steps: Array,
    sizes: Array,
    label_at: int,
    rank_at: int,
    cursors: Array,
    best: Array,
) -> None:
    entry, cursor = raw(entries), raw(cursors)
    rows, labels = (1 << label_at) - 1, (1 << (rank_at - label_at)) - 1
    for node in range(len(spans)):
        lowest, chosen, row = NO_SPLIT, 0, 0
        for i in range(spans.shape[1]):
            start, stop = spans[node, i, 0], spans[node, i, 1]
            for k in range(nodes[node, 1], nodes[node + 1, 1]):
                cursor[raw(present)[2 * k]] = raw(present)[2 * k + 1]
            offset, moved = nodes[node, 0] - start, 0
            for at in range(start, stop):
                label = (entry[at] >> label_at) & labels
                moved += raw(steps)[cursor[label]]
                cursor[label] += 1
                cost = raw(sizes)[offset + at] - moved
                if cost < lowest and (at + 1 == stop or (entry[at] ^ entry[at + 1]) >> rank_at):
                    lowest, chosen, row = cost, i, entry[at] & rows
        best[node, 0], best[node, 1], best[node, 2] = lowest, feature + chosen, row

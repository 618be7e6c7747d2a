"""The best split of every open node, among one block of features.

With f(n) = n·log n, a split leaves an entropy of f(left) + f(right) − Σ f(count), summed over
each class on each side. That is its cost, and the lowest cost is the highest gain. Moving one
row across changes two of the Σ's terms, and the frontier has that change ready in a table.
Costs are fixed-point integers, so they add up exactly and ties do not depend on the order.

Most runs of entries are nowhere near the best cost so far. Counting their classes, which vectors
do quickly, gives a bound that proves it, and they are skipped.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.trees.columns import Block, Fields
from bakeoff_backends.numba.trees.frontier import NO_SPLIT, Frontier
from bakeoff_backends.numba.vectors import LANES, bitmask, count_bits, load, raw

_FEWEST_TO_SKIP = 128  # Entries. Among fewer, a bound rarely spares what it costs.
_MOST_CLASSES_TO_SKIP = 40
_LONGEST_RUN = 64 * LANES
_ROUNDING = 1 << 24  # Far above what the table's rounding can add up to over a run.


def best_splits(block: Block, frontier: Frontier, X: Array, fields: Fields, best: Array) -> None:
    """Fill ``best`` (open nodes, 3) from a block that is level with the frontier.

    A node gets the lowest cost, its feature, and the row with the smallest value that goes right.
    If another block has already done better, it may get any higher cost.
    """
    tables = frontier.nodes, frontier.present, frontier.f, frontier.steps
    cursors = np.empty((2, frontier.classes), np.int64)
    columns = block.entries, block.spans, block.feature, block.ranked
    _scan(X, *columns, *tables, frontier.min_leaf, *fields, cursors, frontier.to_beat, best)


@inline
def _look_ahead(
    entries: Array,
    at: int,
    length: int,
    label_at: int,
    labels: int,
    classes: Any,
    f: Any,
    cursors: Array,
    right: int,
    size: int,
) -> tuple[int, int]:
    """Count the classes in a run of entries, which starts with ``right`` of ``size`` rows moved.

    Return the change in Σ f(count) over the run, and a bound under every cost inside it.
    f(left) + f(right) is convex, so it lies above its tangent at the middle of the run. With that
    in its place, each class adds a concave function of its own count, which is least at an end.
    """
    present, first, last = classes
    middle = right + length // 2
    whole = f[middle] + f[size - middle]
    slope = f[middle + 1] + f[size - middle - 1] - whole
    bound, change = whole - slope * (length // 2), 0
    for k in range(first, last):
        label, start, count, found = present[3 * k], present[3 * k + 1], present[3 * k + 2], 0
        for lanes in range(at, at + length, LANES):
            field = load(entries, lanes, LANES) & (labels << label_at)
            found += count_bits(bitmask(field == label << label_at))
        moved = raw(cursors)[label] - start
        before = f[moved] + f[count - moved]
        after = f[moved + found] + f[count - moved - found]
        bound += min(-before, slope * found - after)
        change += after - before
        raw(cursors)[cursors.shape[1] + k - first] = found
    return change, bound - _ROUNDING


@kernel
def _scan(
    X: Array,
    entries: Array,
    spans: Array,
    feature: int,
    ranked: bool,
    nodes: Array,
    present: Array,
    f: Array,
    steps: Array,
    min_leaf: int,
    label_at: int,
    rank_at: int,
    cursors: Array,
    to_beat: Array,
    best: Array,
) -> None:
    entry, cursor, listed = raw(entries), raw(cursors), raw(present)
    rows, labels = (1 << label_at) - 1, (1 << (rank_at - label_at)) - 1
    for node in range(len(spans)):
        first, last, size = nodes[node, 1], nodes[node + 1, 1], nodes[node + 1, 0] - nodes[node, 0]
        lowest, chosen, row, unmoved = to_beat[node], -1, 0, 0
        for k in range(first, last):
            unmoved += raw(f)[listed[3 * k + 2]]
        for i in range(spans.shape[1]):
            start, stop = spans[node, i, 0], spans[node, i, 1]
            for k in range(first, last):
                cursor[listed[3 * k]] = listed[3 * k + 1]
            terms, done, length = unmoved, start, 2 * LANES
            skips = stop - start >= _FEWEST_TO_SKIP and last - first <= _MOST_CLASSES_TO_SKIP
            while done < stop:
                end = stop
                if skips and stop - done >= LANES:
                    length = min(length, (stop - done) & -LANES)
                    change, bound = _look_ahead(
                        entries,
                        done,
                        length,
                        label_at,
                        labels,
                        (listed, first, last),
                        raw(f),
                        cursors,
                        done - start,
                        size,
                    )
                    if bound > lowest:
                        for k in range(first, last):
                            cursor[listed[3 * k]] += cursor[cursors.shape[1] + k - first]
                        terms, done = terms + change, done + length
                        length = min(2 * length, _LONGEST_RUN)
                        continue
                    end, length = done + length, max(length >> 1 & -LANES, 2 * LANES)
                for at in range(done, end):
                    label = (entry[at] >> label_at) & labels
                    terms += raw(steps)[cursor[label]]
                    cursor[label] += 1
                    right = at + 1 - start
                    cost = raw(f)[size - right] + raw(f)[right] - terms
                    if cost >= lowest or min(size - right, right) < min_leaf:
                        continue
                    if at + 1 == stop or _differ(
                        X, feature + i, entry[at], entry[at + 1], ranked, rows, rank_at
                    ):
                        lowest, chosen, row = cost, i, entry[at] & rows
                done = end
        best[node, 0] = lowest if chosen >= 0 else NO_SPLIT
        best[node, 1], best[node, 2] = feature + chosen, row
        if chosen >= 0:  # Threads may race here, but any cost that was reached will do.
            to_beat[node] = min(to_beat[node], lowest + 1)


@inline
def _differ(X: Array, feature: int, a: int, b: int, ranked: bool, rows: int, rank_at: int) -> bool:
    """Whether two entries have different values."""
    if (a ^ b) >> rank_at:
        return True
    return not ranked and X[a & rows, feature] != X[b & rows, feature]

"""The tree as it grows, one level at a time, and the nodes on that level that are still open."""

from __future__ import annotations

import math

import numpy as np

from bakeoff import Tree
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import kernel
from bakeoff_backends.numba.vectors import prefetch, raw

CLOSED = -1
NO_SPLIT = 1 << 60  # Above every cost.


class Frontier:
    """The open nodes, and the tables that their splits are scored with.

    ``nodes[n]`` holds where open node n starts in ``rows`` and ``steps``, where it does in
    ``present``, and its number in the tree. One more entry marks the ends.
    ``present`` lists each class that a node has, the start of its ``steps``, and its count.
    ``steps`` holds the change in Σ f(count) as each row of a class moves right.
    ``children`` gives the two open nodes, or CLOSED, under each node of the level above, and
    ``sides`` which of them each row went to.
    ``to_beat`` holds a cost for each node that is known to be above its lowest.
    """

    def __init__(self, y: Array, classes: int, max_depth: float, min_samples_leaf: int) -> None:
        count = len(y)
        self.classes, self.min_leaf, self.depth = classes, min_samples_leaf, 0
        self.f, self.steps = np.empty(count + 1, np.int64), np.empty(count, np.int64)
        self.sides = np.zeros(count, np.uint8)
        self._y, self._max_depth = y, max_depth
        self._rows = np.arange(count, dtype=np.int32)
        self._counts = np.zeros(classes, np.int64)
        self._levels: list[tuple[Array, ...]] = []
        self._grown = 0
        _fill_f(self.f, 2.0 ** (59 - math.frexp(count * math.log(count))[1]))
        self._add_level(np.array([[0, count]]))

    def __len__(self) -> int:
        return len(self.nodes) - 1

    def split(self, X: Array, best: Array) -> None:
        """Split each open node by the best of ``best`` (blocks, open nodes, 3), and go down."""
        feature, threshold, left, _ = self._levels[-1]
        spans, spare = np.empty((2 * len(self), 2), np.int64), np.empty_like(self._rows)
        level = feature, threshold, left, self._grown
        _divide(X, best, self.nodes, self._rows, self.sides, spare, spans, *level)
        self.depth += 1
        self._add_level(spans)

    def _add_level(self, spans: Array) -> None:
        """Add a leaf for each span of rows that is not empty, and open those that may split."""
        made = int(np.count_nonzero(spans[:, 1]))
        label, opened = np.empty(made, np.int64), np.empty(len(spans), np.int64)
        self._levels.append((np.full(made, -1), np.zeros(made), np.full(made, -1), label))
        self._grown += made
        nodes = np.empty((made + 1, 3), np.int64)
        self.present = np.empty((min(made * self.classes, len(self._y)), 3), np.int32)
        fewest = 2 * self.min_leaf if self.depth < self._max_depth else len(self._y) + 1
        count = _open(
            spans, self._rows, self._y, fewest, self._counts, label, opened, nodes, self.present
        )
        self.nodes, self.children = nodes[: count + 1], opened
        self.to_beat = np.full(count, NO_SPLIT)
        _tabulate(self.nodes, self.present, self.f, self.steps)

    def tree(self) -> Tree:
        feature, threshold, left, label = map(np.concatenate, zip(*self._levels, strict=True))
        return Tree(feature, threshold, left, np.where(left < 0, -1, left + 1), label)


@kernel
def _divide(
    X: Array,
    best: Array,
    nodes: Array,
    rows: Array,
    sides: Array,
    spare: Array,
    spans: Array,
    feature: Array,
    threshold: Array,
    left: Array,
    grown: int,
) -> None:
    """Record each node's split, and divide its rows into two spans; empty ones if it has none."""
    for node in range(len(nodes) - 1):
        winner = 0
        for block in range(len(best)):
            if best[block, node, 0] < best[winner, node, 0]:
                winner = block
        start = middle = stop = 0
        if best[winner, node, 0] < NO_SPLIT:
            start, stop, column = nodes[node, 0], nodes[node + 1, 0], best[winner, node, 1]
            high, low = np.float64(X[best[winner, node, 2], column]), -np.inf
            middle, moved = start, 0
            for at in range(start, stop):
                prefetch(X, raw(rows)[min(at + 24, stop - 1)] * X.shape[1] + column)
                row = raw(rows)[at]
                value = raw(X)[row * X.shape[1] + column]
                goes_right = int(value >= high)
                raw(sides)[row] = goes_right
                raw(rows)[middle] = raw(spare)[moved] = row
                middle, moved = middle + 1 - goes_right, moved + goes_right
                if (value > low) & (value < high):
                    low = value
            for at in range(moved):
                raw(rows)[middle + at] = raw(spare)[at]
            between, number = low / 2 + high / 2, nodes[node, 2]
            # Between adjacent floats the midpoint may round up, to a value that must go right.
            threshold[number] = between if low <= between < high else low
            feature[number], left[number] = column, grown
            grown += 2
        spans[2 * node, 0], spans[2 * node, 1] = start, middle
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop


@kernel
def _open(
    spans: Array,
    rows: Array,
    y: Array,
    fewest: int,
    counts: Array,
    label: Array,
    opened: Array,
    nodes: Array,
    present: Array,
) -> int:
    """Label the new nodes, close up the rows of those that stay open, and return their number."""
    made = count = end = listed = 0
    for i in range(len(spans)):
        start, stop = spans[i, 0], spans[i, 1]
        opened[i] = CLOSED
        if start == stop:
            continue
        nodes[count, 0], nodes[count, 1], nodes[count, 2] = end, listed, made
        last = listed
        for at in range(start, stop):
            row = raw(rows)[end + at - start] = raw(rows)[at]
            kind = raw(y)[row]
            if not raw(counts)[kind]:
                present[last, 0] = kind
                last += 1
            raw(counts)[kind] += 1
        most, position = 0, end
        for k in range(listed, last):
            kind = present[k, 0]
            if counts[kind] > most or (counts[kind] == most and kind < label[made]):
                most, label[made] = counts[kind], kind
            present[k, 1], present[k, 2] = position, counts[kind]
            position += counts[kind]
            counts[kind] = 0
        made += 1
        if last - listed > 1 and stop - start >= fewest:
            opened[i], count, end, listed = count, count + 1, position, last
    nodes[count, 0], nodes[count, 1] = end, listed
    return count


@kernel
def _fill_f(f: Array, scale: float) -> None:
    for n in range(len(f)):
        f[n] = round(n * math.log(max(n, 1)) * scale)


@kernel
def _tabulate(nodes: Array, present: Array, table: Array, steps: Array) -> None:
    f = raw(table)
    for k in range(nodes[len(nodes) - 1, 1]):
        at, count = present[k, 1], present[k, 2]
        for j in range(count):
            raw(steps)[at + j] = f[j + 1] - f[j] + f[count - j - 1] - f[count - j]

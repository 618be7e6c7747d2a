"""The best split of many nodes at once, by exhaustive search in NumPy.

The *disorder* of a set of rows is their number times the entropy of their labels. It is held in
fixed point, so that running sums are exact and equal splits get equal scores.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.tasks.inputs import blocks

Array = NDArray[Any]
# From ranks (features, rows) to the least disorder after a split (features, nodes).
Scan = Callable[[Array], Array]

NO_SPLIT = 1 << 62
# scikit-learn, the usual yardstick, does not split a gap this small.
SMALLEST_GAP = np.float32(1e-7)
# Small nodes are searched together, about this many rows at a time.
BATCH_ROWS = 4096
REMEMBERED_NODES = 500_000


@dataclass(frozen=True)
class Best:
    """For each node, the least disorder that a split leaves, or NO_SPLIT, and its feature."""

    disorder: Array
    feature: Array


def starts_of(sizes: Array) -> Array:
    starts: Array = np.cumsum(sizes) - sizes
    return starts


def runs(ordered: Array) -> tuple[Array, Array]:
    """Where each run of equal values starts, and its length."""
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    return starts, np.diff(starts, append=len(ordered))


class SplitSearch:
    """Searches nodes, given as their ``rows`` one node after another and their ``sizes``.

    ``y`` holds class numbers with none unused.
    """

    def __init__(self, X: Array, y: Array, min_samples_leaf: int) -> None:
        rows = len(X)
        self.X, self.y, self.min_samples_leaf = X, y, min_samples_leaf
        self.classes = int(y.max()) + 1
        self.bit = 2.0 ** (59 - math.ceil(math.log2(rows * math.log2(rows + 1))))
        counts = np.arange(rows + 1)
        self.n_log_n = np.rint(counts * np.log2(np.maximum(counts, 1)) * self.bit).astype(np.int64)
        self._ranks = _ranks(X, np.arange(rows), coarse=False)
        self._levels = int(self._ranks.max()) + 1
        # Right trees differ only below a tie, so most nodes recur in every trial of a case. A node
        # is recognised by the sum of its rows' random 64-bit tags.
        self._tags = np.random.default_rng(0).integers(2**64, size=rows, dtype=np.uint64)
        self._seen: dict[int, tuple[int, int]] = {}

    def best(self, rows: Array, sizes: Array) -> Best:
        tags = np.add.reduceat(self._tags[rows], starts_of(sizes)).tolist()
        if len(self._seen) > REMEMBERED_NODES:
            self._seen.clear()
        new = np.array([tag not in self._seen for tag in tags])
        new_tags = (tag for tag, is_new in zip(tags, new, strict=True) if is_new)
        for batch_rows, batch_sizes in _batches(rows[np.repeat(new, sizes)], sizes[new]):
            found = self._search(self._ranks, batch_rows, self.y[batch_rows], batch_sizes)
            for entry in zip(found.disorder.tolist(), found.feature.tolist(), strict=True):
                self._seen[next(new_tags)] = entry
        disorder, feature = np.array([self._seen[tag] for tag in tags], np.int64).T
        return Best(disorder, feature)

    def best_in_float32(self, rows: Array) -> Best:
        """The best split of one node among those that fall in a gap wide enough for float32."""
        ranks = _ranks(self.X, rows, coarse=True)
        return self._search(ranks, np.arange(len(rows)), self.y[rows], np.array([len(rows)]))

    def _search(self, ranks: Array, rows: Array, y: Array, sizes: Array) -> Best:
        bins = self._levels * self.classes
        counting = len(sizes) == 1 and bins <= 2 * len(rows)
        scan = self._scan_counts(y) if counting else self._scan_sorted(y, sizes)
        best = Best(np.full(len(sizes), NO_SPLIT), np.zeros(len(sizes), np.int64))
        for block in blocks(len(ranks), len(rows)):
            scores = scan(ranks[block].take(rows, axis=1))
            least = scores.min(axis=0)
            better = least < best.disorder
            best.disorder[better] = least[better]
            best.feature[better] = block.start + scores.argmin(axis=0)[better]
        return best

    def _scan_counts(self, y: Array) -> Scan:
        """For one node with more rows than distinct values: count the classes at each value."""
        table, fewest, size = self.n_log_n, self.min_samples_leaf, len(y)
        bins = self.classes * self._levels
        offset = y * self._levels
        totals = np.bincount(y, minlength=self.classes)[:, None]

        def scan(ranks: Array) -> Array:
            counts = np.stack([np.bincount(offset + each, minlength=bins) for each in ranks])
            left = counts.reshape(len(ranks), self.classes, -1).cumsum(axis=2)
            n_left = left.sum(axis=1)
            scores = table[n_left] + table[size - n_left]
            scores -= (table[left] + table[totals - left]).sum(axis=1)
            scores[np.minimum(n_left, size - n_left) < fewest] = NO_SPLIT
            least: Array = scores.min(axis=1, keepdims=True)
            return least

        return scan

    def _scan_sorted(self, y: Array, sizes: Array) -> Scan:
        """Sort each node's rows by value, and move them from right to left one at a time.

        Moving the k-th row of a class changes the disorder by the same amount whichever feature
        is being scanned, so those changes are worked out once and then dealt to their places.
        """
        table, count, starts = self.n_log_n, len(y), starts_of(sizes)
        node = np.repeat(np.arange(len(sizes)), sizes)
        class_then_node = np.sort(y * len(sizes) + node)
        first, members = runs(class_then_node)
        moved = np.arange(count) - np.repeat(first, members)
        waiting = np.repeat(members, members) - moved
        change = table[moved] - table[moved + 1] + table[waiting] - table[waiting - 1]
        unsplit = np.zeros(len(sizes), np.int64)
        np.add.at(unsplit, class_then_node[first] % len(sizes), table[members])

        n_left = np.arange(count) - starts[node] + 1
        n_right = sizes[node] - n_left
        base = table[n_left] + table[n_right] - unsplit[node]
        base[np.minimum(n_left, n_right) < self.min_samples_leaf] = NO_SPLIT + (NO_SPLIT >> 2)

        class_bits, place_bits = (self.classes - 1).bit_length(), count.bit_length()
        value_bits = class_bits + self._levels.bit_length()
        bits = max(value_bits + (len(sizes) - 1).bit_length(), class_bits + place_bits)
        key: Any = np.uint32 if bits < 32 else np.uint64
        node_and_class, places = (node << value_bits | y).astype(key), np.arange(count, dtype=key)

        def scan(ranks: Array) -> Array:
            by_value = ranks.astype(key) << class_bits | node_and_class
            by_value.sort(axis=1)
            by_class = (by_value & ((1 << class_bits) - 1)) << place_bits | places
            by_class.sort(axis=1)
            scores = np.empty(ranks.shape, np.int64)
            place = (by_class & ((1 << place_bits) - 1)).astype(np.intp)
            place += np.arange(0, scores.size, count)[:, None]
            scores.ravel()[place] = change
            # Each node's changes add up to 0, so one running sum serves all nodes.
            np.cumsum(scores, axis=1, out=scores)
            scores += base
            by_value >>= class_bits
            tied = by_value[:, 1:] == by_value[:, :-1]
            np.maximum(scores[:, :-1], tied * NO_SPLIT, out=scores[:, :-1])
            return np.minimum.reduceat(scores, starts, axis=1)

        return scan


def _batches(rows: Array, sizes: Array) -> Iterator[tuple[Array, Array]]:
    """Consecutive nodes in groups of about BATCH_ROWS rows. A large node is a group of its own."""
    if not sizes.size:
        return
    starts = starts_of(sizes)
    large = sizes > BATCH_ROWS // 4
    group = starts // BATCH_ROWS + 2 * np.cumsum(large) - large
    for first, length in zip(*runs(group), strict=True):
        chosen = sizes[first : first + length]
        yield rows[starts[first] : starts[first] + chosen.sum()], chosen


def _ranks(X: Array, rows: Array, coarse: bool) -> Array:
    """(features, rows): each value's place among its feature's distinct values.

    With ``coarse``, neighbouring values that float32 cannot separate share a place.
    """
    ranks = np.empty((X.shape[1], len(rows)), np.min_scalar_type(len(rows)))
    for block in blocks(X.shape[1], len(rows), values=1 << 20):
        values = np.ascontiguousarray(X[rows, block].T)
        order = values.argsort(axis=1)
        values = np.sort(values, axis=1)
        if coarse:
            values = values.astype(np.float32)
            gaps = np.diff(values.astype(np.float64), axis=1)
            rises = (values[:, 1:] > values[:, :-1] + SMALLEST_GAP) & (gaps > SMALLEST_GAP)
        else:
            rises = values[:, 1:] > values[:, :-1]
        places = np.zeros(values.shape, ranks.dtype)
        np.cumsum(rises, axis=1, out=places[:, 1:])
        np.put_along_axis(ranks[block], order, places, axis=1)
    return ranks

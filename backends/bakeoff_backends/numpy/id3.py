"""ID3 (Quinlan, 1986) with binary splits: always ask the question that tells most about the label.

The labels of n rows, with c of them in each class, take n·H = n·log n − Σ c·log c bits to write
down. A split's information gain is the bits that it saves, per row. So the best split is the one
whose two sides take the fewest bits together.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bakeoff import Tree

LEAF = -1
# Features are searched a block at a time, so that the working arrays stay about this size.
BLOCK_VALUES = 2**17


class Split(NamedTuple):
    """A question, "is X[feature] <= threshold?", and the bits left in the labels after it."""

    bits: float
    feature: int
    threshold: float


def grow(
    X: NDArray[np.float64], y: NDArray[Any], max_depth: int | None, min_samples_leaf: int
) -> Tree:
    """The greedy tree, with its nodes numbered level by level."""
    nodes = []
    # A queue, not recursion: a tree can be as deep as there are rows.
    level = [np.arange(len(y))]
    depth, next_node = 0, 1
    while level:
        below = []
        for rows in level:
            classes, counts = np.unique(y[rows], return_counts=True)
            majority = classes[counts.argmax()]
            stop = len(classes) == 1 or depth == max_depth
            split = None if stop else best_split(X[rows], y[rows], min_samples_leaf)
            if split is None:
                nodes.append((LEAF, 0.0, LEAF, LEAF, majority))
                continue
            nodes.append((split.feature, split.threshold, next_node, next_node + 1, majority))
            goes_left = X[rows, split.feature] <= split.threshold
            below += [rows[goes_left], rows[~goes_left]]
            next_node += 2
        level, depth = below, depth + 1
    return Tree(*map(np.array, zip(*nodes, strict=True)))


def best_split(X: NDArray[np.float64], y: NDArray[Any], min_samples_leaf: int) -> Split | None:
    """The split with the highest gain, or None if the rows cannot be split.

    A gain of zero still counts: no first question about XOR gains anything, yet two settle it.
    """
    best = None
    width = max(1, BLOCK_VALUES // len(y))
    for first in range(0, X.shape[1], width):
        block = X[:, first : first + width].T
        order = np.argsort(block, axis=1)
        values = np.take_along_axis(block, order, axis=1)
        bits = bits_after_each_cut(y[order])
        # A threshold cannot part equal values, and each side must be large enough for a leaf.
        bits[values[:, :-1] == values[:, 1:]] = np.inf
        bits[:, : min_samples_leaf - 1] = np.inf
        bits[:, max(0, len(y) - min_samples_leaf) :] = np.inf
        feature, cut = np.unravel_index(bits.argmin(), bits.shape)
        if bits[feature, cut] < (best.bits if best else np.inf):
            threshold = between(values[feature, cut], values[feature, cut + 1])
            best = Split(bits[feature, cut], first + int(feature), threshold)
    return best


def bits_after_each_cut(labels: NDArray[Any]) -> NDArray[np.float64]:
    """The bits in both sides of every cut, shaped (features, rows − 1).

    ``labels`` is (features, rows): the same labels, in the sorted order of each feature.
    """
    features, rows = labels.shape
    bits = np.tile(on_both_sides(rows)[1:-1], (features, 1))
    for label, count in zip(*np.unique(labels[0], return_counts=True), strict=True):
        on_the_left = np.cumsum(labels[:, :-1] == label, axis=1)
        bits -= on_both_sides(count)[on_the_left]
    return bits


def on_both_sides(total: int) -> NDArray[np.float64]:
    """k·log k + (total − k)·log(total − k), in bits, for each k from 0 to ``total``."""
    k = np.arange(total + 1.0)
    one_side: NDArray[np.float64] = k * np.log2(np.maximum(k, 1))
    return one_side + one_side[::-1]


def between(low: float, high: float) -> float:
    """A threshold that sends ``low`` left and ``high`` right."""
    # Halving first avoids overflow. Between neighbouring floats the middle may round to ``high``.
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low

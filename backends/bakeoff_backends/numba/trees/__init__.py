"""Exact greedy decision trees, by information gain."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from bakeoff import BadInput, Tree
from bakeoff_backends.numba.inputs import Array, class_numbers, matrix
from bakeoff_backends.numba.team import Team, useful_threads
from bakeoff_backends.numba.trees.columns import Block, Fields, sort_columns
from bakeoff_backends.numba.trees.frontier import Frontier
from bakeoff_backends.numba.trees.partition import hand_down
from bakeoff_backends.numba.trees.splits import best_splits

_VALUES_PER_THREAD = 150_000
_VALUES_PER_BLOCK = 200_000


def build_tree(
    X: ArrayLike,
    y: ArrayLike,
    *,
    max_depth: int | None = None,
    min_samples_leaf: int = 1,
    threads: int = 1,
) -> Tree:
    """The ID3 tree for ``X`` (rows, features) and the class numbers ``y``.

    Of equal gains it takes the first feature, whatever ``threads`` is. Raises BadInput.
    """
    X = matrix(X, "X")
    rows, features = X.shape
    y = class_numbers(y, "y", rows)
    if max_depth is not None and max_depth < 0:
        raise BadInput(f"max_depth must be at least 0, not {max_depth}")
    if min_samples_leaf < 1:
        raise BadInput(f"min_samples_leaf must be at least 1, not {min_samples_leaf}")
    classes = np.unique(y)
    y = np.searchsorted(classes, y).astype(np.uint8 if len(classes) <= 256 else np.int32)
    row_bits = (rows - 1).bit_length()
    fields = Fields(row_bits, row_bits + (len(classes) - 1).bit_length())
    if fields.rank + row_bits > 63:
        raise BadInput(f"{rows} rows with {len(classes)} classes are too many for this backend")

    depth = math.inf if max_depth is None else max_depth
    with Team(useful_threads(threads, X.size, _VALUES_PER_THREAD)) as team:
        # Wide blocks take fewer calls; narrow ones share out evenly.
        width = max(min(16, features // 8), _VALUES_PER_BLOCK // rows, 1)
        blocks = team.map(
            lambda first: sort_columns(X, first, min(first + width, features), y, fields),
            range(0, features, width),
        )
        # Made only now, to take the memory that the sorting has given back.
        frontier = Frontier(y, len(classes), depth, min(min_samples_leaf, rows))

        def search(block: Block, best: Array) -> None:
            if frontier.depth:
                hand_down(block, frontier, fields)
            best_splits(block, frontier, X, fields, best)

        while len(frontier):
            best = np.empty((len(blocks), len(frontier), 3), np.int64)
            team.map(lambda job: search(*job), list(zip(blocks, best, strict=True)))
            frontier.split(X, best)
    blocks.clear()
    tree = frontier.tree()
    return tree._replace(label=classes[tree.label])

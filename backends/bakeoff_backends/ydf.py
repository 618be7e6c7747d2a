"""Yggdrasil Decision Forests: one tree, with exact splits and no pruning."""

from __future__ import annotations

from typing import Any

import numpy as np
import ydf
from numpy.typing import NDArray

from bakeoff import Backend, Timed, Tree, Unsupported, hookimpl

backend = Backend("ydf", requires=["ydf"])

LABEL = "label"
# A "forest" of one tree on all rows and features is the same tree. That learner takes longer to
# start than CART, and then a quarter less time.
FOREST_FROM_VALUES = 250_000


@hookimpl
def build_tree(
    X: NDArray[Any],
    y: NDArray[Any],
    max_depth: int | None,
    min_samples_leaf: int,
    seed: int,
    threads: int,
    timed: Timed,
) -> Tree:
    if y.min() == y.max():
        raise Unsupported("YDF needs at least two classes")
    settings: dict[str, Any] = {
        "label": LABEL,
        "max_depth": -1 if max_depth is None else max_depth + 1,  # it counts the root as depth 1
        "min_examples": min_samples_leaf,
        "random_seed": seed,
        "num_threads": threads,
    }

    def train(table: dict[str, NDArray[Any]]) -> Any:
        if X.size < FOREST_FROM_VALUES:
            # No rows are held out, so nothing is pruned.
            return ydf.CartLearner(validation_ratio=0.0, **settings).train(table, verbose=0)
        return ydf.RandomForestLearner(
            num_trees=1,
            bootstrap_training_dataset=False,
            num_candidate_attributes=-1,
            compute_oob_performances=False,
            sorting_strategy="IN_NODE",
            **settings,
        ).train(table, verbose=0)

    columns = np.ascontiguousarray(X.T, np.float32)
    table = {str(number): column for number, column in enumerate(columns)} | {LABEL: y}
    return _as_tree(timed(train, table))


def _as_tree(model: Any) -> Tree:
    # The flat list behind model.get_tree(), which recurses and can take longer than training.
    # It is in depth-first order, and a node's left child comes straight after it.
    nodes = model._model.GetTree(0)
    features = [column.name for column in model.data_spec().columns]
    classes = np.array(model.label_classes(), dtype=int)
    feature, left, right, top_class = ([-1] * len(nodes) for _ in range(4))
    at_least = [0.0] * len(nodes)
    without_right_child = []
    for number, node in enumerate(nodes):
        top_class[number] = node.classifier.top_value - 1  # its class 0 is "unknown"
        if node.HasField("condition"):
            split = node.condition
            feature[number] = int(features[split.attribute])
            at_least[number] = split.condition.higher_condition.threshold
            left[number] = number + 1
            without_right_child.append(number)
        elif without_right_child:
            right[without_right_child.pop()] = number + 1
    threshold = _last_value_below(np.array(at_least, np.float32))
    return Tree(np.array(feature), threshold, np.array(left), np.array(right), classes[top_class])


def _last_value_below(at_least: NDArray[np.float32]) -> NDArray[np.float64]:
    """Turn YDF's test, ``float32(x) >= at_least``, into its opposite, ``x <= threshold``."""
    halfway = (at_least.astype(np.float64) + np.nextafter(at_least, -np.inf)) / 2
    return np.where(halfway.astype(np.float32) < at_least, halfway, np.nextafter(halfway, -np.inf))

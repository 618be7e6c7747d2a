"""Yggdrasil Decision Forests: its CART learner, with exact splits and no pruning."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import ydf
from numpy.typing import NDArray

from bakeoff import Backend, Timed, Tree, hookimpl

backend = Backend("ydf", requires=["ydf"], options={"sorting_strategy": "PRESORT"})

LABEL = "label"


@hookimpl
def build_tree(
    X: NDArray[Any],
    y: NDArray[Any],
    max_depth: int | None,
    min_samples_leaf: int,
    seed: int,
    threads: int,
    options: Mapping[str, Any],
    timed: Timed,
) -> Tree:
    learner = ydf.CartLearner(
        label=LABEL,
        max_depth=-1 if max_depth is None else max_depth + 1,  # it counts the root as depth 1
        min_examples=min_samples_leaf,
        validation_ratio=0.0,  # no rows held out, and so no pruning
        random_seed=seed,
        num_threads=threads,
        **options,
    )
    columns = np.ascontiguousarray(X.T, np.float32)
    table = {str(number): column for number, column in enumerate(columns)} | {LABEL: y}
    return _as_tree(timed(learner.train, table, verbose=0))


def _as_tree(model: Any) -> Tree:
    # The flat list behind model.get_tree(), which recurses and can take longer than training.
    # It is in depth-first order, and a node's left child comes straight after it.
    nodes = model._model.GetTree(0)
    names = [column.name for column in model.data_spec().columns]
    classes = [int(name) for name in model.label_classes()]
    feature, left, right, label = np.full((4, len(nodes)), -1)
    at_least = np.zeros(len(nodes), np.float32)
    without_right_child = []
    for number, node in enumerate(nodes):
        label[number] = classes[node.classifier.top_value - 1]  # its class 0 is "unknown"
        if node.HasField("condition"):
            feature[number] = int(names[node.condition.attribute])
            at_least[number] = node.condition.condition.higher_condition.threshold
            left[number] = number + 1
            without_right_child.append(number)
        elif without_right_child:
            right[without_right_child.pop()] = number + 1
    return Tree(feature, _last_value_below(at_least), left, right, label)


def _last_value_below(at_least: NDArray[np.float32]) -> NDArray[np.float64]:
    """Turn YDF's test, ``float32(x) >= at_least``, into its opposite, ``x <= threshold``."""
    halfway = (at_least.astype(np.float64) + np.nextafter(at_least, -np.inf)) / 2
    return np.where(halfway.astype(np.float32) < at_least, halfway, np.nextafter(halfway, -np.inf))

"""scikit-learn: its decision tree, Barnes-Hut t-SNE, and ``log_loss``."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.manifold import TSNE
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.extmath import softmax

from bakeoff import Backend, Tree, Unsupported, hookimpl

backend = Backend("sklearn", requires=["scikit-learn"], options={"angle": 0.5})

MOST_CALLS = 100
MOST_TILED_VALUES = 10**7


def _labels(classes: int) -> NDArray[Any]:
    if classes < 2:
        raise Unsupported("log_loss needs at least two classes")
    return np.arange(classes)


@hookimpl
def cross_entropy(p: NDArray[Any], q: NDArray[Any]) -> list[float]:
    rows, classes = p.shape
    labels = _labels(classes)
    if rows > MOST_CALLS or rows * classes**2 > MOST_TILED_VALUES:
        raise Unsupported(
            f"log_loss needs a call and a classes × classes table for each row, so it stops at "
            f"{MOST_CALLS} rows or {MOST_TILED_VALUES:,} table entries"
        )
    # log_loss takes hard labels only: a row becomes one sample of each class, weighted by p.
    return [
        log_loss(labels, np.tile(predicted, (classes, 1)), sample_weight=true, normalize=False)
        for true, predicted in zip(p, q, strict=True)
    ]


@hookimpl
def cross_entropy_loss(logits: NDArray[Any], target: NDArray[Any]) -> Any:
    return log_loss(target, softmax(logits), labels=_labels(logits.shape[1]))


@hookimpl
def build_tree(
    X: NDArray[Any], y: NDArray[Any], max_depth: int | None, min_samples_leaf: int, seed: int
) -> Tree:
    if max_depth == 0:
        raise Unsupported("scikit-learn needs a max_depth of at least 1")
    model = DecisionTreeClassifier(
        criterion="entropy",
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=seed,
    ).fit(X, y)
    tree = model.tree_
    label = model.classes_[tree.value[:, 0].argmax(axis=1)]
    return Tree(tree.feature, tree.threshold, tree.children_left, tree.children_right, label)


@hookimpl
def tsne(
    X: NDArray[Any],
    init: NDArray[Any],
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
    seed: int,
    threads: int,
    options: Mapping[str, Any],
) -> Any:
    if init.shape[1] != 2:
        raise Unsupported("in 3-D scikit-learn uses two degrees of freedom: another objective")
    if iterations <= 250:
        raise Unsupported("scikit-learn needs more than 250 iterations")
    if exaggeration < 1:
        raise Unsupported("scikit-learn needs an exaggeration of at least 1")
    return TSNE(
        init=init,
        perplexity=perplexity,
        max_iter=iterations,
        learning_rate=learning_rate,
        early_exaggeration=exaggeration,
        angle=options["angle"],
        # Run every iteration, as the other backends do.
        min_grad_norm=0,
        n_iter_without_progress=iterations,
        random_state=seed,
        n_jobs=threads,
    ).fit_transform(X)

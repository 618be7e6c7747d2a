"""The task ``build_tree``: greedy ID3, judged by a certificate."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bakeoff import hookspecs
from bakeoff.data.dataset import Dataset
from bakeoff.errors import BadInput, DoesNotFit
from bakeoff.parameter import Parameter
from bakeoff.tasks.inputs import SAMPLE, class_numbers, names, sample_rows, table
from bakeoff.tasks.task import Margin, Metric, Problem, Task, Verdict

MOST_ROWS = 10_000_000
# Backends keep a counter for each class number, used or not.
MOST_CLASSES = 100_000


def prepare(dataset: Dataset, params: Mapping[str, Any], seed: int) -> Problem:
    X = table(dataset)
    if "y" not in dataset.arrays:
        raise DoesNotFit("a tree needs labels, y, and the data has none; name them with --label")
    y = class_numbers("y", dataset.arrays["y"], len(X))
    kept, notes = sample_rows(len(X), params["sample"], seed)
    X, y = X[kept], y[kept]
    if len(X) > MOST_ROWS:
        raise DoesNotFit(
            f"a tree takes at most {MOST_ROWS:,} rows, not {len(X):,}; use --param sample=N"
        )
    if y.max() >= MOST_CLASSES:
        raise DoesNotFit(f"a tree takes class numbers below {MOST_CLASSES:,}, not {y.max():,}")

    held_out = {}
    if "X_test" in dataset.arrays and "y_test" in dataset.arrays:
        X_test = table(dataset, "X_test")
        if X_test.shape[1] != X.shape[1]:
            raise BadInput(f"X_test has {X_test.shape[1]} columns, but X has {X.shape[1]}")
        y_test = class_numbers("y_test", dataset.arrays["y_test"], len(X_test))
        held_out = {"X_test": X_test, "y_test": y_test}

    limits = {name: params[name] for name in ("max_depth", "min_samples_leaf")}
    return Problem(
        {"X": X, "y": np.ascontiguousarray(y), **limits},
        held_out,
        names(dataset, "feature_names", "class_names"),
        notes,
    )


def judge(problem: Problem) -> Callable[[Any], Verdict]:
    from bakeoff.tasks.tree.certificate import TreeJudge

    return TreeJudge(problem)


BUILD_TREE = Task(
    hook=hookspecs.build_tree,
    prepare=prepare,
    judge=judge,
    metrics=(
        Metric(
            "regret",
            "information gain passed up, in bits a row; 0 when every split is the best",
            better="lower",
            matters=Margin(absolute=1e-4),
        ),
        Metric(
            "accuracy",
            "the share of training rows predicted rightly",
            better="higher",
            matters=Margin(absolute=0.01),
        ),
        Metric(
            "test_accuracy",
            "the share of the data's own test rows predicted rightly; ties move it a little",
            better="higher",
            matters=Margin(absolute=0.02),
        ),
        Metric("leaves", "the number of leaves"),
        Metric("depth", "the most splits between the root and a leaf"),
    ),
    parameters=(
        Parameter("max_depth", int, None, "the most splits above a leaf", low=0, high=MOST_ROWS),
        Parameter("min_samples_leaf", int, 1, "the fewest rows in a leaf", low=1, high=MOST_ROWS),
        SAMPLE,
    ),
    by_row=("X", "y"),
    figure="tree",
    examples=("xor", "blobs:rows=3000,features=6,classes=4"),
)

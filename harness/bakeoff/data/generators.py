"""Seeded data of any size. The two dtypes of one seed hold the same numbers, up to rounding."""

from __future__ import annotations

import numpy as np

from bakeoff.data.dataset import Dataset
from bakeoff.data.labels import numbered_classes
from bakeoff.data.memory import require_memory
from bakeoff.errors import BadInput

_RULE_FEATURES = 4
_NOISY_SHARE = 0.1


def uniform(seed: int, rows: int, features: int, classes: int, dtype: str) -> Dataset:
    """Points in the unit cube. The class is a band of a sum of the first columns, with noise."""
    _require_room(rows, features + 3)
    _require_rows(rows, classes)
    random = np.random.default_rng(seed)
    X = random.random((rows, features))
    used = min(features, _RULE_FEATURES)
    score = (X[:, :used] / np.arange(1, used + 1)).sum(axis=1)
    y = np.empty(rows, np.int64)
    y[np.argsort(score)] = np.arange(rows) * classes // rows
    # Shuffling labels among a few rows keeps every class present, and equally large.
    noisy = np.flatnonzero(random.random(rows) < _NOISY_SHARE)
    y[noisy] = random.permutation(y[noisy])
    return Dataset(
        {"X": X.astype(dtype, copy=False), "y": y}, class_names=numbered_classes(classes)
    )


def blobs(seed: int, rows: int, features: int, classes: int, spread: float, dtype: str) -> Dataset:
    """Equally large Gaussian clusters, with centres drawn from (−10, 10) in each column."""
    _require_room(rows, 2 * features + 1)
    _require_rows(rows, classes)
    random = np.random.default_rng(seed)
    centres = random.uniform(-10, 10, (classes, features))
    y = random.permutation(np.arange(rows, dtype=np.int64) % classes)
    X = random.normal(0, spread, (rows, features))
    X += centres[y]
    return Dataset(
        {"X": X.astype(dtype, copy=False), "y": y}, class_names=numbered_classes(classes)
    )


def dirichlet(seed: int, rows: int, classes: int, alpha: float, dtype: str) -> Dataset:
    """Two independent tables of probabilities, ``p`` and ``q``."""
    _require_room(rows, 2 * classes)
    random = np.random.default_rng(seed)
    arrays = {}
    for name in ("p", "q"):
        draws = random.dirichlet(np.full(classes, alpha), rows)
        # NumPy's own running sum drifts on wide rows; the pairwise one does not.
        draws /= draws.sum(axis=1, keepdims=True)
        arrays[name] = draws.astype(dtype, copy=False)
    return Dataset(arrays)


def logits(seed: int, rows: int, classes: int, scale: float, dtype: str) -> Dataset:
    """Normal scores, and a target class drawn evenly for each row."""
    _require_room(rows, classes + 1)
    random = np.random.default_rng(seed)
    scores = random.normal(0, scale, (rows, classes)).astype(dtype, copy=False)
    return Dataset({"logits": scores, "target": random.integers(classes, size=rows)})


def _require_room(rows: int, doubles_a_row: int) -> None:
    require_memory(8 * rows * doubles_a_row, f"generating {rows:,} rows this wide")


def _require_rows(rows: int, classes: int) -> None:
    if classes > rows:
        raise BadInput(f"classes must be at most rows ({rows}), not {classes}")

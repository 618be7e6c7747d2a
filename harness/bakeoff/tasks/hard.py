"""The data source ``hard``: seeded inputs of the kinds that break numerical code."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.dataset import Dataset, DataSource
from bakeoff.data.memory import require_memory
from bakeoff.errors import BadInput
from bakeoff.parameter import Parameter

if TYPE_CHECKING:
    from numpy.random import Generator

Arrays = dict[str, NDArray[np.float64] | NDArray[np.int64]]


def clusters(random: Generator, rows: int, columns: int) -> Arrays:
    """Four overlapping Gaussian classes."""
    y = np.arange(rows) % 4
    return {
        "X": 2 * random.normal(size=(4, columns))[y] + random.normal(size=(rows, columns)),
        "y": y,
    }


def constant(random: Generator, rows: int, columns: int) -> Arrays:
    """Identical rows, with two classes."""
    return {"X": np.ones((rows, columns)), "y": np.arange(rows) % 3 % 2}


def constant_start(random: Generator, rows: int, columns: int) -> Arrays:
    """Identical rows, with the start that PCA gives them: all zeros."""
    return {**constant(random, rows, columns), "init": np.zeros((rows, 2))}


def repeats(random: Generator, rows: int, columns: int) -> Arrays:
    """Rows that each occur about five times, with labels that disagree."""
    distinct = random.normal(size=(rows // 5 + 1, columns))
    return {"X": random.choice(distinct, rows), "y": random.integers(3, size=rows)}


def binary(random: Generator, rows: int, columns: int) -> Arrays:
    """Zeros and ones, so distances and gains tie. The class is the parity of three columns."""
    X = random.integers(2, size=(rows, columns))
    return {"X": X.astype(np.float64), "y": X[:, :3].sum(axis=1) % 2}


def outlier(random: Generator, rows: int, columns: int) -> Arrays:
    """Clusters, and one row a million times further out."""
    arrays = clusters(random, rows, columns)
    arrays["X"][0] *= 1_000_000
    return arrays


def alternating(random: Generator, rows: int, columns: int) -> Arrays:
    """Evenly spaced points whose classes alternate, so the right tree is as deep as the rows."""
    return {"X": np.outer(np.arange(rows), np.ones(columns)), "y": np.arange(rows) % 2}


def own_class(random: Generator, rows: int, columns: int) -> Arrays:
    """As many classes as rows."""
    return {"X": random.normal(size=(rows, columns)), "y": np.arange(rows)}


def even(random: Generator, rows: int, columns: int) -> Arrays:
    """Equal probabilities, on which a running sum drifts, against random ones."""
    return {"p": np.full((rows, columns), 1 / columns), "q": _softmax(random, rows, columns, 1)}


def peaked(random: Generator, rows: int, columns: int) -> Arrays:
    """Probabilities that span 30 orders of magnitude."""
    return {name: _softmax(random, rows, columns, 70) for name in ("p", "q")}


def zeros(random: Generator, rows: int, columns: int) -> Arrays:
    """About half the probabilities are 0, in both p and q."""
    kept = random.random((rows, columns)) < 0.5
    kept[:, 0] = True
    weights = {name: _softmax(random, rows, columns, 3) * kept for name in ("p", "q")}
    return {name: each / each.sum(axis=1, keepdims=True) for name, each in weights.items()}


def close(random: Generator, rows: int, columns: int) -> Arrays:
    """A q within a millionth of p, so the terms of KL cancel."""
    p = _softmax(random, rows, columns, 3)
    q = p * (1 + 1e-6 * random.normal(size=p.shape))
    return {"p": p, "q": q / q.sum(axis=1, keepdims=True)}


def masked(random: Generator, rows: int, columns: int) -> Arrays:
    """Logits of which about half are -inf, though never the target's."""
    logits, target = random.normal(size=(rows, columns)), random.integers(columns, size=rows)
    hidden = random.random(logits.shape) < 0.5
    hidden[np.arange(rows), target] = False
    return {"logits": np.where(hidden, -np.inf, logits), "target": target}


def _softmax(random: Generator, rows: int, columns: int, span: float) -> NDArray[np.float64]:
    weights = np.exp(-span * random.random((rows, columns)))
    shares: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
    return shares


KINDS: dict[str, Callable[[Generator, int, int], Arrays]] = {
    kind.__name__.replace("_", "-"): kind
    for kind in (
        *(clusters, constant, constant_start, repeats, binary, outlier, alternating, own_class),
        *(even, peaked, zeros, close, masked),
    )
}


def make(
    seed: int, kind: str, rows: int, columns: int, scale: float, shift: float, dtype: str
) -> Dataset:
    require_memory(32 * rows * columns, f"generating {rows:,} rows this wide")
    arrays = KINDS[kind](np.random.default_rng(seed), rows, columns)
    if "p" in arrays and (scale, shift) != (1, 0):
        raise BadInput(f"scale and shift do not apply to the probabilities of hard:kind={kind}")
    with np.errstate(over="ignore", invalid="ignore"):
        for name in arrays.keys() & {"X", "logits"}:
            arrays[name] = arrays[name] * scale + shift
        return Dataset(
            {n: a.astype(dtype) if a.dtype.kind == "f" else a for n, a in arrays.items()}
        )


HARD = DataSource(
    "hard",
    make,
    "inputs of the kinds that break numerical code",
    [
        Parameter("kind", str, "clusters", "what makes it hard", choices=tuple(KINDS)),
        Parameter("rows", int, 200, "the number of rows", low=1, high=10**12),
        Parameter("columns", int, 5, "the number of features or classes", low=1, high=10**12),
        Parameter("scale", float, 1.0, "multiplies X or the logits"),
        Parameter("shift", float, 0.0, "is then added to them"),
        Parameter("dtype", str, "float64", "the numbers' type", choices=("float32", "float64")),
    ],
)

"""From a data set to t-SNE's arguments: sample, standardise, reduce, and make the start."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.dataset import Dataset
from bakeoff.errors import BadInput, DoesNotFit
from bakeoff.tasks.inputs import class_numbers, matrix, names, sample_rows, table
from bakeoff.tasks.task import Problem
from bakeoff.tasks.tsne.pca import centred, principal_components

Array = NDArray[Any]

EXAGGERATION = 12.0
ITERATIONS = 1000
START_SPREAD = 1e-4
# The judge finds exact neighbours, in quadratic time, and keeps 3 × perplexity for each row.
MOST_ROWS = 500_000
MOST_NEIGHBOURS = 50_000_000
# Squared distances keep too few digits in an embedding wider than this.
WIDEST = 1e6


def auto_learning_rate(rows: int, exaggeration: float) -> float:
    return max(rows / exaggeration / 4, 50.0)


def prepare(dataset: Dataset, params: Mapping[str, Any], seed: int) -> Problem:
    X = table(dataset)
    all_rows = len(X)
    kept, notes = sample_rows(all_rows, params["sample"], seed)
    X = X[kept]
    _check_size(len(X), params["perplexity"])

    if params["standardize"]:
        X = _standardized(X)
        notes.append("scaled each feature to mean 0 and variance 1")
    if params["pca"] is not None and params["pca"] < X.shape[1]:
        scores, scale = principal_components(X, params["pca"])
        notes.append(f"reduced {X.shape[1]:,} features to {scores.shape[1]} principal components")
        with np.errstate(over="ignore"):
            X = matrix("X after PCA", (scores * scale).astype(X.dtype))
    elif params["pca"] is not None:
        notes.append(f"pca={params['pca']} keeps all {X.shape[1]} features as they are")

    if "init" in dataset.arrays:
        init = _given_start(dataset.arrays["init"], all_rows)[kept]
    else:
        init, start_notes = _start(X, params["init"], params["dimensions"], seed)
        notes += start_notes

    context = names(dataset, "class_names", "row_names")
    if "row_names" in context:
        context["row_names"] = context["row_names"][kept]
    held_out = {}
    if "y" in dataset.arrays:
        held_out["y"] = context["labels"] = class_numbers("y", dataset.arrays["y"], all_rows)[kept]

    rate = params["learning_rate"]
    if rate == "auto":
        rate = auto_learning_rate(len(X), params["exaggeration"])
    arguments = {
        "X": X,
        "init": init,
        "perplexity": float(params["perplexity"]),
        "iterations": int(params["iterations"]),
        "learning_rate": float(rate),
        "exaggeration": float(params["exaggeration"]),
    }
    return Problem(arguments, held_out, context, notes)


def _check_size(rows: int, perplexity: float) -> None:
    if rows < 4:
        raise DoesNotFit(f"t-SNE needs at least 4 rows, and the data has {rows}")
    if rows > MOST_ROWS:
        raise DoesNotFit(
            f"t-SNE takes at most {MOST_ROWS:,} rows, not {rows:,}; use --param sample=N"
        )
    highest = min(rows - 1, MOST_NEIGHBOURS // rows) / 3
    if perplexity > highest:
        raise DoesNotFit(
            f"perplexity {perplexity:g} is too high for {rows:,} rows; "
            f"the highest that fits is {math.floor(highest * 100) / 100:g}"
        )


def _standardized(X: Array) -> Array:
    result = np.empty_like(X)
    for column in range(X.shape[1]):
        values, _ = centred(X[:, column : column + 1], np.float64)
        values = values[:, 0] - values.mean()
        result[:, column] = values / (values.std() or 1)
    return result


def _given_start(init: Array, rows: int) -> Array:
    init = matrix("init", init)
    if init.shape not in ((rows, 2), (rows, 3)):
        raise BadInput(f"init must have {rows} rows and 2 or 3 columns, not the shape {init.shape}")
    far = np.flatnonzero(np.abs(init).max(axis=1) > WIDEST / 2)
    if far.size:
        raise BadInput(f"row {far[0]} of init is further than {WIDEST / 2:g} from the origin")
    return init


def _start(X: Array, kind: str, dimensions: int, seed: int) -> tuple[Array, list[str]]:
    """A start whose first axis has a standard deviation of about START_SPREAD."""
    # A stream of its own, or the start would repeat generated data that has the same seed.
    start = np.random.default_rng([seed, 1]).standard_normal((len(X), dimensions))
    notes = []
    if kind == "pca":
        scores, _ = principal_components(X, dimensions)
        spread = scores.std(axis=0)
        axes = int((spread > 1e-6 * spread[0]).sum())
        # No gradient leads out of a flat start, or parts points that start together.
        if axes < dimensions:
            notes.append(f"the data spans {axes} of {dimensions} axes; the rest start at random")
        if axes:
            repeats = len(np.unique(scores[:, :axes].astype(np.float32), axis=0)) < len(X)
            start[:, :axes] *= 0.01 * repeats * spread[:axes] / spread[0]
            start[:, :axes] += scores[:, :axes] / spread[0]
    # Rounding hides the last bits, in which one BLAS differs from another.
    return (start * START_SPREAD).astype(np.float32).astype(X.dtype), notes

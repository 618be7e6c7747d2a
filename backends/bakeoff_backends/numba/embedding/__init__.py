"""t-SNE in two or three dimensions."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from bakeoff import BadInput
from bakeoff_backends.numba.embedding.affinities import affinities
from bakeoff_backends.numba.embedding.descent import descend
from bakeoff_backends.numba.inputs import Array, matrix, not_finite
from bakeoff_backends.numba.team import Team, useful_threads

_ROWS_PER_THREAD = 600
_FARTHEST_START = 1e6  # Further out, float32 cannot take a small step.


def tsne(
    X: ArrayLike,
    init: ArrayLike,
    *,
    perplexity: float = 30.0,
    iterations: int = 1000,
    learning_rate: float | None = None,
    exaggeration: float = 12.0,
    threads: int = 1,
) -> Array:
    """Embed the rows of ``X``, starting from ``init`` (rows, 2 or 3). Returns float32.

    ``learning_rate`` is in scikit-learn's units, and by default follows its "auto" rule.
    ``exaggeration`` holds for the first 250 iterations. Nothing is random, and the result does
    not depend on ``threads``. Raises BadInput.
    """
    X, init = matrix(X, "X"), matrix(init, "init")
    rows = len(X)
    if init.shape not in ((rows, 2), (rows, 3)):
        raise BadInput(f"init must have {rows} rows and 2 or 3 columns, not shape {init.shape}")
    for name, array in ("X", X), ("init", init):
        if not (math.isfinite(array.min()) and math.isfinite(array.max())):
            raise not_finite(array, name)
    if np.abs(init).max() > _FARTHEST_START:
        raise BadInput(f"init must lie within {_FARTHEST_START:g} of the origin")
    if not 0 < perplexity <= (rows - 1) / 3:
        raise BadInput(
            f"perplexity must be above 0 and at most {(rows - 1) / 3:.6g} for {rows} rows, "
            f"not {perplexity}"
        )
    if iterations < 0:
        raise BadInput(f"iterations must be at least 0, not {iterations}")
    for name, value in ("exaggeration", exaggeration), ("learning_rate", learning_rate):
        if value is not None and not 0 < value < math.inf:
            raise BadInput(f"{name} must be a positive number, not {value}")
    rate = max(rows / exaggeration / 4, 50) if learning_rate is None else learning_rate

    with Team(useful_threads(threads, rows, _ROWS_PER_THREAD)) as team:
        P = affinities(X, perplexity, team)
        points = descend(P, init[P.order], iterations, float(rate), float(exaggeration), team)
    if not np.isfinite(points).all():
        raise BadInput(f"the descent diverged: try a learning_rate below {rate:g}")
    embedding = np.empty_like(points)
    embedding[P.order] = points
    return embedding

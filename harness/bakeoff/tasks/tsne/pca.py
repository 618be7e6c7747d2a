"""Centring and principal components that work at any magnitude."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bakeoff.tasks.inputs import blocks

Array = NDArray[Any]

# Above this, a full eigendecomposition takes longer than a randomised one.
LARGEST_EXACT = 1500


@np.errstate(under="ignore")
def centred(X: Array, dtype: Any) -> tuple[Array, float]:
    """X less a middling value of each column, within ±4, and the factor that undoes the scaling.

    The shift is one of the data's own values and the factor a power of two, so that equal
    distances between whole numbers stay equal.
    """
    some = np.sort(X[:: max(1, len(X) // 255)], axis=0)
    middle = some[len(some) // 2].astype(np.float64)
    # Halves, since a difference of finite values can overflow.
    reach = np.maximum(X.max(axis=0) / 2 - middle / 2, middle / 2 - X.min(axis=0) / 2).max()
    exponent = int(np.frexp(reach)[1])
    result = np.empty(X.shape, dtype)
    for block in blocks(*X.shape):
        result[block] = np.ldexp(X[block].astype(np.float64) / 2 - middle / 2, 2 - exponent)
    return result, 2.0 ** (exponent - 1)


def principal_components(X: Array, count: int) -> tuple[Array, float]:
    """Up to ``count`` columns of scores, as float64, and the factor that restores their size."""
    points, scale = centred(X, X.dtype if X.size > 1 << 22 else np.float64)
    points -= points.mean(axis=0, dtype=np.float64).astype(points.dtype)
    rows, features = points.shape
    count = min(count, rows, features)
    # Idle BLAS threads spin, and would disturb the timing that follows.
    with threadpool_limits(1):
        if min(rows, features) > LARGEST_EXACT:
            from sklearn.utils.extmath import randomized_svd

            left, lengths, _ = randomized_svd(points, count, random_state=0)
            scores = (left * lengths).astype(np.float64)
        elif features <= rows:
            axes = _leading(points, count)[1]
            scores = np.concatenate([points[block] @ axes for block in blocks(rows, features)])
        else:
            variances, left = _leading(points.T, count)
            scores = left * np.sqrt(np.maximum(variances, 0))
    largest = scores[np.abs(scores).argmax(axis=0), np.arange(count)]
    return scores * np.where(largest < 0, -1, 1), scale


def _leading(points: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues of pointsᵀ·points, and their vectors."""
    scatter = np.zeros((points.shape[1],) * 2)
    for block in blocks(len(points), points.shape[1], values=1 << 22):
        part = points[block].astype(np.float64)
        scatter += part.T @ part
    values, vectors = np.linalg.eigh(scatter)
    return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])

"""The cross-entropy loss of logits. Whatever the input, the arithmetic is float64."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bakeoff import BadInput
from bakeoff_backends.numba.elementary import exp, log_ratio
from bakeoff_backends.numba.inputs import Array, class_numbers, matrix
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.rows import NARROW, along, down, for_rows
from bakeoff_backends.numba.vectors import LANES, extract, largest, maximum, splat, total, where


def cross_entropy_loss(logits: ArrayLike, target: ArrayLike, *, threads: int = 1) -> float:
    """The mean over rows of −log softmax(logits)[target], in nats.

    A logit of -inf masks its class. A NaN or +inf gives NaN. Raises BadInput for a target that
    is not a class.
    """
    logits = matrix(logits, "logits")
    rows, classes = logits.shape
    target = class_numbers(target, "target", rows)
    mean = float(np.add.reduce(for_rows(_shares, threads, logits, target)))
    if math.isnan(mean) and (outside := (target < 0) | (target >= classes)).any():
        row = outside.argmax()
        raise BadInput(f"target is {target[row]} in row {row}, but there are {classes} classes")
    return mean


@inline
def _add(x: Any, rest: Any, ties: Any, single: bool) -> Any:
    """Sum exp(x), but count the largest logits apart: adding their 1 would hide a tiny loss."""
    return rest + where(x < 0, exp(x, single), x), ties + where(x == 0, splat(1.0, LANES), 0)


@inline
def _log1p(x: Any, single: bool) -> Any:
    rounded = 1 + x
    return log_ratio(rounded, splat(1.0, LANES), single) + (x - (rounded - 1)) / rounded


@inline
def _chosen(logits: Array, target: Array, row: int) -> float:
    return float(logits[row, target[row]]) if 0 <= target[row] < logits.shape[1] else np.nan


@kernel
def _shares(first: int, last: int, out: Array, logits: Array, target: Array) -> None:
    """Each row's loss over the number of rows, so that their sum cannot overflow."""
    (rows, classes), single = logits.shape, logits.itemsize == 4
    share, zero = 1 / rows, splat(0.0, LANES)
    if classes < NARROW and rows >= LANES:
        for start in range(first, last, LANES):
            row = min(start, rows - LANES)
            top, rest, ties = down(logits, row, 0), zero, zero
            for column in range(1, classes):
                top = maximum(top, down(logits, row, column))
            for column in range(classes):
                rest, ties = _add(down(logits, row, column) - top, rest, ties, single)
            logarithm = _log1p(rest + (ties - 1), single)
            for lane in range(LANES):
                behind = extract(top, lane) - _chosen(logits, target, row + lane)
                out[row + lane] = (behind + extract(logarithm, lane)) * share
    else:
        for row in range(first, last):
            top, rest, ties = splat(-np.inf, LANES), zero, zero
            for column in range(0, classes, LANES):
                top = maximum(top, along(logits, row, column, -np.inf))
            peak = largest(top)
            for column in range(0, classes, LANES):
                rest, ties = _add(along(logits, row, column, -np.inf) - peak, rest, ties, single)
            behind = peak - _chosen(logits, target, row)
            out[row] = (behind + math.log1p(total(rest) + (total(ties) - 1))) * share

"""The cross-entropy loss of logits. Exponentials take the logits' type, and the rest float64."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bakeoff import BadInput
from bakeoff_backends.numba.elementary import LIFT, lifted_exp, log_ratio
from bakeoff_backends.numba.inputs import Array, class_numbers, matrix
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.rows import along, down, for_rows, is_narrow
from bakeoff_backends.numba.vectors import (
    LANES,
    bitmask,
    convert,
    count_bits,
    is_single,
    largest,
    load,
    maximum,
    prefetch,
    splat,
    store,
    total,
    where,
)

_RUN = 32 * LANES  # Exponentials summed in their own type, before the sum is widened.


def cross_entropy_loss(logits: ArrayLike, target: ArrayLike, *, threads: int = 1) -> float:
    """The mean over rows of −log softmax(logits)[target], in nats.

    A logit of -inf masks its class. A NaN or +inf gives NaN. Raises BadInput for a target that
    is not a class.
    """
    logits = matrix(logits, "logits")
    rows, classes = logits.shape
    target = class_numbers(target, "target", rows)
    shares = _narrow_shares if is_narrow(logits) else _wide_shares
    mean = float(np.add.reduce(for_rows(shares, threads, logits, target)))
    if math.isnan(mean) and (outside := (target < 0) | (target >= classes)).any():
        row = outside.argmax()
        raise BadInput(f"target is {target[row]} in row {row}, but there are {classes} classes")
    return mean


# Each row gives its loss over the number of rows, so that the sum cannot overflow. The largest
# logits are counted apart from the rest, since adding their exp(0) would hide a tiny loss.


@inline
def _below_top(x: Any) -> Any:
    """LIFT·exp(x) where x < 0. It passes on a zero or a NaN."""
    return where(x < 0, lifted_exp(x), x)


@kernel
def _wide_shares(first: int, last: int, out: Array, logits: Array, target: Array) -> None:
    rows, classes = logits.shape
    for row in range(first, last):
        top = along(logits, row, 0, -np.inf)
        for column in range(LANES, classes, LANES):
            top = maximum(top, along(logits, row, column, -np.inf))
        peak, rest, ties = largest(top), splat(0.0, LANES), 0
        for start in range(0, classes, _RUN):
            run = splat(logits.dtype.type(0), LANES)
            for column in range(start, min(start + _RUN, classes), LANES):
                for line in range(0, LANES, 16 if is_single(logits) else 8):
                    prefetch(logits, (row + 1) * classes + column + line)
                x = along(logits, row, column, -np.inf) - peak
                run += _below_top(x)
                ties += count_bits(bitmask(x == 0))
            rest += convert(run, np.float64)
        chosen = logits[row, target[row]] if 0 <= target[row] < classes else np.nan
        out[row] = (np.float64(peak) - chosen + math.log1p(total(rest) / LIFT + (ties - 1))) / rows


@kernel
def _narrow_shares(first: int, last: int, out: Array, logits: Array, target: Array) -> None:
    rows, classes = logits.shape
    zero, one = splat(logits.dtype.type(0), LANES), splat(1.0, LANES)
    for start in range(first, last, LANES):
        row = min(start, rows - LANES)
        top, chosen, targets = zero - np.inf, zero + np.nan, load(target, row, LANES)
        for column in range(classes):
            x = down(logits, row, column)
            top, chosen = maximum(top, x), where(targets == column, x, chosen)
        rest, ties = zero, zero - 1
        for column in range(classes):
            x = down(logits, row, column) - top
            rest, ties = rest + _below_top(x), where(x == 0, ties + 1, ties)
        extra = convert(rest, np.float64) * (1 / LIFT) + convert(ties, np.float64)
        rounded = 1 + extra
        log1p = log_ratio(rounded, one, is_single(logits)) + (extra - (rounded - 1)) / rounded
        behind = convert(top, np.float64) - convert(chosen, np.float64)
        store(out, row, (behind + log1p) * (1 / rows))

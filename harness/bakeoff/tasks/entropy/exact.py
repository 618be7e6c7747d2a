"""The true values of the entropy tasks, and how far rounding can move an honest answer.

Sums are taken in a type wider than the input's, with formulas that neither overflow nor cancel.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.tasks.inputs import blocks

Array = NDArray[Any]


@dataclass(frozen=True)
class Truth:
    """The right output in nats, as float64, and the error allowed in each of its entries.

    ``may_overflow`` says that the sum is too large for the input's dtype, so ``inf`` is right too.
    """

    value: Array
    tolerance: Array
    may_overflow: bool = False


def rounding(dtype: np.dtype[Any], classes: int) -> float:
    """The relative error allowed in a sum of this many terms. Roundings add up as a random walk."""
    return float(np.finfo(dtype).eps) * (8 + 2 * math.sqrt(classes))


def entropy(p: Array) -> Truth:
    def terms(p: Array) -> tuple[Array, Array]:
        each = -p * _log_where(p > 0, p)
        return each, np.abs(each)

    return _sum_rows(terms, p)


def cross_entropy(p: Array, q: Array) -> Truth:
    def terms(p: Array, q: Array) -> tuple[Array, Array]:
        each = -p * _log_where(p > 0, q)
        return each, np.abs(each)

    return _sum_rows(terms, p, q)


def kl_divergence(p: Array, q: Array) -> Truth:
    def terms(p: Array, q: Array) -> tuple[Array, Array]:
        log_p, log_q = _log_where(p > 0, p), _log_where(p > 0, q)
        log_ratio = log_p - log_q
        # Close logarithms cancel, while the difference of close probabilities is exact.
        close = (p > 0) & (np.abs(log_ratio) < 0.1)
        log_ratio[close] = np.log1p((p[close] - q[close]) / q[close])
        return p * log_ratio, p * (np.abs(log_p) + np.abs(log_q))

    return _sum_rows(terms, p, q)


@np.errstate(all="ignore")
def cross_entropy_loss(logits: Array, target: Array) -> Truth:
    rows, classes = logits.shape
    losses = np.empty(rows, np.longdouble)
    for block in blocks(rows, classes):
        shifted = logits[block].astype(_wider(logits.dtype))
        each, top = np.arange(len(shifted)), shifted.argmax(axis=1)
        shifted -= shifted[each, top][:, None]
        others = np.exp(shifted)
        # The largest term is exactly 1, and adding it would round a tiny loss to 0.
        others[each, top] = 0
        losses[block] = np.log1p(others.sum(axis=1)) - shifted[each, target[block]]
    total = losses.sum()
    mean = np.asarray(total / rows, np.float64)
    limits = np.finfo(logits.dtype)
    relative = rounding(logits.dtype, classes) + float(limits.eps) * math.sqrt(rows)
    return Truth(mean, np.asarray(relative * np.maximum(mean, 1)), bool(total > limits.max))


def _wider(dtype: np.dtype[Any]) -> type[np.floating[Any]]:
    return np.float64 if dtype == np.float32 else np.longdouble


def _log_where(wanted: Array, values: Array) -> Array:
    logs: Array = np.log(values, out=np.zeros_like(values), where=wanted)
    return logs


@np.errstate(all="ignore")
def _sum_rows(terms: Callable[..., tuple[Array, Array]], *inputs: Array) -> Truth:
    """``terms`` gives each term of the sum, and the size of what an honest formula adds for it."""
    rows, classes = inputs[0].shape
    relative = max(rounding(array.dtype, classes) for array in inputs)
    wide = _wider(np.result_type(*inputs))
    value, tolerance = np.empty(rows), np.empty(rows)
    for block in blocks(rows, classes):
        parts = [array[block].astype(wide) for array in inputs]
        each, sizes = terms(*parts)
        size = sizes.sum(axis=1)
        # Rows sum to 1 only within rounding, and a library may divide that away.
        excess = sum(np.abs(part.sum(axis=1) - 1) for part in parts)
        value[block] = each.sum(axis=1) + 0.0
        tolerance[block] = relative * np.maximum(size, 1) + excess * (size + 1)
    return Truth(value, tolerance)

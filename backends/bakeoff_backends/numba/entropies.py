"""Entropy, cross-entropy and KL divergence. Whatever the input, the arithmetic is float64."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bakeoff import BadInput
from bakeoff_backends.numba.elementary import log_ratio
from bakeoff_backends.numba.inputs import Array, matrix
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.rows import along, down, for_rows, is_narrow
from bakeoff_backends.numba.vectors import LANES, convert, is_single, splat, store, total, where


def entropy(p: ArrayLike, *, threads: int = 1) -> Array:
    """−Σ p·log p of each row of ``p`` (rows, classes), in nats, as float64.

    Rows are not normalised. One with a negative value or a NaN gives NaN.
    """
    p = matrix(p, "p")
    return for_rows(_narrow_sums if is_narrow(p) else _wide_sums, threads, p, None, False)


def cross_entropy(p: ArrayLike, q: ArrayLike, *, threads: int = 1) -> Array:
    """−Σ p·log q of each row; ``inf`` where p > 0 and q = 0. Otherwise as ``entropy``."""
    return _of_pair(p, q, False, threads)


def kl_divergence(p: ArrayLike, q: ArrayLike, *, threads: int = 1) -> Array:
    """Σ p·log(p / q) of each row; ``inf`` where p > 0 and q = 0. Otherwise as ``entropy``."""
    return _of_pair(p, q, True, threads)


def _of_pair(p: ArrayLike, q: ArrayLike, relative: bool, threads: int) -> Array:
    p, q = matrix(p, "p"), matrix(q, "q")
    if p.shape != q.shape:
        raise BadInput(f"p and q must have the same shape, not {p.shape} and {q.shape}")
    if p.dtype != q.dtype:
        p, q = np.asarray(p, np.float64), np.asarray(q, np.float64)
    return for_rows(_narrow_sums if is_narrow(p) else _wide_sums, threads, p, q, relative)


@inline
def _terms(p: Any, q: Any, relative: bool) -> Any:
    """p·log(p / q) if ``relative``, or else p·log(1 / q)."""
    single = is_single(p)
    p, q = convert(p, np.float64), convert(q, np.float64)
    edge = where(q == 0, splat(np.inf, LANES), np.nan)
    logarithm = where(q > 0, log_ratio(p if relative else splat(1.0, LANES), q, single), edge)
    return where(p > 0, p * logarithm, where(p == 0, p, np.nan))


@kernel
def _wide_sums(
    first: int, last: int, out: Array, p: Array, q: Array | None, relative: bool
) -> None:
    """Sum the terms of rows ``first`` to ``last``. A ``q`` of None stands for ``p``."""
    for row in range(first, last):
        sums = splat(0.0, LANES)
        for column in range(0, p.shape[1], LANES):
            a = along(p, row, column, 0.0)
            sums += _terms(a, a if q is None else along(q, row, column, 0.0), relative)
        out[row] = total(sums)


@kernel
def _narrow_sums(
    first: int, last: int, out: Array, p: Array, q: Array | None, relative: bool
) -> None:
    for start in range(first, last, LANES):
        row, sums = min(start, len(p) - LANES), splat(0.0, LANES)
        for column in range(p.shape[1]):
            a = down(p, row, column)
            sums += _terms(a, a if q is None else down(q, row, column), relative)
        store(out, row, sums)

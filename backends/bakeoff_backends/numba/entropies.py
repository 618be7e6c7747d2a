"""Entropy, cross-entropy and KL divergence. Whatever the input, the arithmetic is float64."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bakeoff import BadInput
from bakeoff_backends.numba.elementary import log_ratio
from bakeoff_backends.numba.inputs import Array, matrix
from bakeoff_backends.numba.jit import inline, kernel
from bakeoff_backends.numba.rows import NARROW, along, down, for_rows
from bakeoff_backends.numba.vectors import LANES, splat, store, total, where


def entropy(p: ArrayLike, *, threads: int = 1) -> Array:
    """−Σ p·log p of each row of ``p`` (rows, classes), in nats, as float64.

    Rows are not normalised. One with a negative value or a NaN gives NaN.
    """
    p = matrix(p, "p")
    return for_rows(_sums, threads, p, None, False)


def cross_entropy(p: ArrayLike, q: ArrayLike, *, threads: int = 1) -> Array:
    """−Σ p·log q of each row; ``inf`` where p > 0 and q = 0. Otherwise as ``entropy``."""
    return for_rows(_sums, threads, *_pair(p, q), False)


def kl_divergence(p: ArrayLike, q: ArrayLike, *, threads: int = 1) -> Array:
    """Σ p·log(p / q) of each row; ``inf`` where p > 0 and q = 0. Otherwise as ``entropy``."""
    return for_rows(_sums, threads, *_pair(p, q), True)


def _pair(p: ArrayLike, q: ArrayLike) -> tuple[Array, Array]:
    p, q = matrix(p, "p"), matrix(q, "q")
    if p.shape != q.shape:
        raise BadInput(f"p and q must have the same shape, not {p.shape} and {q.shape}")
    return p, q


@inline
def _terms(p: Any, q: Any, relative: bool, single: bool) -> Any:
    """p·log(p / q) if ``relative``, or else p·log(1 / q)."""
    edge = where(q == 0, splat(np.inf, LANES), np.nan)
    logarithm = where(q > 0, log_ratio(p if relative else splat(1.0, LANES), q, single), edge)
    return where(p > 0, p * logarithm, where(p == 0, p, np.nan))


@kernel
def _sums(first: int, last: int, out: Array, p: Array, q: Array | None, relative: bool) -> None:
    """Sum the terms of rows ``first`` to ``last``. A ``q`` of None stands for ``p``."""
    classes, single = p.shape[1], p.itemsize == 4
    if classes < NARROW and len(p) >= LANES:
        for start in range(first, last, LANES):
            row, sums = min(start, len(p) - LANES), splat(0.0, LANES)
            for column in range(classes):
                a = down(p, row, column)
                sums += _terms(a, a if q is None else down(q, row, column), relative, single)
            store(out, row, sums)
    else:
        for row in range(first, last):
            sums = splat(0.0, LANES)
            for column in range(0, classes, LANES):
                a = along(p, row, column, 0.0)
                b = a if q is None else along(q, row, column, 0.0)
                sums += _terms(a, b, relative, single)
            out[row] = total(sums)

"""The logarithm and the exponential of float64 vectors.

Each takes ``single``, which shortens its series to about nine digits: enough for float32 inputs.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bakeoff_backends.numba.jit import inline
from bakeoff_backends.numba.vectors import convert, maximum, view

_LN2 = math.log(2)
_LN2_HEAD = math.floor(_LN2 * 2**32) / 2**32  # Few bits, so its multiples are exact.
_LN2_TAIL = 1.9082149292705877e-10
_ATANH = np.array([2 / (2 * k + 1) for k in range(11)])
_EXP = np.array([1 / math.factorial(k) for k in range(14)])
_LIFT = 2.0**128  # Takes subnormal numbers into the normal range.
_ROUNDER = 1.5 * 2.0**52  # Adding it leaves the nearest integer in the low bits.


@inline
def _series(x: Any, coefficients: Any, terms: int) -> Any:
    value = x * coefficients[terms - 1] + coefficients[terms - 2]
    for k in range(terms - 3, -1, -1):
        value = value * x + coefficients[k]
    return value


@inline
def log_ratio(a: Any, b: Any, single: bool) -> Any:
    """log(a / b) for 0 < a, b < 1e260. It never forms a / b, which could overflow or round to 1."""
    a, b = a * _LIFT, b * _LIFT
    doublings = (view(a, np.int64) - view(b, np.int64) + (1 << 51)) >> 52
    near = view(view(a, np.int64) - (doublings << 52), np.float64)
    s = (near - b) / (near + b)  # log(near / b) = 2 atanh(s), and |s| < 0.21.
    return s * _series(s * s, _ATANH, 6 if single else 11) + convert(doublings, np.float64) * _LN2


@inline
def exp(x: Any, single: bool) -> Any:
    """exp(x) for x <= 0, -inf included."""
    x = maximum(x, -760.0)
    rounded = x * (1 / _LN2) + _ROUNDER
    doublings = rounded - _ROUNDER
    rest = x - doublings * _LN2 if single else x - doublings * _LN2_HEAD - doublings * _LN2_TAIL
    lifted = view((view(rounded, np.int64) + (1023 + 128)) << 52, np.float64)
    return _series(rest, _EXP, 9 if single else 14) * lifted * (1 / _LIFT)

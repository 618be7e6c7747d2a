"""The logarithm and the exponential of vectors."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bakeoff_backends.numba.jit import inline
from bakeoff_backends.numba.vectors import convert, is_single, maximum, polynomial, reinterpret

_LIFT_BITS = 100
LIFT = 2.0**_LIFT_BITS  # Takes subnormal numbers, slow and imprecise, into the normal range.

_LN2 = math.log(2)
_LN2_HEAD = 0.693359375  # Nine bits, so its multiples are exact in float32 too.
_LN2_TAIL = -2.1219444005469057e-4
_ATANH = tuple(2 / (2 * k + 1) for k in range(11))
_EXP = tuple(1 / math.factorial(k) for k in range(14))


@inline
def log_ratio(a: Any, b: Any, short: bool) -> Any:
    """log(a / b) for float64 vectors with 0 < a, b < 1e270; to nine digits if ``short``.

    It never forms a / b, which could overflow or round to 1.
    """
    a, b = a * LIFT, b * LIFT
    doublings = (reinterpret(a) - reinterpret(b) + (1 << 51)) >> 52
    near = reinterpret(reinterpret(a) - (doublings << 52))
    s = (near - b) / (near + b)  # log(near / b) = 2 atanh(s), and |s| < 0.21.
    series = polynomial(s * s, _ATANH[:6]) if short else polynomial(s * s, _ATANH)
    return s * series + convert(doublings, np.float64) * _LN2


@inline
def lifted_exp(x: Any) -> Any:
    """LIFT·exp(x) for x <= 0, -inf included, in the type of x."""
    fraction_bits, bias = (23, 127) if is_single(x) else (52, 1023)
    x = maximum(x, -(bias + _LIFT_BITS) * _LN2)  # Here the power of two below becomes zero.
    rounder = 1.5 * (1 << fraction_bits)  # Adding it leaves the nearest integer in the low bits.
    rounded = x * (1 / _LN2) + rounder
    doublings = rounded - rounder
    power = reinterpret((reinterpret(rounded) + (bias + _LIFT_BITS)) << fraction_bits)
    rest = x - doublings * _LN2_HEAD - doublings * _LN2_TAIL
    return power * (polynomial(rest, _EXP[:8]) if is_single(x) else polynomial(rest, _EXP))

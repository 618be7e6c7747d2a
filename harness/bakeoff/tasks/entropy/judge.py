"""The verdict on an entropy task: every entry must be within rounding of the true value."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.output import Output
from bakeoff.tasks.entropy.exact import Truth
from bakeoff.tasks.task import Verdict

MOST_DIGITS = 17.0


@np.errstate(all="ignore")
def judge_values(truth: Truth, rows: int, output: Output) -> Verdict:
    """Judge ``output`` for an input of ``rows`` rows."""
    wanted = f"an array of shape {truth.value.shape}" if truth.value.ndim else "one number"
    if isinstance(output, dict):
        return Verdict(reasons=[f"returned {len(output)} arrays, not {wanted}"])
    if output.shape != truth.value.shape:
        return Verdict(reasons=[f"returned an array of shape {output.shape}, not {wanted}"])

    got, true = output.astype(np.float64).ravel(), truth.value.ravel()
    exact = (got == true) | (truth.may_overflow & (got == np.inf))
    error = np.where(exact, 0.0, np.abs(got - true))
    error[np.isnan(error)] = np.inf
    tolerance = np.where(np.isfinite(true), truth.tolerance.ravel(), 0.0)
    relative = np.where(exact, 0.0, np.where(np.isinf(error), np.inf, error / np.abs(true)))
    digits = np.clip(-np.log10(relative.max()), 0.0, MOST_DIGITS) + 0.0
    metrics = {"digits": float(digits), "max_error": float(error.max())}

    off = np.flatnonzero(error > tolerance)
    if not off.size:
        return Verdict(metrics)
    row = off[np.argmax(error[off] / tolerance[off])]
    subject = f"row {row}" if truth.value.ndim else "the loss"
    value = "NaN" if np.isnan(got[row]) else repr(float(got[row]))
    reason = f"{subject} is {value}, but the true value is {float(true[row])!r}"
    if np.isfinite(error[row]):
        reason += f" (off by {error[row]:.2g}; rounding explains {tolerance[row]:.2g})"
    if true.size > 1:
        reason += f"; {off.size:,} of {true.size:,} rows {'is' if off.size == 1 else 'are'} wrong"
    return Verdict(metrics, [reason + _likely_cause(got[off] / true[off], rows)])


def _likely_cause(ratios: NDArray[Any], rows: int) -> str:
    """Name the slip, if all wrong entries are off by the same well-known factor."""
    slips = {
        1 / math.log(2): "bits, not nats",
        1 / math.log(10): "logarithms to base 10, not nats",
        -1.0: "the wrong sign",
    }
    if rows > 1 and ratios.size == 1:
        slips[rows] = "a sum over the rows, not their mean"
    for factor, slip in slips.items():
        if np.allclose(ratios, factor, rtol=1e-4):
            return f". It looks like {slip}"
    return ""

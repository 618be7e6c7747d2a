"""Checks on callers' arrays. Compiled code reads memory unchecked, so shapes are settled here."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bakeoff import BadInput

Array = NDArray[Any]


def matrix(values: ArrayLike, name: str) -> Array:
    """``values`` as a C-ordered float32 or float64 matrix, copied only if it is not one."""
    array = np.asarray(values)
    if array.ndim != 2 or not array.size:
        raise BadInput(f"{name} must have rows and columns, but its shape is {array.shape}")
    if array.dtype.char not in "fd" or not array.dtype.isnative:
        if array.dtype.kind not in "biuf":
            raise BadInput(f"{name} must hold real numbers, not {array.dtype}")
        array = array.astype(np.float32 if array.itemsize <= 2 else np.float64)
    return np.ascontiguousarray(array)


def class_numbers(values: ArrayLike, name: str, rows: int) -> Array:
    """``values`` as int64, one for each row."""
    array = np.asarray(values)
    if array.shape != (rows,):
        raise BadInput(f"{name} must have one entry for each of {rows} rows, not {array.shape}")
    if array.dtype.kind not in "biu":
        raise BadInput(f"{name} must hold whole class numbers, not {array.dtype}")
    return np.ascontiguousarray(array, np.int64)


def not_finite(array: Array, name: str) -> BadInput:
    """The error for a matrix that holds a NaN or an infinity."""
    row = np.isfinite(array).all(axis=1).argmin()
    return BadInput(f"{name} has a value that is not finite in row {row}")

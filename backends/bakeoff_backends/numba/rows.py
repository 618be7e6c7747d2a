"""Reducing each row of a matrix to one number, with vectors and threads.

A wide row fills vectors by itself. Narrow rows would leave lanes empty, so they go side by side,
one to a lane.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import inline
from bakeoff_backends.numba.team import Team, useful_threads
from bakeoff_backends.numba.vectors import LANES, convert, load, load_first, load_strided

NARROW = 28  # Rows with fewer columns go side by side.
_VALUES_PER_THREAD = 400_000


def for_rows(function: Callable[..., None], threads: int, values: Array, *rest: Any) -> Array:
    """Fill and return ``out`` through calls of ``function(first, last, out, values, *rest)``."""
    rows = len(values)
    out = np.empty(rows)
    threads = useful_threads(threads, values.size, _VALUES_PER_THREAD)
    if threads == 1:
        function(0, rows, out, values, *rest)
    else:
        with Team(threads) as team:
            team.map(lambda span: function(*span, out, values, *rest), team.spans(rows))
    return out


@inline
def along(values: Array, row: int, column: int, fill: float) -> Any:
    """``values[row, column : column + LANES]`` as float64, with ``fill`` past the row's end."""
    at, left = row * values.shape[1] + column, values.shape[1] - column
    if left >= LANES:
        return convert(load(values, at, LANES), np.float64)
    return convert(load_first(values, at, left, fill), np.float64)


@inline
def down(values: Array, row: int, column: int) -> Any:
    """``values[row : row + LANES, column]`` as float64."""
    columns = values.shape[1]
    return convert(load_strided(values, row * columns + column, columns, LANES), np.float64)

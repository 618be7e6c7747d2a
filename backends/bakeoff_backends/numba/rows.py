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
from bakeoff_backends.numba.vectors import (
    LANES,
    is_single,
    load,
    load_first,
    load_strided,
    prefetch,
)

_NARROW = 28
_VALUES_PER_THREAD = 400_000


def is_narrow(values: Array) -> bool:
    """Whether the rows should go side by side."""
    return bool(values.shape[1] < _NARROW and len(values) >= LANES)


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
    """``values[row, column : column + LANES]``, with ``fill`` past the row's end."""
    at, left = row * values.shape[1] + column, values.shape[1] - column
    if left >= LANES:
        return load(values, at, LANES)
    return load_first(values, at, left, fill)


@inline
def down(values: Array, row: int, column: int) -> Any:
    """``values[row : row + LANES, column]``."""
    columns = values.shape[1]
    for line in range(0, LANES, 16 if is_single(values) else 8):
        prefetch(values, (row + 4 * LANES) * columns + column * LANES + line)
    return load_strided(values, row * columns + column, columns, LANES)

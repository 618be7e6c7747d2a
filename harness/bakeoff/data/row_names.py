"""Columns that only name the rows. As features they would give away a sorted file's labels."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bakeoff.data.table import Table

# With fewer rows than this, a real feature may well have a different value in each.
_ENOUGH_ROWS = 10
# Names stay names when a few of them repeat or are missing.
_DISTINCT_SHARE = 0.95


def names_rows(table: Table, index: int, numbers: NDArray[np.floating] | None) -> bool:
    """Whether a column is an index or row names. ``numbers`` is None for a column of text."""
    column, rows = table.columns[index], len(table.columns[index])
    unnamed = bool(table.names) and not table.names[index]
    if numbers is None:
        if not (unnamed or rows >= _ENOUGH_ROWS or len(table.columns) == 1):
            return False
        cells = column.cast(pa.string())
        return rows > 1 and pc.count_distinct(cells).as_py() > _DISTINCT_SHARE * rows
    if unnamed:
        whole = np.array_equal(numbers, np.floor(numbers), equal_nan=True)
        return whole and (index == 0 or _counts_rows(numbers))
    headless_text = not table.names and table.separator is not None and len(table.columns) > 2
    return headless_text and index == 0 and rows >= _ENOUGH_ROWS and _counts_rows(numbers)


def _counts_rows(numbers: NDArray[np.floating]) -> bool:
    """Whether the numbers, gaps aside, are the rows' own, counted from 0 or from 1."""
    offsets = (numbers - np.arange(len(numbers)))[~np.isnan(numbers)]
    return 2 * len(offsets) > len(numbers) and offsets[0] in (0, 1) and not np.ptp(offsets)

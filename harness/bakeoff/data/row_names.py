"""Columns that only name the rows. As features they would give away a sorted file's labels."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bakeoff.data.table import Table

# With fewer rows than this, a real feature may well have a different value in each.
_ENOUGH_ROWS = 10


def names_rows(table: Table, index: int, numbers: NDArray[np.floating] | None) -> bool:
    """Whether a column is an index or row names. ``numbers`` is None for a column of text."""
    column, rows = table.columns[index], len(table.columns[index])
    unnamed = bool(table.names) and not table.names[index]
    if numbers is None:
        if not (unnamed or rows >= _ENOUGH_ROWS or len(table.columns) == 1):
            return False
        cells = column.cast(pa.string())
        return rows > 1 and pc.count_distinct(cells).as_py() == rows
    if unnamed:
        whole = np.array_equal(numbers, np.floor(numbers))
        return whole and (index == 0 or _counts_rows(numbers))
    headless_text = not table.names and table.separator is not None and len(table.columns) > 2
    return headless_text and index == 0 and rows >= _ENOUGH_ROWS and _counts_rows(numbers)


def _counts_rows(numbers: NDArray[np.floating]) -> bool:
    return numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))

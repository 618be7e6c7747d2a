"""Numbers and categories side by side in one array, with a column for each category."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bakeoff.data.categories import ABSENT, Categories, spelling_notes
from bakeoff.data.memory import require_memory
from bakeoff.data.table import Table
from bakeoff.data.wording import column_title, column_titles, counted, feature_name, note_columns
from bakeoff.errors import BadInput

MOST_DISTINCT_VALUES = 100_000
MISSING_CATEGORY = "(missing)"
# Few enough rows to stay in the cache while they are filled column by column.
_BLOCK_ROWS = 4096


def require_few_values(table: Table, index: int) -> None:
    """Raise BadInput for a named column of text with too many distinct values."""
    column = table.columns[index]
    if table.names and table.names[index] and len(column) > MOST_DISTINCT_VALUES:
        distinct = pc.count_distinct(column.cast(pa.string())).as_py()
        if distinct > MOST_DISTINCT_VALUES:
            raise BadInput(
                f"{column_title(table.names, index)} is text with {distinct:,} distinct values, "
                f"too many to one-hot code; the limit is {MOST_DISTINCT_VALUES:,}. Remove the "
                "column or, if it only names the rows, its name."
            )


def assemble(
    table: Table,
    features: Sequence[int],
    numbers: dict[int, NDArray[np.floating]],
    categories: dict[int, Categories],
    notes: list[str],
) -> tuple[NDArray[np.floating], list[str], list[int]]:
    """X, with NaN for missing numbers; its columns' names; and the table's column behind each."""
    levels = {index: _levels(each) for index, each in categories.items()}
    rows = len(table.columns[0])
    width = len(features) + sum(len(each) - 1 for each in levels.values())
    typed = {numbers[index].dtype for index in features if index in numbers}
    dtype = np.result_type(*typed) if typed else np.dtype(np.float64)
    what = f"{rows:,} rows of {width:,} numbers"
    if levels:
        widest = max(levels, key=lambda index: len(levels[index]))
        title = column_title(table.names, widest)
        what += f", {len(levels[widest]):,} of them to one-hot code {title},"
    require_memory(rows * width * dtype.itemsize, what)

    names: list[str] = []
    sources: list[int] = []
    starts = {}
    for index in features:
        name, starts[index] = feature_name(table.names, index), len(names)
        names += [f"{name}={level}" for level in levels[index]] if index in levels else [name]
        sources += [index] * (len(names) - starts[index])

    X = np.zeros((rows, width), dtype)
    numeric = [(starts[index], numbers[index]) for index in features if index in numbers]
    for first in range(0, rows, _BLOCK_ROWS):
        block = slice(first, first + _BLOCK_ROWS)
        for start, values in numeric:
            X[block, start] = values[block]
    for index, each in categories.items():
        if len(levels[index]) < len(each.names):
            X[:, starts[index]] = each.codes
        else:
            # ABSENT wraps round to the last level, which is the missing cells' own.
            X[np.arange(rows), starts[index] + each.codes % len(levels[index])] = 1
    _note_categories(table.names, categories, levels, notes)
    return X, names, sources


def _levels(categories: Categories) -> list[str]:
    """The values that get a column each. True and false share one."""
    names = list(categories.names)
    if (categories.codes == ABSENT).any():
        return [*names, MISSING_CATEGORY]
    return names[1:] if [name.casefold() for name in names] == ["false", "true"] else names


def _note_categories(
    names: Sequence[str],
    categories: dict[int, Categories],
    levels: dict[int, list[str]],
    notes: list[str],
) -> None:
    if not categories:
        return
    into = sum(map(len, levels.values()))
    notes.append(f"One-hot coded {column_titles(names, list(categories))}, into {into:,}.")
    gaps = {i: count for i, each in categories.items() if (count := np.sum(each.codes == ABSENT))}
    step = f"Made a category of {counted(sum(gaps.values()), 'missing cell')} in"
    note_columns(notes, step, names, list(gaps))
    notes += spelling_notes({column_title(names, i): each for i, each in categories.items()})

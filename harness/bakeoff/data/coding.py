"""From a reader's cells to numbers that a task can use, with a note for each step taken."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bakeoff.data.categories import ABSENT, Categories, as_text, to_categories
from bakeoff.data.columns import read_numbers, refuse_strays
from bakeoff.data.dataset import Dataset
from bakeoff.data.label_column import find_column, label_array, outside_labels, to_classes
from bakeoff.data.memory import require_memory
from bakeoff.data.one_hot import assemble, require_few_values
from bakeoff.data.row_names import names_rows
from bakeoff.data.table import Matrix, Request, Table, row_number
from bakeoff.data.wording import column_title, counted, feature_name, listed, note_columns
from bakeoff.errors import BadInput


def code_table(table: Table, request: Request) -> Dataset:
    """Take out the label and row names, one-hot code text, and fill gaps. Raises BadInput."""
    _require_cells(len(table.columns[0]) if table.columns else 0, len(table.columns))
    notes = list(table.notes)
    label, classes = _table_classes(table, request, notes)
    if classes is not None and (kept := _labelled_rows(classes, table.place, notes)) is not None:
        table, classes = _some_rows(table, kept), replace(classes, codes=classes.codes[kept])

    words = [0] if table.words_first and label != 0 else []
    indices = [index for index in range(len(table.columns)) if index not in (label, *words)]
    numbers, decimals, number_notes = read_numbers(table, indices)
    notes += number_notes
    empty = [index for index, values in numbers.items() if np.isnan(values).all()]
    for index in sorted(set(indices) - set(numbers)):
        require_few_values(table, index)
    used = sorted(set(indices) - set(empty))
    naming = words + [i for i in used if names_rows(table, i, numbers.get(i))]
    if not table.words_first:
        note_columns(notes, "Left out, as names of the rows,", table.names, naming)
    note_columns(notes, "Left out, as empty,", table.names, empty)
    features = sorted(set(used) - set(naming))

    categories = {i: to_categories(table.columns[i]) for i in features if i not in numbers}
    X, feature_names, sources = assemble(table, features, numbers, categories, notes)
    _fill_gaps(X, lambda column: column_title(table.names, sources[column]), table.place, notes)
    row_names = table.row_names or (as_text(table.columns[naming[0]]).to_pylist() if naming else ())
    dataset = _dataset(X, classes, feature_names, row_names, notes)
    return replace(dataset, features=len(features), decimals=decimals)


def code_matrix(matrix: Matrix, request: Request) -> Dataset:
    """Take out the label and fill gaps. float32 stays so; the caller's array is never changed."""
    values, names, row_names = matrix.values, matrix.names, matrix.row_names
    notes = list(matrix.notes)
    rows, width = values.shape
    _require_cells(rows, width)
    dtype = np.dtype("float32" if values.dtype.name in ("float16", "float32") else "float64")
    require_memory(values.size * dtype.itemsize, f"{rows:,} rows of {width:,} numbers")
    sources = list(range(width))
    classes = None
    if matrix.labels is not None:
        labels = replace(request, label=matrix.labels)
        classes = to_classes(outside_labels(labels, rows)[0], "the label", notes)
    elif (label := find_column(request, names, width)) is not None:
        title = column_title(names, sources.pop(label))
        notes.append(f"The label is {title}.")
        classes = to_classes(label_array(values[:, label]), title, notes)
        values = np.delete(values, label, axis=1)
    elif request.label is not None:
        classes = _outside_classes(request, rows, notes)

    place: Callable[[int], str] = row_number
    if classes is not None and (kept := _labelled_rows(classes, row_number, notes)) is not None:
        values, classes = values[kept], replace(classes, codes=classes.codes[kept])
        row_names, place = _some_names(row_names, kept), _some_places(row_number, kept)
    X = np.asarray(values, dtype, order="C")
    if not np.isfinite(X).all():
        used = np.asarray(~np.isnan(X).all(axis=0))
        note_columns(notes, "Left out, as empty,", names, list(compress(sources, ~used)))
        X, sources = X.compress(used, axis=1), list(compress(sources, used))
        _fill_gaps(X, lambda column: column_title(names, sources[column]), place, notes)
    feature_names = [feature_name(names, i) for i in sources] if names or classes else []
    return _dataset(X, classes, feature_names, row_names, notes)


def _require_cells(rows: int, columns: int) -> None:
    if not (rows and columns):
        raise BadInput(f"there is no data: {counted(rows, 'row')}, {counted(columns, 'column')}")


def _table_classes(
    table: Table, request: Request, notes: list[str]
) -> tuple[int | None, Categories | None]:
    label = find_column(request, table.names, len(table.columns))
    if request.label is None:
        label = table.default_label
    elif label is None:
        return None, _outside_classes(request, len(table.columns[0]), notes)
    if label is None:
        return None, None
    title = column_title(table.names, label)
    notes.append(f"The label is {title}.")
    column = table.columns[label]
    if pa.types.is_string(column.type):
        refuse_strays(column, title, table.place)
    return label, to_classes(column, title, notes)


def _outside_classes(request: Request, rows: int, notes: list[str]) -> Categories:
    column, label_notes = outside_labels(request, rows)
    notes += label_notes
    return to_classes(column, "the label", notes)


def _as_row_names(classes: Categories) -> list[str]:
    """The labels, if each row has its own."""
    return (
        [classes.names[y] for y in classes.codes]
        if len(classes.names) == len(classes.codes)
        else []
    )


def _labelled_rows(
    classes: Categories, place: Callable[[int], str], notes: list[str]
) -> NDArray[np.intp] | None:
    """The rows that have a label, or None if all do."""
    absent = classes.codes == ABSENT
    if absent.all():
        raise BadInput("no row has a label")
    if not absent.any():
        return None
    first = place(int(np.argmax(absent)))
    notes.append(f"Left out {counted(absent.sum(), 'row')} without a label, first at {first}.")
    return np.flatnonzero(~absent)


def _some_rows(table: Table, kept: NDArray[np.intp]) -> Table:
    return replace(
        table,
        columns=[column.take(kept) for column in table.columns],
        row_names=_some_names(table.row_names, kept),
        place=_some_places(table.place, kept),
    )


def _some_names(names: Sequence[str], kept: NDArray[np.intp]) -> list[str]:
    return [names[row] for row in kept] if names else []


def _some_places(place: Callable[[int], str], kept: NDArray[np.intp]) -> Callable[[int], str]:
    return lambda row: place(int(kept[row]))


def _fill_gaps(
    X: NDArray[np.floating],
    title: Callable[[int], str],
    place: Callable[[int], str],
    notes: list[str],
) -> None:
    """Put the column's median for each NaN, in place. Raises BadInput for an infinity."""
    filled, total = [], 0
    for column in np.flatnonzero(~np.isfinite(X).all(axis=0)).tolist():
        values = X[:, column]
        if (infinite := np.isinf(values)).any():
            raise BadInput(
                f"{place(int(np.argmax(infinite)))}: {title(column)} is infinite. Correct it, or "
                "empty the cell if the value is missing."
            )
        gaps = np.isnan(values)
        values[gaps] = median = np.median(values[~gaps])
        filled.append(f"{title(column)} ({gaps.sum():,} × {median:.6g})")
        total += gaps.sum()
    if filled:
        step = f"Filled {counted(total, 'missing number')} with the column's median"
        notes.append(f"{step}: {listed(filled)}.")


def _dataset(
    X: NDArray[Any],
    classes: Categories | None,
    feature_names: Sequence[str],
    row_names: Sequence[str],
    notes: Sequence[str],
) -> Dataset:
    arrays = {"X": X} if X.shape[1] else {}
    if classes is not None:
        arrays["y"] = classes.codes
        row_names = row_names or _as_row_names(classes)
    if not arrays and not row_names:
        raise BadInput("every column is empty")
    return Dataset(arrays, feature_names, classes.names if classes else (), row_names, notes=notes)

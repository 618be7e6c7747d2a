"""What ``--label`` points to, and the classes in it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bakeoff.data.categories import (
    ABSENT,
    Categories,
    plain_spelling,
    spelling_notes,
    to_categories,
)
from bakeoff.data.formats.arrays import NPY_MAGIC, read_npy
from bakeoff.data.formats.compressed import first_bytes, unpacked
from bakeoff.data.formats.dialect import PADDING
from bakeoff.data.formats.frames import to_column
from bakeoff.data.formats.text import decode
from bakeoff.data.labels import class_numbers
from bakeoff.data.memory import require_memory
from bakeoff.data.numerals import matches, readings
from bakeoff.data.table import Request
from bakeoff.data.wording import counted, quoted
from bakeoff.errors import BadInput, unknown

_MOST_FRACTIONAL_CLASSES = 20


def find_column(request: Request, names: Sequence[str], width: int) -> int | None:
    """The label's column, from 0, or None if the labels are not in the table. Raises BadInput."""
    label = request.label
    if not isinstance(label, str | Integral):
        return None
    word = str(label).strip()
    forced = re.fullmatch(r"(name|column):(.+)", word) if word not in names else None
    how, word = forced.groups() if forced else (None, word)
    named = _named(word, names) if how != "column" else []
    number = int(word) if how != "name" and re.fullmatch(r"-?[0-9]{1,18}", word) else None
    in_range = number is not None and 1 <= number <= width
    if len(named) > 1:
        raise BadInput(
            f"columns {named[0] + 1} and {named[1] + 1} are both named {quoted(word)}. "
            "Give --label the number."
        )
    if named and in_range and named[0] + 1 != number:
        raise BadInput(
            f"--label {word} could be column {word}, or the column named {quoted(word)}. "
            f"Write column:{word} or name:{word}."
        )
    if named:
        return named[0]
    if number is not None and in_range:
        return number - 1
    if request.label_file:
        return None
    if number is not None:
        raise BadInput(f"--label {number} is no column: they are numbered from 1 to {width:,}")
    if not any(names):
        raise BadInput(
            f"--label {quoted(word)} is no file, and the columns have no names. Give a number from "
            f"1 to {width:,}, or, if the first row of a text file does hold names, --header."
        )
    printable = [name if name.isprintable() else repr(name) for name in names if name]
    raise unknown("label column or file", word, printable)


def outside_labels(request: Request, rows: int) -> tuple[pa.Array, list[str]]:
    """The labels in a file or an array, one for each of ``rows``, and notes on them."""
    if path := request.label_file:
        source = f"the file {quoted(path.name)}"
        try:
            column = _read_label_file(path)
        except (OSError, ValueError) as error:
            raise BadInput(f"in the labels, {path.name}: {error}") from error
    elif isinstance(request.label, os.PathLike):
        raise BadInput(f"no such file of labels: {os.fspath(request.label)}")
    else:
        source, column = "the array of labels", label_array(request.label)
    notes = [f"The labels are from {source}."]
    lines = path is not None and pa.types.is_string(column.type)
    if lines and len(column) > rows and len(filled := column.filter(matches(column, "."))) >= rows:
        column = filled
    if lines and len(column) == rows + 1:
        first, *rest = column.to_pylist()
        # pandas heads a Series that has no name with "0", which may also be a class.
        if first not in rest and not (readings(column[:1]) and first != "0"):
            column = column[1:]
            notes.append(f"Its first line, {quoted(first)}, is a header.")
    if len(column) != rows:
        raise BadInput(
            f"the data has {counted(rows, 'row')}, but {source} has {counted(len(column), 'label')}"
        )
    return column, notes


def label_array(values: object) -> pa.Array:
    """Labels from Python or from an array in a file, as a column."""
    shape = np.shape(values)  # type: ignore[call-overload]
    if not shape or shape[1:] not in ((), (1,)):
        raise BadInput(f"the labels must be one for each row, but their shape is {shape}")
    flat = np.ravel(values) if len(shape) > 1 else values  # type: ignore[call-overload]
    return to_column(flat, "the label")


def to_classes(column: pa.Array, title: str, notes: list[str]) -> Categories:
    """Classes in sorted order. Numbers sort as numbers, and "1", "+1" and "1.0" are one class."""
    numbers = _as_numbers(column)
    if numbers is None:
        categories = to_categories(column)
        notes += spelling_notes({title: categories})
        return categories
    present = ~np.isnan(numbers)
    y = np.full(len(numbers), ABSENT)
    y[present], names = class_numbers(numbers[present] + 0.0)
    whole = np.array_equal(numbers, np.floor(numbers), equal_nan=True)
    if not whole and len(names) > max(_MOST_FRACTIONAL_CLASSES, present.sum() / 3):
        raise BadInput(
            f"{title} holds measurements, not classes: {len(names):,} distinct numbers, with "
            f"fractions, in {present.sum():,} rows. Choose another label, or bin this one."
        )
    return Categories(y, names)


def _as_numbers(column: pa.Array) -> NDArray[np.float64] | None:
    if pa.types.is_floating(column.type):
        return np.asarray(column)
    encoded = column.dictionary_encode()
    distinct = encoded.dictionary
    found = readings(distinct)
    # Codes such as "007", and numbers too long for a float, differ in ways that floats lose.
    if len(found) != 1 or matches(distinct, r"^0[0-9]|^-?[0-9]{16,}$").any():
        return None
    values = next(iter(found.values())).values
    # Beside 1, 2 and 3, "None" is more likely a class than a gap.
    if np.isnan(values).all() or matches(distinct, "(?i)^none$").any():
        return None
    return values[np.asarray(encoded.indices, np.intp)]


def _named(word: str, names: Sequence[str]) -> list[int]:
    exact = [index for index, name in enumerate(names) if name and name == word]
    plain = plain_spelling(word)
    return exact or [i for i, name in enumerate(names) if name and plain_spelling(name) == plain]


def _read_label_file(path: Path) -> pa.Array:
    with path.open("rb") as file:
        stream = unpacked(file)
        require_memory(20 * stream.seek(0, os.SEEK_END), "reading it")
        if first_bytes(stream).startswith(NPY_MAGIC):
            return label_array(read_npy(stream))
        lines = [line.strip(PADDING) for line in decode(stream.read()).rstrip(PADDING).split("\n")]
    for separator in ",;\t":
        if len(set(lines)) == len(lines) > 2 and all(separator in line for line in lines):
            raise BadInput("it has several columns, where one label a line is needed")
    unquoted = [line[1:-1] if line[:1] == '"' == line[1:][-1:] else line for line in lines]
    return pa.array(unquoted, pa.string())

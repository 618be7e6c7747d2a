"""Telling numbers from categories, column by column."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bakeoff.data.numerals import (
    COMMA,
    NO_MARK,
    PATTERN,
    POINT,
    Reading,
    matches,
    readings,
    without_missing,
)
from bakeoff.data.table import Table
from bakeoff.data.wording import column_title, listed, note_columns, quoted
from bakeoff.errors import BadInput

_COLUMNS_AT_ONCE = 1000
_FEW = 10
# Whole numbers and a few words may be a set of codes: chromosomes, playing cards, school years.
_FEW_CODES = 30
# What was surely meant as a number: "(12.5)", "12.5-", "<0.1", "1,23,456".
_NEARLY_A_NUMBER = r"^[(<>~≈≤≥$€£ +−-]*\p{Nd}[\p{Nd}.,' ]*[)*%€ +-]*$"
_RUN_OF_NUMBERS = r"^([-+]?[0-9.?]+ +)+[-+]?[0-9]*\.[0-9]*( +[-+]?[0-9.?]+)*$"


def read_numbers(
    table: Table, indices: Sequence[int]
) -> tuple[dict[int, NDArray[np.floating]], int | None, list[str]]:
    """Those of the columns that hold numbers, the most decimals typed in them, and notes.

    Raises BadInput for a word among numbers, and for "1,234" where nothing shows what it means.
    """
    columns = table.columns
    numbers = {i: np.asarray(columns[i]) for i in indices if pa.types.is_floating(columns[i].type)}
    found = _read_columns(columns, [i for i in indices if pa.types.is_string(columns[i].type)])
    marks = {mark for each in found.values() if len(each) == 1 for mark in each} - {NO_MARK}
    chosen: dict[int, Reading] = {}
    with_commas = []
    for index, each in found.items():
        if not each:
            refuse_strays(columns[index], column_title(table.names, index), table.place)
            continue
        mark = _choose_mark(table, index, each, marks)
        chosen[index] = each[mark]
        if mark == COMMA:
            with_commas.append(index)
    notes: list[str] = []
    note_columns(notes, "The decimal mark is a comma in", table.names, with_commas)
    if units := [f"{column_title(table.names, i)} ({r.unit})" for i, r in chosen.items() if r.unit]:
        notes.append(f"Read as numbers, without the sign: {listed(units)}.")
    numbers |= {index: reading.values for index, reading in chosen.items()}
    return numbers, max((reading.decimals for reading in chosen.values()), default=None), notes


def _read_columns(
    columns: Sequence[pa.Array], indices: Sequence[int]
) -> dict[int, dict[str, Reading]]:
    """Each column's readings. In a wide table, runs of numeric columns are read in one call."""
    found = {}
    for start in range(0, len(indices), _COLUMNS_AT_ONCE):
        run = indices[start : start + _COLUMNS_AT_ONCE]
        wide = len(run) == _COLUMNS_AT_ONCE > len(columns[0])
        joint = readings(pa.concat_arrays([columns[i] for i in run])) if wide else {}
        if len(joint) == 1:
            [(mark, reading)] = joint.items()
            for index, values in zip(run, reading.values.reshape(len(run), -1), strict=True):
                found[index] = {mark: Reading(values, reading.decimals, reading.unit)}
        else:
            found |= {index: readings(columns[index]) for index in run}
    return found


def _choose_mark(table: Table, index: int, found: Mapping[str, Reading], marks: set[str]) -> str:
    """The column's decimal mark. ``marks`` are those that other columns are sure to use."""
    if len(found) == 1:
        return next(iter(found))
    cells = without_missing(table.columns[index])
    written = COMMA if matches(cells, COMMA).any() else POINT
    marked = matches(cells, f"[{written}]")
    if written == POINT and table.separator in (None, COMMA):
        return POINT
    if len(marks) == 1:
        return next(iter(marks))
    if written == POINT and table.separator != ";":
        return POINT
    # Thousands are grouped only from 1,000 up, so a mark in every cell is most likely decimal.
    if table.separator == ";" and marked.sum() == len(cells) - cells.null_count:
        return written
    row = int(np.argmax(marked))
    values = sorted(f"{reading.values[row]:.12g}" for reading in found.values())
    raise BadInput(
        f"{table.place(row)}, {column_title(table.names, index)}: {quoted(cells[row].as_py())} "
        f"could mean {' or '.join(values)}. Save the file with decimal points, commas between "
        "fields, and no thousands separators."
    )


def refuse_strays(column: pa.Array, title: str, place: Callable[[int], str]) -> None:
    """Raise if a column is numbers but for slips, which one-hot coding would hide."""
    cells = without_missing(column).drop_null()
    runs = matches(cells[:_FEW], _RUN_OF_NUMBERS)
    if 2 * runs.sum() > len(runs):
        run = cells[int(np.argmax(runs))]
        raise BadInput(
            f"{place(pc.index(column, run).as_py())}: {title} holds several numbers in one "
            f"cell, {quoted(run.as_py())}. Use one separator between all fields; if it is "
            "any white space, add 'sep= ' as a first line."
        )
    counted = pc.value_counts(cells)
    values, counts = counted.field("values"), np.asarray(counted.field("counts"))
    fits = max((matches(values, p) for p in PATTERN.values()), key=lambda fit: counts[fit].sum())
    nearly = matches(values, _NEARLY_A_NUMBER) & ~fits
    words = ~fits & ~nearly
    if not fits.any() or fits.all() or 2 * counts[~words].sum() <= counts.sum():
        return
    few = _FEW_CODES if matches(values, r"^[0-9]{1,2}$")[fits].all() else _FEW
    grades = len(values) <= few and counts[~fits].min() > 1 and 2 * len(values) <= counts.sum()
    codes = words.sum() > _FEW and counts[words].sum() > 0.05 * counts.sum()
    if grades or codes:
        return
    stray = values[int(np.argmin(fits))]
    raise BadInput(
        f"{place(pc.index(column, stray).as_py())}: {title} holds numbers, but "
        f"{quoted(stray.as_py())} is not one like the others. Correct it, empty the cell if the "
        "value is missing, or remove the row if it is not data."
    )

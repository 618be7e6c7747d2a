"""Finding the table in a page of cells: past titles and comments, and above a row of totals."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data.header import Decision, decide
from bakeoff.data.numerals import NO_NUMBER, readings, to_number
from bakeoff.data.table import Request, Table
from bakeoff.data.wording import counted, quoted
from bakeoff.errors import BadInput

SAMPLE_ROWS = 1000

COMMENT = re.compile(r"(#+|%|//)(\s|$)")
_RULE = re.compile(r"[-–—=]*")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|suma):?", re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    """A row that is not empty: the line it starts on, from 1, and its trimmed cells."""

    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Layout:
    """Where the data starts, as an index into the records, how wide it is, and its names."""

    start: int
    width: int
    names: Sequence[str] = ()
    notes: Sequence[str] = ()


def _usual_width(records: Sequence[Record]) -> int:
    """The length of row that most of the cells are in."""
    rows = Counter(len(each.cells) for each in records if not _is_comment(each))
    return max(rows, key=lambda width: (rows[width] * min(width, 3), -width), default=1)


def find_layout(records: Sequence[Record], request: Request, unit: str) -> Layout:
    """The layout, from a page's first records. ``unit`` is "line" or "row". Raises BadInput."""
    if not records:
        raise BadInput("there is no data in it")
    width = _usual_width(records)
    top = _first_full_row(records, width)
    commented = _commented_header(records, top, width) if request.header is not False else None
    names = commented or _as_names(records[top], records[top + 1 :], width)
    top -= bool(commented)
    place = f"{unit} {records[top].line}"
    rest = [each.cells for each in records[top + 1 :] if len(each.cells) == width]

    if request.header is not None:
        decision = Decision(request.header, f"--{'' if request.header else 'no-'}header says so")
    elif len(names) == width:
        decision = decide(names, rest, request.label, place)
    else:
        decision = Decision(False, "")
    if decision.header and len(names) != width:
        raise ragged(records[top], width, unit)

    if not decision.header:
        # With no header to mark the table's top, a sparse row above it may well be data.
        top = next((i for i in range(top) if not _is_title(records[i], rest)), top)
    notes = []
    if top:
        notes.append(
            f"Left out {counted(top, unit)} above the table, "
            f"from {quoted(' '.join(records[0].filled))}."
        )
    if decision.header:
        notes.append(f"{place.capitalize()} is a header: {decision.why}.")
        return Layout(top + 1, width, names, notes)
    notes.append(f"{place.capitalize()} is data, not a header: {decision.why}.")
    return Layout(top, width, (), notes)


def ragged(record: Record, width: int, unit: str) -> BadInput:
    """The error for a row of the wrong length."""
    return BadInput(
        f"{unit} {record.line:,} has {counted(len(record.cells), 'field')}, but the table has "
        f"{counted(width, 'column')}. It starts with {quoted(record.cells[0])}."
    )


def to_table(
    columns: Sequence[pa.Array],
    layout: Layout,
    place: Callable[[int], str],
    separator: str | None = None,
    words_first: bool = False,
) -> Table:
    """The table in ``columns`` of trimmed text, without repeated headers and a row of totals."""
    columns, names, notes = list(columns), list(layout.names), list(layout.notes)
    while len(columns) > 1 and not any(names[-1:]) and _is_blank(columns[-1]):
        del columns[-1], names[-1:]
    kept = np.flatnonzero(~rows_equal_to(columns, names)) if names else np.arange(len(columns[0]))
    if repeats := len(columns[0]) - len(kept):
        notes.append(f"Left out {counted(repeats, 'row')} that repeated the header.")
    if names and len(kept) > 1 and all(_RULE.fullmatch(each[0].as_py()) for each in columns):
        notes.append("Left out the row of dashes under the header.")
        kept = kept[1:]
    if len(kept) < len(columns[0]):
        columns = [column.take(kept) for column in columns]
    if _ends_in_totals(columns):
        notes.append("Left out the last row, which holds totals.")
        columns = [column[:-1] for column in columns]
    return Table(
        columns,
        names,
        notes,
        lambda row: place(int(kept[row])),
        separator=separator,
        words_first=words_first,
    )


def rows_equal_to(columns: Sequence[pa.Array], cells: Sequence[str]) -> np.ndarray:
    """Which rows hold exactly these cells."""
    equal = np.ones(len(columns[0]), bool)
    for column, cell in zip(columns, cells, strict=True):
        equal &= np.asarray(pc.equal(column, cell))
        if not equal.any():
            break
    return equal


def _is_blank(column: pa.Array) -> bool:
    return not pc.max(pc.binary_length(column)).as_py()


def _is_comment(record: Record) -> bool:
    return bool(COMMENT.match(record.cells[0]))


def _is_title(record: Record, rest: Sequence[Sequence[str]]) -> bool:
    words, *others = record.filled
    alone = not others and to_number(words) is None and words not in NO_NUMBER
    return _is_comment(record) or (alone and not any(words in row for row in rest))


def _first_full_row(records: Sequence[Record], width: int) -> int:
    """The index of the first record that is neither a comment nor too bare to be in the table."""
    rows = [each for each in records[:50] if len(each.cells) == width]
    used = [column for column in range(width) if any(each.cells[column] for each in rows)]
    for index, record in enumerate(records):
        cells, filled = record.cells, len(record.filled)
        # A header may leave the index column unnamed, or name it "#".
        corner = bool(used) and len(cells) == width and not cells[used[0]]
        numbered = any(to_number(each.cells[0]) is not None for each in records[index + 1 :][:1])
        comment = _is_comment(record) and not (
            numbered and len(cells) == width and len(cells[0]) == 1
        )
        before_gap = _gap_follows(records, index) and filled < len(used) - corner
        if not comment and not before_gap and 2 * (filled + corner) > len(used):
            return index
    return 0


def _gap_follows(records: Sequence[Record], index: int) -> bool:
    """Whether an empty line sets this record off from fuller ones, as under an export's details."""
    for above, below in zip(records[index:10], records[index + 1 :], strict=False):
        if below.line > above.line + 1:
            return len(below.filled) > len(records[index].filled) and not any(
                to_number(cell) is not None for cell in below.filled
            )
    return False


def _commented_header(records: Sequence[Record], top: int, width: int) -> list[str] | None:
    """The names in a comment right above rows with numbers, as ``numpy.savetxt`` writes them."""
    if top == 0 or not _is_comment(records[top - 1]):
        return None
    first, *others = records[top - 1].cells
    names = [*filter(None, [COMMENT.sub("", first, count=1).strip()]), *others]
    numeric = all(to_number(cell) is not None for cell in records[top].cells[1:-1] or ["0"])
    some = any(to_number(cell) is not None for cell in records[top].cells)
    return names if len(names) == width and numeric and some else None


def _as_names(record: Record, below: Sequence[Record], width: int) -> list[str]:
    """The record's cells, lined up with the columns where it is a field short or long."""
    cells = list(record.cells)
    rows = [each.cells for each in below if len(each.cells) == width]
    while len(cells) > width and not cells[-1]:
        cells.pop()
    while len(cells) < width and rows and not any(row[len(cells)] for row in rows):
        cells.append("")
    # R's write.table gives the column of row names no field in the header.
    if len(cells) == width - 1 and len({row[0] for row in rows}) == len(rows) > 1:
        cells.insert(0, "")
    return cells


def _ends_in_totals(columns: Sequence[pa.Array]) -> bool:
    """Whether the last row calls itself a total, and some column does add up to it."""
    if len(columns[0]) < 3 or not any(_TOTAL.fullmatch(c[-1].as_py()) for c in columns[:3]):
        return False
    return any(
        reading.values[-1] != 0 and np.isclose(np.nansum(reading.values[:-1]), reading.values[-1])
        for column in columns
        for reading in readings(column).values()
    )

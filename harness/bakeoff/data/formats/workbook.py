"""Excel workbooks, through openpyxl."""

from __future__ import annotations

from dataclasses import replace
from typing import IO, Any

import pyarrow as pa

from bakeoff.data.formats.dialect import PADDING
from bakeoff.data.layout import SAMPLE_ROWS, Record, find_layout, to_table
from bakeoff.data.memory import require_memory
from bakeoff.data.table import Request, Table
from bakeoff.data.wording import counted, quoted
from bakeoff.errors import BadInput


def read_workbook(stream: IO[bytes], request: Request) -> Table:
    """The first visible sheet that holds a table. A formula gives its last saved value."""
    import openpyxl

    book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    records: list[Record] = []
    title = ""
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible" and not _is_table(records):
            found = _records(sheet)
            if _is_table(found) or not records:
                records, title = found, sheet.title
    layout = find_layout(records[:SAMPLE_ROWS], request, "row")
    data = records[layout.start :]
    if not data:
        raise BadInput("it has a header but no rows of data")
    if others := len(book.worksheets) - 1:
        note = f"Read the sheet {quoted(title)}, and left out {counted(others, 'other')}."
        layout = replace(layout, notes=[note, *layout.notes])
    columns = [pa.array(cells) for cells in zip(*(each.cells for each in data), strict=True)]
    return to_table(columns, layout, lambda row: f"row {data[row].line:,}")


def _is_table(records: list[Record]) -> bool:
    """False for a cover sheet, with its few lines of text."""
    return sum(len(record.filled) > 1 for record in records[:SAMPLE_ROWS]) > 1


def _records(sheet: Any) -> list[Record]:
    # Some programs write a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    rows: dict[int, list[str]] = {}
    width = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = [_text(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows[line], width = cells, max(width, len(cells))
    require_memory(16 * len(rows) * width, f"{len(rows):,} rows of {width:,} columns")
    return [Record(line, cells + [""] * (width - len(cells))) for line, cells in rows.items()]


def _text(value: Any) -> str:
    """A cell as a CSV file would have it, so that both are read by the same rules."""
    return "" if value is None else str(value).removesuffix(" 00:00:00").strip(PADDING)

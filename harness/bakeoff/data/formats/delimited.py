"""Delimited text, and word vectors in GloVe's or word2vec's text form. Arrow does the parsing."""

from __future__ import annotations

import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from bakeoff.data.formats.dialect import (
    PADDING,
    SEPARATORS,
    SPACE,
    Dialect,
    find_dialect,
    single_spaced,
)
from bakeoff.data.formats.text import first_lines
from bakeoff.data.layout import (
    SAMPLE_ROWS,
    Layout,
    Record,
    find_layout,
    ragged,
    rows_equal_to,
    to_table,
)
from bakeoff.data.memory import require_memory
from bakeoff.data.table import Request, Table
from bakeoff.errors import BadInput

_BLOCK_BYTES = 2**24
# What Arrow and Python need for a column, however short.
_BYTES_A_COLUMN = 3000


def read_delimited(text: str, request: Request) -> Table:
    """The table in ``text``, whose lines end in "\\n". Raises BadInput, naming the line."""
    dialect = find_dialect(text)
    text = _tightened(text, dialect)
    lines = first_lines(text, SAMPLE_ROWS)
    sample = list(dialect.records(lines))
    layout = _layout(sample, dialect, request)
    if layout.start == len(sample):
        raise BadInput("it has a header but no rows of data")
    rows = text.count("\n")
    require_memory(
        (8 * rows + _BYTES_A_COLUMN) * layout.width, f"{rows:,} lines of {layout.width:,} columns"
    )

    def data_records(strict: bool = False) -> Iterator[Record]:
        """Slow, but it knows each row's line, which Arrow does not."""
        return islice(dialect.records(io.StringIO(text), strict), layout.start, None)

    above = "".join(lines[: sample[layout.start].line - 1])
    try:
        columns = _parse(_to_buffer(text)[len(above.encode()) :], dialect, layout.width)
    except pa.ArrowInvalid as error:
        for record in data_records():
            if len(record.cells) != layout.width:
                raise ragged(record, layout.width, "line") from error
        raise BadInput(f"it is not delimited text: {error}") from error
    if dialect.quote and dialect.quote in text and _spans_lines(columns):
        # An unclosed quote in the last column swallows the rows below it, and Arrow says nothing.
        deque(data_records(strict=True), maxlen=0)

    if (empty := rows_equal_to(columns, [""] * len(columns))).any():
        columns = [column.filter(~empty) for column in columns]
    notes = [*_describe(dialect, layout.width, len(columns[0])), *layout.notes]
    return to_table(
        columns,
        replace(layout, notes=notes),
        lambda row: f"line {next(islice(data_records(), row, None)).line:,}",
        dialect.separator,
        words_first=dialect.quote is None,
    )


def _layout(sample: list[Record], dialect: Dialect, request: Request) -> Layout:
    if dialect.announced_rows is not None:
        return Layout(0, len(sample[0].cells))
    if dialect.quote is None and not request.header:
        # Words such as "#" are not comments here, so only the numbers can show a header.
        numbers = [Record(each.line, each.cells[1:]) for each in sample]
        layout = find_layout(numbers, replace(request, label=None), "line")
        names = sample[0].cells if layout.names else ()
        return replace(layout, width=layout.width + 1, names=names)
    return find_layout(sample, request, "line")


def _tightened(text: str, dialect: Dialect) -> str:
    """The text without the spaces that would mislead Arrow. Its lines keep their numbers."""
    if dialect.separator == SPACE:
        return single_spaced(text)
    if dialect.quote and SPACE in text and f" {dialect.quote}" in text:
        # Arrow honours a quote only as a field's first character.
        return re.sub(f"([{dialect.separator}\n]) +(?={dialect.quote})", r"\1", text)
    return text


def _to_buffer(text: str) -> pa.Buffer:
    """In Arrow's own memory: its reading thread can hang Python's exit if it has to free ours."""
    encoded = text.encode()
    buffer = pa.allocate_buffer(len(encoded))
    pa.FixedSizeBufferWriter(buffer).write(encoded)
    return buffer


def _parse(body: pa.Buffer, dialect: Dialect, width: int) -> list[pa.Array]:
    """The columns, as trimmed text."""
    names = [str(column) for column in range(width)]
    # A block has to hold a whole row, and costs time for each column.
    block_size = min(max(_BLOCK_BYTES, 2048 * width), 2**30)
    filler = PADDING + dialect.separator
    table = csv.read_csv(
        pa.BufferReader(body),
        csv.ReadOptions(column_names=names, block_size=block_size, use_threads=False),
        csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote or False,
            newlines_in_values=True,
            invalid_row_handler=lambda row: "error" if row.text.strip(filler) else "skip",
        ),
        # Arrow would build a table of each list's default words for every column.
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=[],
            true_values=[],
            false_values=[],
        ),
    )
    columns: list[pa.Array] = table.columns
    del table
    # In place, so that only one column at a time is held twice.
    for index, chunks in enumerate(columns):
        columns[index] = pc.utf8_trim(chunks.combine_chunks(), PADDING)
    return columns


def _spans_lines(columns: list[pa.Array]) -> bool:
    return any(b"\n" in bytes(column.buffers()[2] or b"") for column in columns)


def _describe(dialect: Dialect, width: int, rows: int) -> list[str]:
    if dialect.quote is not None:
        return [f"Fields are separated by {SEPARATORS[dialect.separator]}."] if width > 1 else []
    notes = [f"Read as word vectors: each line is a word and {width - 1:,} numbers."]
    if dialect.announced_rows not in (None, rows):
        notes.append(f"Line 1 announces {dialect.announced_rows:,} rows, but there are {rows:,}.")
    return notes

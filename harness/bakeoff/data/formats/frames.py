"""Tables whose columns have types: parquet, Feather and DataFrames."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data.memory import require_memory
from bakeoff.data.table import Table
from bakeoff.data.wording import quoted
from bakeoff.errors import BadInput

_INDEX_NOTE = "The index names the rows, and is not a feature."


def read_parquet(stream: IO[bytes]) -> Table:
    """A parquet file's table. Its size is checked from the footer, before any of it is read."""
    from pyarrow import parquet

    # Arrow's threads can hang Python's exit once they have read through a Python stream.
    file = parquet.ParquetFile(stream, pre_buffer=False)
    groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
    cells = sum(group.column(i).num_values for group in groups for i in range(group.num_columns))
    size = max(8 * cells, sum(group.total_byte_size for group in groups))
    require_memory(size, f"{file.metadata.num_rows:,} rows with {cells:,} cells")
    return from_arrow(file.read(use_threads=False))


def read_feather(stream: IO[bytes]) -> Table:
    """A Feather (Arrow IPC) file's table."""
    reader = pa.ipc.open_file(stream, options=pa.ipc.IpcReadOptions(use_threads=False))
    batches, size = [], 0
    for number in range(reader.num_record_batches):
        batches.append(reader.get_batch(number))
        size += batches[-1].nbytes
        require_memory(size, "its first rows alone")
    return from_arrow(pa.Table.from_batches(batches, reader.schema))


def from_arrow(table: pa.Table) -> Table:
    """An Arrow table. What pandas saved as its index names the rows."""
    saved = (table.schema.pandas_metadata or {}).get("index_columns", [])
    named = list(zip(table.column_names, table.columns, strict=True))
    index = [column for name, column in named if name in saved]
    row_names = [str(name) for name in index[0].to_pylist()] if index else []
    return _table([(name, column) for name, column in named if name not in saved], row_names)


def from_dataframe(frame: Any) -> Table:
    """A pandas DataFrame. Its index names the rows."""
    require_memory(8 * frame.size, f"{len(frame):,} rows of {frame.shape[1]:,} columns")
    counts_rows = frame.index.dtype.kind == "i" and frame.index.name is None
    row_names = [] if counts_rows else [str(name) for name in frame.index]
    return _table([(str(name), series) for name, series in frame.items()], row_names)


def to_column(values: Any, title: str) -> pa.Array:
    """Any one-dimensional values as a column of a Table: floats, trimmed text or categories."""
    column = _to_arrow(values, title)
    kind = column.type
    if pa.types.is_floating(kind):
        return column if kind == pa.float64() else column.cast(pa.float32())
    if pa.types.is_decimal(kind) or pa.types.is_null(kind):
        return column.cast(pa.float64(), safe=False)
    if pa.types.is_integer(kind):
        # Integers that floats would round go on as text, and so stay distinct as labels.
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.float64())
    try:
        text = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise BadInput(f"{title} holds {kind}, which is neither numbers nor text") from error
    return text.dictionary_encode() if pa.types.is_dictionary(kind) else text


def _to_arrow(values: Any, title: str) -> pa.Array:
    if isinstance(values, pa.ChunkedArray):
        return values.combine_chunks()
    if isinstance(values, pa.Array):
        return values
    if getattr(getattr(values, "dtype", None), "kind", "") == "c":
        raise BadInput(f"{title} holds complex numbers")
    if hasattr(categorical := getattr(values, "array", values), "rename_categories"):
        # Arrow cannot turn every kind of category into text: the bins of pandas.cut, for one.
        values = categorical.map(str, na_action="ignore")
    try:
        return _to_arrow(pa.array(values, from_pandas=True), title)
    except UnicodeEncodeError as error:
        raise BadInput(f"{title} holds text that is not valid Unicode") from error
    except (pa.ArrowException, TypeError, OverflowError):
        # Numbers mixed with words, or a type that Arrow lacks: read as a CSV file's text would be.
        return pa.array(["" if value is None else str(value) for value in values], pa.string())


def _table(named: Sequence[tuple[str, Any]], row_names: Sequence[str]) -> Table:
    names, columns = [], []
    for name, values in named:
        title = f"column {quoted(name)}"
        column = _to_arrow(values, title)
        # pandas' name for a column that had none in a CSV file.
        name = "" if re.fullmatch(r"Unnamed: \d+", name) else name.strip()
        if hasattr(column, "value_lengths"):
            parts = _spread(column, title)
            names += [f"{name}[{position}]" for position in range(len(parts))]
            columns += [to_column(part, title) for part in parts]
        else:
            names.append(name)
            columns.append(to_column(column, title))
    return Table(columns, names, [_INDEX_NOTE] if row_names else [], row_names=row_names)


def _spread(lists: pa.Array, title: str) -> list[pa.Array]:
    """A column of equally long lists, such as embeddings, as one column for each position."""
    lengths = np.asarray(lists.value_lengths().fill_null(0))
    if (uneven := np.flatnonzero(lengths != lengths[:1])).size:
        raise BadInput(
            f"{title} holds a list of {lengths[0]} in row 1, "
            f"but of {lengths[uneven[0]]} in row {uneven[0] + 1:,}"
        )
    return [pc.list_element(lists, position) for position in range(lengths.max(initial=0))]

"""What a reader hands on: the cells as the file has them, before anything is coded."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Request:
    """The user's word on how to read a file, as ``load_data`` takes it."""

    label: Any = None
    header: bool | None = None
    folder: Path = Path()

    @property
    def label_file(self) -> Path | None:
        """The file that the label names, if there is one."""
        if not isinstance(self.label, str | os.PathLike):
            return None
        path = self.folder / os.path.expanduser(self.label)  # noqa: PTH111 - Path's may raise
        return path if os.path.isfile(path) else None  # noqa: PTH113

    @property
    def names_a_column(self) -> bool:
        """Whether the label can only be a column's name or number."""
        return isinstance(self.label, str | Integral) and self.label_file is None


def row_number(row: int) -> str:
    """The place of a row in data that has no lines."""
    return f"row {row + 1:,}"


@dataclass(frozen=True)
class Table:
    """Columns of mixed kinds.

    Each column holds floats, strings that may turn out to be numbers, or a dictionary of
    categories. ``names`` is empty if there is no header. ``place(row)`` says where a row stands
    in the file. ``separator`` is None unless the cells come from delimited text.
    ``words_first`` says that the first column names the rows, whatever it looks like.
    """

    columns: Sequence[pa.Array]
    names: Sequence[str] = ()
    notes: Sequence[str] = ()
    place: Callable[[int], str] = row_number
    row_names: Sequence[str] = ()
    separator: str | None = None
    words_first: bool = False
    default_label: int | None = None


@dataclass(frozen=True)
class Matrix:
    """Numbers alone, shaped (rows, columns), with any labels that the file keeps beside them."""

    values: NDArray[Any]
    names: Sequence[str] = ()
    notes: Sequence[str] = ()
    row_names: Sequence[str] = ()
    labels: Any = None

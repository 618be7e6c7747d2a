"""A case's outputs and context, as they come out of a results file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from bakeoff.analysis.cells import CellSummary
from bakeoff.output import Output

Outputs = Sequence[tuple[CellSummary, Output]]
Context = Mapping[str, NDArray[Any]]


def name_of(context: Context, key: str, number: int, otherwise: str) -> str:
    """The data's own name for a class or a column, if it has one."""
    names = context.get(key)
    return str(names[number]) if names is not None and 0 <= number < names.size else otherwise

"""A small case's values side by side, with every digit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.report import units
from bakeoff.report.document import Block, Column, Entry, Paragraph, Section, Table, Tone
from bakeoff.report.outputs.stored import Context, Outputs

MOST_VALUES = 64
_MOST_ACROSS = 4


def value_blocks(outputs: Outputs, context: Context, name: str) -> Iterator[Block]:
    lines = [
        (Entry(cell.backend, "" if cell.ok else cell.status, backend=cell.backend), output, cell.ok)
        for cell, output in outputs
        if not isinstance(output, dict) and output.size <= MOST_VALUES
    ]
    if not lines:
        return
    if "exact" in context:
        lines.insert(0, (Entry("true value"), context["exact"].astype(np.float64), True))
    count = min(lines[0][1].size, MOST_VALUES)
    names = [line[0] for line in lines]
    values = [_entries(output, count, Tone.PLAIN if ok else Tone.BAD) for _, output, ok in lines]
    if count <= _MOST_ACROSS:
        titles = ["value"] if count == 1 else [f"row {row}" for row in range(count)]
        rows = [[first, *rest] for first, rest in zip(names, values, strict=True)]
        yield Paragraph("", "The values side by side.")
        yield Table([Column("from"), *map(Column, titles)], rows)
    else:
        columns = [
            Column(first.text, backend=first.backend, detail=first.detail) for first in names
        ]
        rows = [[Entry(str(row)), *across] for row, across in enumerate(zip(*values, strict=True))]
        yield Section(
            "The values side by side", [Table([Column("row"), *columns], rows)], folded=True
        )


def _entries(output: NDArray[Any], count: int, tone: Tone) -> list[Entry]:
    # NumPy prints the fewest digits that tell a value from its neighbours in its own dtype.
    entries = [Entry(str(value), tone=tone, sort=float(value)) for value in output.ravel()[:count]]
    return entries + [Entry(units.MISSING)] * (count - len(entries))

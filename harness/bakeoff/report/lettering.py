"""Room for text in a drawing, whose font is up to the reader's machine."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from bakeoff.report.document import printable


@dataclass(frozen=True)
class Label:
    """Text centred on a point, in pixels."""

    text: str
    x: float
    y: float


def text_width(text: str, size: int) -> int:
    """Pixels that are enough for ordinary text in a sans-serif font."""
    return math.ceil(0.6 * size * cell_len(printable(text)))


def shortened(text: str, most: int) -> str:
    """The text on one line, no wider than ``most`` Latin letters."""
    line = " ".join(printable(text).split())
    return line if cell_len(line) <= most else set_cell_size(line, most - 1).rstrip() + "…"


def uncrowded(labels: Iterable[Label], size: int, side: int) -> Iterator[Label]:
    """Each label that covers no earlier one, nudged to lie within a square of this side."""
    placed: list[tuple[float, float, float]] = []
    for label in labels:
        reach = text_width(label.text, size) / 2 + 2
        x, y = min(max(label.x, reach), side - reach), min(max(label.y, size), side - size)
        if all(abs(y - v) > size or abs(x - u) > reach + other for u, v, other in placed):
            placed.append((x, y, reach))
            yield Label(label.text, x, y)

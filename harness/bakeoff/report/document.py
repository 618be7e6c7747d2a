"""The blocks that every page is made of, before it becomes HTML, Markdown or terminal text.

Every string in a block is plain text. Each renderer escapes it for its own medium, so the code that
builds a page never has to.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

# Control characters but tab and newline, those that reorder text, and those that XML forbids.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text with anything that could steer a terminal or an editor spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


class Tone(StrEnum):
    """Emphasis. The text must say the same, since colour may not be seen."""

    PLAIN = "plain"
    GOOD = "good"
    BAD = "bad"
    WARN = "warn"
    MUTED = "muted"


@dataclass(frozen=True)
class Entry:
    """A table's cell.

    ``detail`` is shown small, after the text. ``sort`` orders a numeric column. Only HTML shows
    the rest: ``backend`` adds that backend's marker, ``link`` names a section's anchor, ``hint``
    appears on hover, and ``dots`` draws a marker of ``backend`` at each place from 0 to 1.
    """

    text: str = ""
    detail: str = ""
    tone: Tone = Tone.PLAIN
    sort: float | None = None
    backend: str | None = None
    link: str | None = None
    hint: str = ""
    dots: Sequence[float] = ()


@dataclass(frozen=True)
class Column:
    """A column's heading. ``drawn`` columns hold dots, and appear only in HTML.

    ``detail`` is shown small, and ``hint`` on hover, both only in HTML.
    """

    title: str
    numeric: bool = False
    hint: str = ""
    backend: str | None = None
    drawn: bool = False
    detail: str = ""


@dataclass(frozen=True)
class Table:
    """The first column names each row."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Entry]]

    def text_only(self) -> Table:
        kept = [place for place, column in enumerate(self.columns) if not column.drawn]
        return Table([self.columns[i] for i in kept], [[row[i] for i in kept] for row in self.rows])


@dataclass(frozen=True)
class Paragraph:
    """A sentence or more, after a ``lead`` in bold that takes the tone, and may link somewhere."""

    text: str
    lead: str = ""
    tone: Tone = Tone.PLAIN
    link: str | None = None


@dataclass(frozen=True)
class Notes:
    """A list. With ``headline``, it is the page's main finding, and is set large."""

    items: Sequence[Paragraph]
    headline: bool = False


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Chart:
    """A Vega-Lite chart, made with ``charts.chart``. ``name`` is its file's name when exported.

    One that is not ``on_page`` is exported and shown in Markdown, but left out of the HTML.
    """

    name: str
    title: str
    spec: Mapping[str, Any]
    caption: str = ""
    backends: Sequence[str] = ()
    on_page: bool = True


@dataclass(frozen=True)
class Panel:
    """One picture of a Drawing: an SVG element, its size in pixels, and a listing to go below."""

    title: str
    svg: str
    width: int
    height: int
    caption: str = ""
    tone: Tone = Tone.PLAIN
    backend: str | None = None
    listing: str = ""


@dataclass(frozen=True)
class Drawing:
    """Pictures side by side. ``legend`` pairs each name with its colour."""

    name: str
    title: str
    panels: Sequence[Panel]
    caption: str = ""
    legend: Sequence[tuple[str, str]] = ()


Figure = Chart | Drawing


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. A ``folded`` one opens on request."""

    title: str
    blocks: Sequence[Block]
    anchor: str = ""
    subtitle: str = ""
    folded: bool = False


Block = Table | Paragraph | Notes | Code | Figure | Section


@dataclass(frozen=True)
class Document:
    """A page. ``backends`` names all that it mentions, so that each keeps one colour."""

    title: str
    subtitle: str
    blocks: Sequence[Block]
    backends: Sequence[str] = ()


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block, those inside sections too, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)

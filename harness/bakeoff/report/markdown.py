"""A document as GitHub's Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import quote

from bakeoff.report.document import (
    Block,
    Chart,
    Code,
    Document,
    Drawing,
    Entry,
    Figure,
    Notes,
    Paragraph,
    Section,
    Table,
    Tone,
    printable,
)

Locate = Callable[[Figure], str]

# What could start markup. An underscore inside a word cannot, and names are full of those.
_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&$#@]
    | (?<![^\W_])_ | _(?![^\W_])
    | :(?=//|[\w+-]+:) | (?<=www)\.
    | ^[-+=] | (?:(?<=^\d)|(?<=^\d\d)|(?<=^\d\d\d))[.)](?=\s|$)""",
    re.VERBOSE,
)


def markdown(document: Document, locate: Locate | None = None) -> str:
    """``locate`` gives each figure's relative path. Without it, figures are left out."""
    head = [f"# {_text(document.title)}", _text(document.subtitle)]
    return "\n\n".join(filter(None, [*head, *_blocks(document.blocks, 2, locate)])) + "\n"


def _text(text: str) -> str:
    lines = (line.strip() for line in printable(text).strip().splitlines())
    return "<br>".join(_MARKUP.sub(r"\\\g<0>", line) for line in lines)


def _blocks(blocks: Sequence[Block], level: int, locate: Locate | None) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section():
                yield from _section(block, level, locate)
            case Table():
                yield _table(block.text_only())
            case Paragraph():
                yield _paragraph(block)
            case Notes():
                yield "\n".join(f"- {_paragraph(item)}" for item in block.items)
            case Code():
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
                yield f"{fence}text\n{printable(block.text)}\n{fence}"
            case Chart() | Drawing():
                yield from _figure(block, level, locate)


def _figure(figure: Figure, level: int, locate: Locate | None) -> Iterator[str]:
    if locate:
        yield _paragraph(Paragraph(figure.caption, figure.title))
        yield f"![{_text(figure.title)}]({quote(locate(figure))})"
    for panel in figure.panels if isinstance(figure, Drawing) else ():
        if panel.listing:
            heading = Paragraph(panel.caption, f"{panel.title}:")
            yield from _blocks([heading, Code(panel.listing)], level, locate)


def _section(section: Section, level: int, locate: Locate | None) -> Iterator[str]:
    anchor = f'<a id="{section.anchor}"></a>' if section.anchor else ""
    yield f"{'#' * level} {anchor}{_text(section.title)}"
    yield _text(section.subtitle)
    body = _blocks(section.blocks, level + 1, locate)
    yield from ["<details><summary>Show</summary>", *body, "</details>"] if section.folded else body


def _linked(text: str, link: str | None) -> str:
    return f"[{_text(text)}](#{link})" if link else _text(text)


def _paragraph(paragraph: Paragraph) -> str:
    lead = f"**{_linked(paragraph.lead, paragraph.link)}** " if paragraph.lead else ""
    return f"{lead}{_text(paragraph.text)}".rstrip()


def _entry(entry: Entry) -> str:
    text = _linked(entry.text, entry.link)
    if entry.text and entry.tone in (Tone.GOOD, Tone.BAD):
        text = f"**{text}**"
    return f"{text} <sub>{_text(entry.detail)}</sub>" if entry.detail else text


def _table(table: Table) -> str:
    lines: list[Iterable[str]] = [
        (_text(column.title) for column in table.columns),
        ("--:" if column.numeric else "---" for column in table.columns),
        *(map(_entry, row) for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

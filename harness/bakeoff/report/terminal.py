"""Blocks as terminal text. Rich honours NO_COLOR, and folds what does not fit the width."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rich import table as rich_table
from rich.console import Console
from rich.text import Text

from bakeoff.analysis.ranking import RunSummary
from bakeoff.analysis.scaling import find_series
from bakeoff.report import wording
from bakeoff.report.document import (
    Block,
    Code,
    Entry,
    Notes,
    Paragraph,
    Section,
    Table,
    Tone,
    printable,
)
from bakeoff.report.scaling import series_section
from bakeoff.report.tables import brief_table
from bakeoff.report.verdicts import failures, verdicts

_STYLES = {
    Tone.PLAIN: "",
    Tone.GOOD: "green",
    Tone.BAD: "red",
    Tone.WARN: "yellow",
    Tone.MUTED: "dim",
}


def print_run(summary: RunSummary, console: Console | None = None) -> None:
    """Print each contest's table and verdict, then how the run went."""
    print_blocks(_run_blocks(summary), console)


def _run_blocks(summary: RunSummary) -> Iterator[Block]:
    said: set[Paragraph] = set()
    for contest in summary.contests:
        small_print = [note for note in wording.small_print(contest) if note not in said]
        said.update(small_print)
        notes = Notes([*wording.contest_remarks(contest), *small_print])
        blocks: list[Block] = [brief_table(contest), wording.verdict(contest), notes]
        name = wording.setting(contest.case, contest.threads, contest.machine, summary)
        yield Section(name, blocks)
    for series in find_series(summary):
        yield series_section(series, summary, figures=None)
    if len(summary.contests) > 1:
        yield Section("Verdicts", [Notes(verdicts(summary))])
    yield Notes(list(wording.unavailable(summary.cells)), headline=True)
    yield from failures(summary)
    yield wording.tally(summary)


def print_blocks(blocks: Iterable[Block], console: Console | None = None) -> None:
    """Print all but the pictures."""
    console = console or Console()
    for block in blocks:
        match block:
            case Section():
                title = _text(block.title, "bold")
                console.print(title + _text(f"  {block.subtitle}".rstrip(), "dim"))
                print_blocks(block.blocks, console)
                console.print()
            case Table():
                console.print(_table(block.text_only()))
            case Paragraph():
                _print_wrapped(_paragraph(block), 0, console)
            case Notes():
                for item in block.items:
                    _print_wrapped(_paragraph(item), 0 if block.headline else 2, console)
            case Code():
                console.print(_text(block.text), soft_wrap=True)


def _print_wrapped(text: Text, indent: int, console: Console) -> None:
    for line in text.wrap(console, max(console.width - indent, 1)):
        line.rstrip()
        console.print(Text(" " * indent) + line)


def _text(text: str, style: str = "") -> Text:
    # Text, unlike str, is never read as markup or emoji codes.
    return Text(printable(text), style)


def _paragraph(paragraph: Paragraph) -> Text:
    style = _STYLES[paragraph.tone]
    if not paragraph.lead:
        return _text(paragraph.text, style)
    return Text.assemble(_text(paragraph.lead, f"bold {style}"), " ", _text(paragraph.text))


def _entry(entry: Entry) -> Text:
    detail = _text(f" {entry.detail}".rstrip(), "dim")
    return Text.assemble(_text(entry.text, _STYLES[entry.tone]), detail)


def _table(table: Table) -> rich_table.Table:
    drawn = rich_table.Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    for column in table.columns:
        drawn.add_column(
            _text(column.title), justify="right" if column.numeric else "left", overflow="fold"
        )
    for row in table.rows:
        drawn.add_row(*map(_entry, row))
    return drawn

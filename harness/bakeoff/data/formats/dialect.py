"""How a text file's lines are cut into cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bakeoff.data.layout import Record, usual_width
from bakeoff.data.numerals import to_number
from bakeoff.errors import BadInput

SPACE = " "
# In order of preference: a comma may be a decimal mark, and a space part of any text.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACE: "spaces"}
PADDING = " \t\n\0\u00a0\ufeff"

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SHAPE = re.compile(r"\s*(\d+) +(\d+)\s*")


@dataclass(frozen=True)
class Dialect:
    """``skip`` counts the lines that only describe the file. ``quote`` is None for word vectors,
    whose words may be quotation marks. ``announced_rows`` is from word2vec's first line."""

    separator: str
    quote: str | None = '"'
    skip: int = 0
    announced_rows: int | None = None

    def records(self, lines: Iterable[str], strict: bool = False) -> Iterator[Record]:
        """The rows that are not empty. If ``strict``, an unclosed quote raises BadInput."""
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )
        line = 1
        try:
            for row in reader:
                cells = [cell.strip(PADDING) for cell in row]
                if line > self.skip and any(cells):
                    yield Record(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise BadInput(
                f"line {line:,} opens a quote that is not closed, or has a cell that is too long"
            ) from error


def find_dialect(lines: Sequence[str]) -> Dialect:
    """The dialect under which a file's first lines make the most regular table."""
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])) and hint[1] in SEPARATORS:
        return Dialect(hint[1], skip=1)
    if vectors := _word_vectors(lines):
        return vectors
    in_single_quotes = any(re.match(r"'[^']*'[\t;|, ]'", line) for line in lines[:2])
    quote = "'" if in_single_quotes and not any('"' in line for line in lines) else '"'
    dialects = [Dialect(separator, quote) for separator in SEPARATORS]
    scores = [_regularity(dialect, lines) for dialect in dialects]
    # A single column is read with tabs, which its cells are least likely to hold.
    return dialects[scores.index(max(scores))]


def single_spaced(text: str) -> str:
    """The text with one space between fields, however they were aligned."""
    text = text.replace("\t", SPACE)
    while "  " in text:
        text = text.replace("  ", SPACE)
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(SPACE)


def _regularity(dialect: Dialect, lines: Sequence[str]) -> float:
    """The share of rows that are equally long, plus the share of their cells that are numbers."""
    lines = lines[:60]
    if not any(dialect.separator in line for line in lines):
        return 0
    if dialect.separator == SPACE:
        lines = [single_spaced(line) for line in lines]
    try:
        records = list(dialect.records(lines))
    except BadInput:
        return 0
    width = usual_width(records)
    rows = [record.cells for record in records if len(record.cells) == width]
    if width == 1:
        return 0
    cells = [cell for row in rows for cell in row[:50]]
    numbers = sum(to_number(cell) is not None for cell in cells) / len(cells)
    regular = len(rows) / len(records)
    if dialect.separator != SPACE:
        return regular + numbers / 2
    # Phrases split at spaces too, so spaces have to do better than anything else to win.
    if regular < 0.5 or (width == 2 and not numbers):
        return 0
    return regular + numbers / 2 - 0.3


def _word_vectors(lines: Sequence[str]) -> Dialect | None:
    """The dialect of GloVe's or word2vec's text, if each line is a word and then numbers."""
    shape = _SHAPE.fullmatch(lines[0]) if lines else None
    rows = [single_spaced(line).strip("\n").split(SPACE) for line in lines[bool(shape) : 60]]
    rows = [row for row in rows if row != [""]]
    widths = {len(row) for row in rows}
    if len(widths) != 1 or min(widths) < 3 or (shape and widths != {int(shape[2]) + 1}):
        return None
    if any(to_number(cell) is None for row in rows for cell in row[1:10]):
        return None
    if shape:
        return Dialect(SPACE, None, skip=1, announced_rows=int(shape[1]))
    words = {row[0] for row in rows if to_number(row[0]) is None}
    tabs = any("\t" in line for line in lines[:60])
    commas = all(row[0].endswith((",", ";")) for row in rows)
    vectors = len(rows) > 1 and len(words) >= 0.7 * len(rows) and not tabs and not commas
    return Dialect(SPACE, None) if vectors else None

"""How a text file's lines are cut into cells. CleverCSV finds the separator and the quote."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bakeoff.data.formats.text import first_lines
from bakeoff.data.layout import COMMENT, SAMPLE_ROWS, Record
from bakeoff.data.numerals import to_number
from bakeoff.data.wording import quoted
from bakeoff.errors import BadInput

SPACE = " "
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACE: "spaces"}
PADDING = " \t\n\0\u00a0\ufeff"

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_ENOUGH_LINES = 60
_ENOUGH_CHARACTERS = 8000
_LONG_WORD = re.compile(r"""[^\s,;|"']{60,}""")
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


def find_dialect(text: str) -> Dialect:
    """The dialect of the text's first lines. Raises BadInput where two fit equally well."""
    lines = first_lines(text, SAMPLE_ROWS)
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])) and hint[1] in SEPARATORS:
        return Dialect(hint[1], skip=1)
    if vectors := _word_vectors(lines[:_ENOUGH_LINES]):
        return vectors
    from clevercsv import Detector

    lines = [bare for line in lines if (bare := line.replace("\0", "").strip(" \n"))]
    if not lines:
        raise BadInput("there is no data in it")
    lines = [line for line in lines if not COMMENT.match(line)] or lines
    lines = lines[: max(4, min(_ENOUGH_LINES, 2**16 // len(lines[-1])))]
    # A space in just some of the lines belongs to a phrase.
    spaced = 10 * sum(SPACE in line for line in lines) > 7 * len(lines)
    candidates = [each for each in SEPARATORS if each != SPACE or spaced]
    found = Detector().detect("\n".join(map(_shortened, lines)), delimiters=candidates)
    if found is None or (found.delimiter == "," and _commas_may_be_decimal(lines)):
        raise BadInput(
            f"lines such as {quoted(lines[-1])} can be cut into columns in more than one way. "
            "Name the separator in a new first line, such as 'sep=;', 'sep=,' or 'sep= '."
        )
    # A single column is read with tabs, which its cells are least likely to hold.
    return Dialect(found.delimiter or "\t", "'" if found.quotechar == "'" else '"')


def single_spaced(text: str) -> str:
    """The text with one space between fields, however they were aligned."""
    text = text.replace("\t", SPACE)
    while "  " in text:
        text = text.replace("  ", SPACE)
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(SPACE)


def _shortened(line: str) -> str:
    """Enough of a line for the detector, which is slow on long lines and slower on long words."""
    if len(line) > _ENOUGH_CHARACTERS:
        line = line[:_ENOUGH_CHARACTERS]
        line += '"' * (line.count('"') % 2)
    return _LONG_WORD.sub("word", line)


def _commas_may_be_decimal(lines: Sequence[str]) -> bool:
    """Whether the lines show a sign of decimal commas, in one column or between spaces."""
    below = lines[1:]
    if below and all(re.search(r"\d,\d+ +-?\d+,\d", line) for line in below):
        return True
    if not below or not all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in below):
        return False
    return "," not in lines[0] or any(re.search(r",0\d", line) for line in below)


def _word_vectors(lines: Sequence[str]) -> Dialect | None:
    """The dialect of GloVe's or word2vec's text, if each line is a word and then numbers."""
    shape = _SHAPE.fullmatch(lines[0]) if lines else None
    rows = [single_spaced(line).strip("\n").split(SPACE) for line in lines[bool(shape) :]]
    rows = [row for row in rows if row != [""]]
    widths = {len(row) for row in rows}
    if len(widths) != 1 or min(widths) < 3 or (shape and widths != {int(shape[2]) + 1}):
        return None
    if any(to_number(cell) is None for row in rows for cell in row[1:10]):
        return None
    if shape:
        return Dialect(SPACE, None, skip=1, announced_rows=int(shape[1]))
    words = {row[0] for row in rows if to_number(row[0]) is None}
    tabs = any("\t" in line for line in lines)
    commas = all(row[0].endswith((",", ";")) for row in rows)
    vectors = len(rows) > 1 and len(words) >= 0.7 * len(rows) and not tabs and not commas
    return Dialect(SPACE, None) if vectors else None

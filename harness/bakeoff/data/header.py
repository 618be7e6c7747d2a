"""Whether a table's first row holds names or data, judged by how it differs from the rest."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from bakeoff.data.categories import plain_spelling
from bakeoff.data.numerals import MISSING, NO_NUMBER, to_number
from bakeoff.data.wording import counted, quoted
from bakeoff.errors import BadInput

Row = Sequence[str]

# A word that never comes again is a name only if data would do that less often than this.
_UNLIKELY = 0.01
_COLUMNS_FROM_EACH_END = 60


@dataclass(frozen=True)
class Decision:
    """Whether the first row is a header, and the reason in words."""

    header: bool
    why: str


@dataclass
class _Evidence:
    """The first row's cells, sorted by how each stands to the column below it."""

    words_over_numbers: list[str] = field(default_factory=list)
    numbers: list[float] = field(default_factory=list)
    odd_numbers: int = 0
    recurring: list[str] = field(default_factory=list)
    new_categories: int = 0
    chance_of_new: float = 1.0

    def weigh(self, cell: str, below: Row) -> None:
        present = [each for each in below if each not in NO_NUMBER]
        numbers = [number for each in present if (number := to_number(each)) is not None]
        value = to_number(cell)
        if cell in MISSING or (numbers and cell in NO_NUMBER):
            return
        if 2 * len(numbers) > len(present) and value is not None:
            self.numbers.append(value)
            self.odd_numbers += _is_odd(value, numbers)
        elif cell in below:
            self.recurring.append(cell)
        elif 2 * len(numbers) > len(present):
            self.words_over_numbers.append(cell)
        elif plain_spelling(cell) in map(plain_spelling, set(below)):
            # "A" above "a" is as likely a name as a value typed another way.
            return
        elif below:
            # Good and Turing: a new value is about as likely as one that was seen only once.
            once = sum(count == 1 for count in Counter(below).values())
            chance = (once + 1) / (len(below) + 1)
            self.new_categories += chance <= 0.5
            self.chance_of_new *= chance


def decide(first: Row, rest: Sequence[Row], label: object, place: str) -> Decision:
    """Judge ``first`` by the rows below it, which are as long. Raises BadInput if both are likely.

    A ``label`` that is a word in the first row counts as evidence. ``place`` names that row.
    """
    columns = [*range(len(first))]
    del columns[_COLUMNS_FROM_EACH_END:-_COLUMNS_FROM_EACH_END]
    # A copy of the first row proves little: files that were joined repeat their header.
    others = [row for row in rest if row != first]
    evidence = _Evidence()
    for column in columns:
        evidence.weigh(first[column], [row[column] for row in others])

    word = label.strip() if isinstance(label, str) and to_number(label) is None else None
    if word and word.casefold() in (cell.casefold() for cell in first):
        # Unless the user mistook a class for a name, and the rest of the row is plainly data.
        recurs = word.casefold() in map(str.casefold, evidence.recurring)
        like_data = len(evidence.recurring) + len(evidence.numbers) * recurs
        if evidence.words_over_numbers or like_data < 2:
            return Decision(True, f"it holds the label's name, {quoted(word)}")
    if evidence.words_over_numbers or evidence.numbers:
        decision = _by_numbers(evidence, first, rest)
    else:
        decision = _by_words(evidence, first, rest, copied=len(others) < len(rest))
    if decision is None:
        shown = ", ".join(map(quoted, first[:4])) + (", ..." if len(first) > 4 else "")
        raise BadInput(
            f"{place} ({shown}) could be a header or a row of data. Pass --header or --no-header."
        )
    return decision


def _by_numbers(evidence: _Evidence, first: Row, rest: Sequence[Row]) -> Decision | None:
    words, numbers = evidence.words_over_numbers, evidence.numbers
    for_data = len(numbers) + len(evidence.recurring)
    numbered = _look_like_names(evidence, rest)
    if words:
        for_header = len(words) + evidence.new_categories + (first[0] == "")
        if numbered or for_header > for_data or (for_header == for_data and not numbers):
            return Decision(True, f"it has words, such as {quoted(words[0])}, above numbers")
        return None
    rare = not evidence.recurring and evidence.chance_of_new <= _UNLIKELY
    unnamed_index = first[0] == "" and len({row[0] for row in rest} - {""}) == len(rest) > 1
    if not (numbered or rare or (unnamed_index and numbers == [0])):
        return Decision(False, "it has numbers where the other rows do")
    from_zero = numbers[:_COLUMNS_FROM_EACH_END] == [*range(len(numbers))][:_COLUMNS_FROM_EACH_END]
    all_odd = evidence.odd_numbers == len(numbers) and len(rest) >= 20
    if unnamed_index or (numbered and (rare or (from_zero and all_odd))):
        return Decision(True, "it numbers the columns")
    return None


def _by_words(
    evidence: _Evidence, first: Row, rest: Sequence[Row], copied: bool
) -> Decision | None:
    recurring, new = len(evidence.recurring), evidence.new_categories
    if not rest:
        if all(to_number(cell) is not None for cell in first):
            return Decision(False, "it has only numbers")
        return None
    if recurring >= min(2, len(first)) and recurring >= new:
        return Decision(False, f"its values come again in {counted(recurring, 'column')}")
    if copied:
        common = 10 * sum(row == first for row in rest) >= len(rest)
        return Decision(False, "the same row comes again and again") if common else None
    if evidence.chance_of_new <= _UNLIKELY and 3 * recurring <= new:
        return Decision(True, "its words are not among the values below them")
    if len(first) == 1 and len({first[0], *(row[0] for row in rest)}) > len(rest):
        return Decision(False, "the file is a list of distinct words, one a line")
    return None


def _look_like_names(evidence: _Evidence, rest: Sequence[Row]) -> bool:
    """Whether the first row's numbers run like column numbers, years or wavelengths."""
    numbers = evidence.numbers[:_COLUMNS_FROM_EACH_END]
    steps = {after - before for before, after in pairwise(numbers)}
    if not steps or min(steps) <= 0 <= max(steps):
        return False
    if 2 * evidence.odd_numbers > len(evidence.numbers):
        return True
    return (
        steps == {1}
        and numbers[0] in (0, 1)
        and len(numbers) >= 3
        and not any(map(_counts_up, rest[:3]))
    )


def _counts_up(row: Row) -> bool:
    numbers = [number for cell in row if (number := to_number(cell)) is not None]
    return all(after - before == 1 for before, after in pairwise(numbers))


def _is_odd(value: float, below: Sequence[float]) -> bool:
    """Whether a number is unlike those below it: whole among fractions, or far out of range."""
    if len(below) < 3 or not math.isfinite(value):
        return False
    low, high = min(below), max(below)
    reach = 3 * max(high - low, 1)
    whole_below = sum(number.is_integer() for number in below)
    whole_among_fractions = value.is_integer() and 5 * whole_below <= len(below)
    return whole_among_fractions or not low - reach <= value <= high + reach

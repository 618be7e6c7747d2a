"""A column of text as categories. "Normal", "normal" and "normal." are one value."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bakeoff.data.numerals import MISSING
from bakeoff.data.wording import listed, quoted

ABSENT = -1

# In a longer list that repeats nothing, such as a vocabulary, "null" and "?" are words too.
_SHORTEST_WORD_LIST = 20
_RARE = 0.02
_FULL_STOP = re.compile(r"(?<=\w)\.$")


@dataclass(frozen=True)
class Categories:
    """Each row's index into the sorted ``names``, or ABSENT where the cell is missing.

    ``respelt`` maps each other spelling of a value to its name. ``cased`` says that some names
    differ only in letter case.
    """

    codes: NDArray[np.int64]
    names: Sequence[str]
    respelt: Mapping[str, str] = field(default_factory=dict)
    cased: bool = False


def to_categories(column: pa.Array) -> Categories:
    """A column of text as categories, in an order that letter case does not change."""
    encoded = as_text(column).dictionary_encode()
    values, indices = encoded.dictionary.to_pylist(), np.asarray(encoded.indices)
    word_list = len(values) == len(column) >= _SHORTEST_WORD_LIST
    counts = Counter(dict(zip(values, np.bincount(indices).tolist(), strict=True)))
    for missing in [""] if word_list else MISSING:
        del counts[missing]

    groups = [[value] for value in counts] if word_list else _grouped(counts, ignore_case=True)
    cased = any(_case_tells_apart(group, counts) for group in groups if len(group) > 1)
    if cased:
        groups = _grouped(counts, ignore_case=False)
    groups.sort(key=lambda group: (plain_spelling(group[0]), group[0]))
    number = {value: index for index, group in enumerate(groups) for value in group}
    codes = np.array([number.get(value, ABSENT) for value in values], np.int64)
    respelt = {other: group[0] for group in groups for other in group[1:]}
    return Categories(codes[indices], [group[0] for group in groups], respelt, cased)


def as_text(column: pa.Array) -> pa.Array:
    return column.cast(pa.string()).fill_null("")


def plain_spelling(text: str, ignore_case: bool = True) -> str:
    """The text without what typing varies: Unicode form, spacing, a full stop and letter case."""
    text = _FULL_STOP.sub("", " ".join(unicodedata.normalize("NFKC", text).split()))
    return text.casefold() if ignore_case else text


def spelling_notes(columns: Mapping[str, Categories]) -> list[str]:
    """What was joined and what was kept apart. ``columns`` has the columns' titles for keys."""
    joined = [
        f"{quoted(other)} as {quoted(name)} in {title}"
        for title, categories in columns.items()
        for other, name in categories.respelt.items()
    ]
    notes = [f"Read {listed(joined)}."] if joined else []
    if cased := [title for title, categories in columns.items() if categories.cased]:
        notes.append(f"Codes that differ only in letter case were kept apart in {listed(cased)}.")
    return notes


def _grouped(counts: Counter[str], ignore_case: bool) -> list[list[str]]:
    """The spellings of each value, the commonest first."""
    groups = defaultdict(list)
    for value, _ in counts.most_common():
        groups[plain_spelling(value, ignore_case)].append(value)
    return list(groups.values())


def _case_tells_apart(spellings: Sequence[str], counts: Counter[str]) -> bool:
    """Whether these are codes, such as the letters a and A or genotypes, and all in common use."""
    cased = [plain_spelling(each, ignore_case=False) for each in spellings]
    others = sum(counts[each] for each, c in zip(spellings, cased, strict=True) if c != cased[0])
    if others <= max(1, _RARE * counts[spellings[0]]):
        return False
    word = cased[0].lower()
    as_words = (word, word.upper(), word.title(), word.capitalize())
    return (len(word) <= 2 and word != "no") or any(each not in as_words for each in cased)

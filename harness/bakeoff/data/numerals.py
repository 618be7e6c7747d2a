"""Numbers as people type them: decimal commas, grouped thousands, and words for "missing"."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

POINT, COMMA, NO_MARK = ".", ",", ""

MISSING = (
    *("", "?", "NA", "na", "N/A", "n/a", "N/a", "NaN", "nan", "NAN", "Nan"),
    *("NULL", "null", "Null", "<NA>", "<na>", "#N/A", "#n/a", "\\N"),
)
# These mean "missing" among numbers only: among words, "None" or "-" is often a real category.
NO_NUMBER = (
    *MISSING,
    *("-", "--", "–", "—", ".", "Na", "n.a.", "None", "none", "NONE"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"),
)

_OTHER = {POINT: COMMA, COMMA: POINT}
_SPACERS = " \u00a0\u202f\u2009'\u2019"
_UNITS = "%$€£¥"
_GLANCE = 32
_NO_NUMBER_SET = pa.array(NO_NUMBER)
_NULL = pa.scalar(None, pa.string())


def _pattern(mark: str) -> str:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{_OTHER[mark]}{_SPACERS}][0-9]{{3}})+)"
    fraction = r"\.[0-9]*" if mark == POINT else ",[0-9]+"
    digits = rf"({whole}({fraction})?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?"
    return rf"^[-+−]?({digits}|(?i:inf|infinity))$"


PATTERN = {mark: _pattern(mark) for mark in _OTHER}
_COMPILED = {mark: re.compile(pattern) for mark, pattern in PATTERN.items()}
_UNIT = f"^[{_UNITS}][{_SPACERS}]?|[{_SPACERS}]?[{_UNITS}]$"


@dataclass(frozen=True)
class Reading:
    """A column as float64, with NaN where missing, and the most decimals that were typed."""

    values: NDArray[np.float64]
    decimals: int
    unit: str = ""


def to_number(cell: str) -> float | None:
    """One cell's value, or None if it is no number. Where both marks fit, the point is taken."""
    cell = cell.strip(_UNITS + _SPACERS[:3])
    for mark, pattern in _COMPILED.items():
        if pattern.match(cell):
            bare = re.sub(f"[{_OTHER[mark]}{_SPACERS}]", "", cell)
            return float(bare.replace(COMMA, POINT).replace("−", "-"))
    return None


def readings(cells: pa.Array) -> dict[str, Reading]:
    """The column as numbers, by each decimal mark under which all of it can be read.

    The result is empty for text, has the one key NO_MARK if the mark makes no difference, and has
    two keys for a column such as "1,234".
    """
    mark, plain = POINT, _read(cells)
    if plain is None:
        cells = without_missing(cells)
        plain = _read(cells)
    if plain is None and not pc.any(pc.match_substring(cells, POINT)).as_py():
        mark, plain = COMMA, _read(pc.replace_substring(cells, COMMA, POINT))
    # Only three decimals can be taken for a group of thousands.
    if plain is not None and (plain.decimals != 3 or not _all_match(cells, _OTHER[mark])):
        return {mark if plain.decimals else NO_MARK: plain}

    cells, unit = _without_unit(cells)
    found = {}
    for mark, other in _OTHER.items():
        if _all_match(cells, mark):
            bare = pc.replace_substring_regex(cells, f"[{other}{_SPACERS}]", "")
            bare = pc.replace_substring(pc.replace_substring(bare, COMMA, POINT), "−", "-")
            if read := _read(bare):
                found[mark] = Reading(read.values, read.decimals, unit)
    if len(found) == 2 and np.array_equal(found[POINT].values, found[COMMA].values, equal_nan=True):
        return {NO_MARK: found[POINT]}
    return found


def without_missing(cells: pa.Array) -> pa.Array:
    """The cells, with null for each that stands for a missing number."""
    return pc.if_else(pc.is_in(cells, _NO_NUMBER_SET), _NULL, cells)


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which cells fit a regular expression. A null does not."""
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def _all_match(cells: pa.Array, mark: str) -> bool:
    glance = cells[:_GLANCE].drop_null().to_pylist()
    if not all(_COMPILED[mark].match(cell) for cell in glance):
        return False
    return bool(matches(cells.drop_null(), PATTERN[mark]).all())


def _without_unit(cells: pa.Array) -> tuple[pa.Array, str]:
    """The cells without a percent or currency sign, if every one of them has the same."""
    present = cells.drop_null()
    first = present[0].as_py() if len(present) else ""
    for unit in _UNITS:
        if unit in first and pc.all(pc.match_substring(present, unit)).as_py():
            return pc.replace_substring_regex(cells, _UNIT, ""), unit
    return cells, ""


def _read(cells: pa.Array) -> Reading | None:
    try:
        # Arrow works through every cell before it raises, which is slow on a column of words.
        if len(cells) > 30 * _GLANCE:
            cells[:_GLANCE].cast(pa.float64())
        values = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return Reading(values.to_numpy(zero_copy_only=False), _decimals(cells.drop_null()))


def _decimals(numbers: pa.Array) -> int:
    """The most places after the point, the exponent counted: 1.5e-3 has four."""
    exponents: Any = 0
    characters = bytes(numbers.buffers()[2] or b"")
    if b"e" in characters or b"E" in characters:
        parts = pc.extract_regex(numbers, r"^(?P<digits>[^eE]*)[eE]?\+?(?P<power>.*)$")
        numbers = parts.field("digits")
        exponents = np.asarray(pc.utf8_lpad(parts.field("power"), 1, "0").cast(pa.float64()))
    point = np.asarray(pc.find_substring(numbers, POINT))
    places = np.where(point < 0, 0, np.asarray(pc.binary_length(numbers)) - point - 1) - exponents
    return int(min(places.max(initial=0), np.finfo(np.float64).maxexp))

"""Numbers as people read them: a unit and as many digits as suit the value."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from bakeoff.analysis.ratio import Ratio

MISSING = "–"


def _digits(value: float, digits: int = 3) -> str:
    """Fixed notation with ``digits`` significant digits, or all those before the point."""
    rounded = float(f"{value:.{digits}g}")
    decimals = digits - 1 - math.floor(math.log10(abs(rounded))) if rounded else 0
    return f"{value:,.{max(decimals, 0)}f}"


def _in_units(value: float, units: Sequence[tuple[str, float]]) -> str:
    # Rounding comes first, so that 999.7 µs reads 1.00 ms.
    rounded = float(f"{value:.3g}")
    name, size = next((unit for unit in units if rounded >= unit[1]), units[-1])
    return f"{_digits(value / size)} {name}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    return _in_units(seconds, (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)))


def memory(size: float | None) -> str:
    """Bytes, in powers of 1,000."""
    if size is None:
        return MISSING
    if size < 1000:
        return f"{size:.0f} B"
    return _in_units(size, (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)))


def number(value: float | None) -> str:
    """A metric, whose scale is not known beforehand."""
    if value is None or math.isnan(value):
        return MISSING
    if math.isinf(value) or abs(value) >= 1e9 or 0 < abs(value) < 1e-3:
        return f"{value:.2g}"
    if value == round(value):
        return f"{round(value):,}"
    # Scores crowd below 1: 0.9996 must not read as perfect.
    return _digits(value, max(4, math.ceil(-math.log10(1 - value))) if 0.99 <= value < 1 else 3)


def _factor(ratio: float) -> str:
    return _digits(ratio, 3 if ratio >= 1 else 2)


def times(ratio: float | None) -> str:
    return MISSING if ratio is None else f"{_factor(ratio)}×"


def interval(ratio: Ratio) -> str:
    return f"{_factor(ratio.low)}–{_factor(ratio.high)}"


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def row_range(low: int, high: int) -> str:
    return counted(low, "row") if low == high else f"{low:,} to {high:,} rows"


def round_duration(seconds: float) -> str:
    """For an axis: 1 ms rather than 1.00 ms."""
    return _bare(duration(seconds))


def round_memory(size: float) -> str:
    return _bare(memory(size))


def round_count(count: float) -> str:
    """For an axis, where 10,000,000 has no room."""
    if count < 1000:
        return f"{count:g}"
    return _bare(_in_units(count, (("G", 1e9), ("M", 1e6), ("k", 1e3)))).replace(" ", "")


def _bare(text: str) -> str:
    return re.sub(r"\.0+ |(?<=\.\d)0 ", " ", text)


def percent(share: float) -> str:
    return f"{share:.1%}" if abs(share) < 0.0095 else f"{share:.0%}"


def with_threads(name: str, threads: int) -> str:
    return f"{name}, {threads} threads" if threads > 1 else name


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], last: str = "and", most: int = 6) -> str:
    """Names as in a sentence: "a, b and c". Past ``most``, the rest are counted."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

"""Users' text and counts, as they stand in notes and messages."""

from __future__ import annotations

from collections.abc import Sequence

_LONGEST = 40
_MOST_LISTED = 5


def quoted(text: str) -> str:
    """The text in quotes, cut short, with control characters spelt out."""
    return repr(text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "...")


def counted(count: int, noun: str) -> str:
    """As in "1 row" or "2,480 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    """The first few items, and how many more there are."""
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def column_title(names: Sequence[str], index: int) -> str:
    """As in "column 'Age'", or "column 3" for one with no name."""
    return column_titles(names, [index])


def column_titles(names: Sequence[str], columns: Sequence[int]) -> str:
    """As in "columns 'Age', 'Sex', 3"."""
    titles = [quoted(names[i]) if names and names[i] else str(i + 1) for i in columns]
    return f"column{'' if len(titles) == 1 else 's'} {listed(titles)}"


def feature_name(names: Sequence[str], index: int) -> str:
    """A column's name, or "column 3" for one that has none."""
    return names[index] if names and names[index] else f"column {index + 1}"


def note_columns(notes: list[str], step: str, names: Sequence[str], columns: Sequence[int]) -> None:
    """Add a note that a step was taken on these columns, if there are any."""
    if columns:
        notes.append(f"{step} {column_titles(names, columns)}.")

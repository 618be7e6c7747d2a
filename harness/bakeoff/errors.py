"""Bad input: the one kind of error that users are shown without a traceback."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class BadInput(ValueError):
    """Bad usage or bad input. The command line prints the message and exits with 2."""


class DoesNotFit(BadInput):
    """The data is sound, but not of a kind that this task can use."""


class Skipped(UserWarning):
    """Something in a results folder could not be read, and the rest was read without it."""


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that ``name`` is most likely a slip for."""
    by_lower_case = {option.lower(): option for option in valid}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    return by_lower_case[matches[0]] if matches else None


def unknown(kind: str, name: str, valid: Iterable[str]) -> BadInput:
    """The error for a name that does not exist, with the nearest one that does."""
    options = sorted(set(valid))
    guess = nearest(name, options)
    hint = f" Did you mean {guess!r}?" if guess else ""
    listed = ", ".join(options[:20]) + (", ..." if len(options) > 20 else "")
    choices = f" Choose from: {listed}." if options else " There are none."
    return BadInput(f"unknown {kind} {name!r}.{hint}{choices}")


def spelled(kind: str, name: str, valid: Iterable[str]) -> str:
    """``name`` as ``valid`` spells it, whatever its letter case. Raises BadInput."""
    options = list(valid)
    if name in options:
        return name
    for option in options:
        if option.lower() == name.strip().lower():
            return option
    raise unknown(kind, name, options)


@contextmanager
def blaming(where: str) -> Iterator[None]:
    """Put ``where`` in front of the message of any BadInput raised in the block."""
    try:
        yield
    except BadInput as error:
        raise type(error)(f"{where}: {error}" if where else str(error)) from None

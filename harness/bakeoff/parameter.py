"""Settings that users give to a task or a generator, and their limits."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bakeoff.errors import BadInput, spelled, unknown

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """One setting. ``kind`` is int, float, bool or str; ``low`` and ``high`` are inclusive.

    ``choices`` lists the words it takes: all of them for a str, or those beside the numbers, such
    as "auto". It takes None, typed as "none", if that is its default.
    """

    name: str
    kind: type
    default: Any
    help: str = ""
    low: float | None = None
    high: float | None = None
    choices: Sequence[str] = ()

    def parse(self, value: Any) -> Any:
        """The value as ``kind``, from text or from Python. Raises BadInput, naming the limit."""
        word = str(value).strip().lower()
        if self.default is None and word in ("none", "null"):
            return None
        for choice in self.choices:
            if word == choice.lower():
                return choice
        if self.kind is str:
            if self.choices:
                raise unknown(f"value for {self.name}", str(value), self.choices)
            return str(value)
        if self.kind is bool:
            if word not in _TRUTH:
                raise BadInput(f"{self.name} must be true or false, not {value!r}")
            return _TRUTH[word]
        return self._parse_number(word)

    def _parse_number(self, word: str) -> Any:
        try:
            number = float(word)
        except ValueError:
            number = math.nan
        if not math.isfinite(number) or (self.kind is int and not number.is_integer()):
            kinds = ["a whole number" if self.kind is int else "a number", *self.choices]
            raise BadInput(f"{self.name} must be {' or '.join(kinds)}, not {word!r}")
        if self.low is not None and number < self.low:
            raise BadInput(f"{self.name} must be at least {self.low:.12g}, not {word}")
        if self.high is not None and number > self.high:
            raise BadInput(f"{self.name} must be at most {self.high:.12g}, not {word}")
        return self.kind(number)


def parse_given(
    parameters: Sequence[Parameter], given: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """The settings that were given, checked and in the order that ``owner`` declares them."""
    by_name = {parameter.name: parameter for parameter in parameters}
    given = {spelled(f"{owner} parameter", name, by_name): given[name] for name in given}
    return {name: known.parse(given[name]) for name, known in by_name.items() if name in given}


def with_defaults(parameters: Sequence[Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every setting: the one given, or else its default."""
    return {each.name: given.get(each.name, each.default) for each in parameters}


def listed(value: Any) -> list[Any]:
    """Wherever several values may be given, one may be given bare, and none as None."""
    if value is None:
        return []
    return list(value) if isinstance(value, (list, tuple, range, set, frozenset)) else [value]


def written(settings: Mapping[str, Any]) -> str:
    """Settings as they stand in the name of a case or a backend."""

    def word(value: Any) -> str:
        if value is None or isinstance(value, bool):
            return str(value).lower()
        return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)

    return ",".join(f"{name}={word(value)}" for name, value in settings.items())

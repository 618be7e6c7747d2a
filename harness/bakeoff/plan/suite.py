"""Reading a suite's TOML file."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from bakeoff.data.formats.text import decode
from bakeoff.errors import BadInput, blaming, nearest, spelled, unknown
from bakeoff.parameter import listed
from bakeoff.store.trial import Status

SHIPPED = Path(__file__).parents[1] / "suites"
MOST_BYTES = 20_000_000

_Many = BeforeValidator(listed)


class _Table(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("must be a table")
        folded = {key.lower(): value for key, value in table.items()}
        if len(folded) < len(table):
            raise ValueError("has two keys that differ only in letter case")
        for key in folded.keys() - cls.model_fields.keys():
            absent = [
                name
                for name, field in cls.model_fields.items()
                if field.is_required() and name not in folded
            ]
            if cls.model_config["extra"] == "forbid" or nearest(key, absent):
                raise unknown("key", key, cls.model_fields)
        return folded


class Entry(_Table):
    """A ``[[case]]`` table: one case for each task, data set and combination of parameters.

    Keys beyond these are checks.
    """

    task: Annotated[list[str], _Many, Field(min_length=1)]
    data: Annotated[list[Any], _Many, Field(min_length=1)]
    name: str | None = None
    label: Any = None
    header: bool | None = None
    params: dict[str, Annotated[list[Any], _Many, Field(min_length=1)]] = {}
    trials: Any = None
    threads: Any = None
    backends: Annotated[list[str], _Many] = []
    options: dict[str, dict[str, Annotated[list[Any], _Many, Field(min_length=1)]]] = {}


def _statuses(given: Any) -> list[str]:
    return [
        spelled("status", str(word), [status.value for status in Status]) for word in listed(given)
    ]


class Known(_Table):
    """A ``[[known]]`` table: a failure that is shown, but does not fail the run."""

    model_config = ConfigDict(extra="forbid")

    backend: str
    case: str
    status: Annotated[list[str], BeforeValidator(_statuses)]
    reason: Annotated[str, Field(min_length=1)]

    def covers(self, backends: tuple[str, ...], cases: tuple[str, ...], status: str) -> bool:
        """``backends`` and ``cases`` are each a full name and its shorter forms."""
        return status in self.status and _match(self.backend, backends) and _match(self.case, cases)


class _File(_Table):
    model_config = ConfigDict(extra="forbid")

    description: str = ""
    case: Annotated[list[Entry], _Many] = []
    known: Annotated[list[Known], _Many] = []


@dataclass(frozen=True)
class Suite:
    """Paths in it are relative to ``folder``."""

    name: str
    entries: list[Entry]
    known: list[Known]
    folder: Path = Path()

    @property
    def shipped(self) -> bool:
        return self.folder == SHIPPED


def shipped_suites() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_suite(name: str) -> Suite:
    """A shipped suite, or else a file. Raises BadInput."""
    path = _find(name)
    with blaming(path.name):
        if path.stat().st_size > MOST_BYTES:
            raise BadInput(f"a suite may have at most {MOST_BYTES // 10**6} MB")
        try:
            file = _File.model_validate(tomllib.loads(decode(path.read_bytes())))
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise BadInput(f"cannot be read as TOML: {error}") from None
        except ValidationError as error:
            raise BadInput(_explain(error)) from None
        if not file.case:
            raise BadInput("it lists no case; start each one with a line [[case]]")
    shipped = path.parent == SHIPPED
    return Suite(path.stem if shipped else path.name, file.case, file.known, path.parent)


def _find(name: str) -> Path:
    if name.lower() in shipped_suites():
        return SHIPPED / f"{name.lower()}.toml"
    path = Path(name).expanduser()
    if path.is_file():
        return path
    beside = [str(file) for file in path.parent.glob("*.toml")]
    raise unknown("suite or file", name, [*shipped_suites(), *beside])


def _match(pattern: str, names: tuple[str, ...]) -> bool:
    pattern = pattern.lower().replace("[", "[[]")  # Brackets are part of a backend's name.
    return any(fnmatchcase(name.lower(), pattern) for name in names)


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    problems = {"missing": "is missing", "too_short": "is empty", "dict_type": "must be a table"}
    if first["type"] in problems:
        return f"{place} {problems[first['type']]}"
    return f"{place}: {first['msg'].removeprefix('Value error, ')}".removeprefix(": ")

"""One row of a results file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from bakeoff.errors import BadInput

FORMAT_VERSION = 1

# A case's name, a backend's label and a thread count.
CellKey = tuple[str, str, int]


def require_known_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise BadInput(
            f"{path} is in results format {version}, from a newer bakeoff; this one reads up to "
            f"format {FORMAT_VERSION}. Upgrade bakeoff to open it."
        )


class Status(StrEnum):
    OK = "ok"
    WRONG = "wrong"
    ERROR = "error"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    UNSUPPORTED = "unsupported"
    UNAVAILABLE = "unavailable"


class Flag(StrEnum):
    NOT_REPEATABLE = "not_repeatable"
    LOW_PRECISION = "low_precision"
    TOO_MANY_THREADS = "too_many_threads"
    UNTIMED_WORK = "untimed_work"
    CACHED = "cached"


FAILURES = frozenset({Status.WRONG, Status.ERROR, Status.CRASHED, Status.TIMEOUT})
CANNOT_WIN = frozenset({Flag.TOO_MANY_THREADS, Flag.UNTIMED_WORK, Flag.CACHED})


@dataclass(frozen=True, kw_only=True, slots=True)
class Trial:
    """A trial, as stored. Each field is a column; docs/results.md describes them."""

    # The run
    format_version: int = FORMAT_VERSION
    run_id: str
    started: datetime
    command: str = ""
    commit: str | None = None
    dirty: bool | None = None
    machine: str

    # The case
    task: str
    case: str
    data: str = ""
    data_hash: str = ""
    rows: int | None = None
    params: Mapping[str, Any] = field(default_factory=dict)

    # The cell
    backend: str
    backend_version: str = ""
    versions: Mapping[str, str] = field(default_factory=dict)
    code_hash: str = ""
    threads: int = 1
    trials: int = 1

    # The trial
    trial: int = 0
    seed: int | None = None
    status: str
    message: str | None = None
    known: str | None = None
    fails_run: bool = False
    flags: Sequence[str] = ()
    misses: Sequence[str] = ()
    seconds: float | None = None
    cpu_seconds: float | None = None
    first_seconds: float | None = None
    peak_bytes: int | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)

    # Read only on request
    output: bytes | None = None
    context: bytes | None = None

    @property
    def cell(self) -> CellKey:
        return self.case, self.backend, self.threads


def latest(trials: Iterable[Trial]) -> list[Trial]:
    """Each trial once, in its first place, as it was last given."""
    return list({(*trial.cell, trial.trial): trial for trial in trials}.values())

"""What may follow the @ in a backend's name."""

from __future__ import annotations

from dataclasses import dataclass

from packaging.requirements import Requirement

from bakeoff.environments.interpreter import find_interpreter
from bakeoff.environments.release import parse_requirement
from bakeoff.environments.repository import Repository
from bakeoff.errors import BadInput, blaming
from bakeoff.store.privacy import without_credentials


@dataclass(frozen=True)
class Interpreter:
    text: str
    python: str


@dataclass(frozen=True)
class Release:
    text: str
    requirement: Requirement


@dataclass(frozen=True)
class Revision:
    text: str
    repository: Repository
    commit: str


Where = Interpreter | Release | Revision


def parse_where(text: str) -> Where:
    """Checks all that can be checked without building anything. Raises BadInput."""
    kind, _, value = (part.strip() for part in text.partition(":"))
    shown = without_credentials(f"{kind.lower()}:{value}")
    with blaming(shown):
        match kind.lower() if value else None:
            case "python":
                return Interpreter(shown, find_interpreter(value))
            case "with":
                return Release(shown, parse_requirement(value))
            case "git":
                repository = Repository.here()
                return Revision(shown, repository, repository.commit(value))
    raise BadInput(
        f"{without_credentials(text)!r} is no place to run a backend; "
        "write git:REV, python:PATH or with:REQUIREMENT"
    )

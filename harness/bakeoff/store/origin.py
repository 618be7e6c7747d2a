"""What all the rows of a run have in common."""

from __future__ import annotations

import secrets
import subprocess
from dataclasses import dataclass, fields
from datetime import UTC, datetime

from bakeoff.store.trial import Trial


@dataclass(frozen=True)
class Origin:
    """The fields are those of the stored ``Trial``."""

    run_id: str
    started: datetime
    command: str
    commit: str | None
    dirty: bool | None

    @classmethod
    def of(cls, trial: Trial) -> Origin:
        return cls(**{each.name: getattr(trial, each.name) for each in fields(cls)})

    @classmethod
    def now(cls, command: str) -> Origin:
        started = datetime.now(UTC)
        run_id = f"{started:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        commit = git_output("rev-parse", "--verify", "HEAD")
        changes = git_output("status", "--porcelain", "--untracked-files=no") if commit else None
        return cls(run_id, started, command, commit, None if changes is None else bool(changes))


def git_output(*arguments: str, stdin: str = "") -> str | None:
    """What git prints in the current folder; None if it fails, or is not installed."""
    try:
        command = ["git", "--no-optional-locks", *arguments]
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace").strip()

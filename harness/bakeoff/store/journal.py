"""The file that holds a run's trials while it runs: one line of JSON for each.

A parquet file is unreadable until its footer is written, so it cannot be appended to safely.
A later line for the same trial replaces an earlier one.
"""

from __future__ import annotations

import fcntl
import json
import os
import warnings
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from datetime import datetime
from pathlib import Path

from bakeoff.errors import Skipped
from bakeoff.store.trial import Trial, require_known_format

_BYTES = ("output", "context")


def journal_of(run_file: Path) -> Path:
    """The underscore hides it from ``pandas.read_parquet`` on the folder."""
    return run_file.with_name(f"_{run_file.stem}.journal")


def journaled_runs(folder: Path) -> list[Path]:
    """The parquet files, written yet or not, of the runs that have a journal."""
    return [path.with_name(f"{path.stem[1:]}.parquet") for path in folder.glob("_*.journal")]


class Journal:
    """Open for appending, and locked: the lock ends with the process, however that ends.

    Raises BlockingIOError if another process has it, unless told to ``wait``.
    """

    def __init__(self, run_file: Path, wait: bool = False) -> None:
        self.path = journal_of(run_file)
        while True:
            self._file = self.path.open("ab")
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except OSError:
                self.close()
                raise
            if os.fstat(self._file.fileno()).st_nlink:
                return
            self.close()  # Another run tidied it away before we held the lock.

    def append(self, *trials: Trial) -> None:
        """Returns once the trials are on disk."""
        for trial in trials:
            record = {each.name: getattr(trial, each.name) for each in fields(trial)}
            record["started"] = trial.started.isoformat()
            record |= {name: b64encode(record[name]).decode() for name in _BYTES if record[name]}
            # The line break comes first, to end whatever a full disk or a kill left unfinished.
            self._file.write(b"\n" + json.dumps(record, default=str).encode())
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with suppress(OSError):  # The write that failed has been reported already.
            self._file.close()


def read_journal(run_file: Path) -> Iterator[Trial]:
    """The run's journaled trials, if any. A last line cut short was never a finished trial."""
    path = journal_of(run_file)
    try:
        file = path.open("rb")
    except FileNotFoundError:
        return
    with file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line)
                version = int(record["format_version"])
            except (ValueError, TypeError, KeyError):
                if line.strip() and line.endswith(b"\n"):
                    warnings.warn(f"skipped damaged line {number} of {path}", Skipped, stacklevel=2)
                continue
            require_known_format(version, path)
            record["started"] = datetime.fromisoformat(record["started"])
            record |= {name: b64decode(record[name]) for name in _BYTES if record[name]}
            yield Trial(**record)

"""Storing a run: journaled trial by trial, then sealed into its parquet file."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bakeoff.errors import BadInput, Skipped
from bakeoff.store.journal import Journal, journal_of, journaled_runs
from bakeoff.store.reading import read_table
from bakeoff.store.schema import SCHEMA


def require_writable(folder: Path, option: str) -> None:
    """Raises BadInput unless files can be made in ``folder``. Makes nothing."""
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise BadInput(f"{option} needs a folder, but {existing} is a file")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise BadInput(f"{option}: the folder {existing} is not writable")


@contextmanager
def recording(run_file: Path) -> Iterator[Journal]:
    """The run's journal, which is sealed however the block ends. An existing run is added to."""
    run_file.parent.mkdir(parents=True, exist_ok=True)
    _seal_orphans(run_file.parent)
    is_new = not (run_file.exists() or journal_of(run_file).exists())
    try:
        journal = Journal(run_file, wait=is_new)
    except BlockingIOError:
        raise BadInput(f"the run {run_file.stem} is still going in another process") from None
    with closing(journal):
        try:
            yield journal
            _seal(journal, run_file)
        except BaseException as error:
            with suppress(OSError, BadInput):  # The journal then stays, and is as readable.
                _seal(journal, run_file)
            error.add_note(f"The finished trials are kept in {run_file.parent}; --resume goes on.")
            raise


def forget(case: str, journal: Journal, run_file: Path) -> None:
    """Drop a case's rows from a run that is being recorded, to make way for new ones."""
    table = read_table(run_file, SCHEMA.names)
    _write(table.filter([name != case for name in table["case"].to_pylist()]), run_file)
    os.truncate(journal.path, 0)


def _seal_orphans(folder: Path) -> None:
    """Finish for the hosts that were killed."""
    for run_file in journaled_runs(folder):
        try:
            with suppress(BlockingIOError), closing(Journal(run_file)) as journal:
                _seal(journal, run_file)
        except (BadInput, OSError) as error:
            warnings.warn(f"left an unfinished run as it is: {error}", Skipped, stacklevel=2)


def _seal(journal: Journal, run_file: Path) -> None:
    """At every moment, the file and the journal together hold every trial."""
    table = read_table(run_file, SCHEMA.names)
    if table.num_rows:
        _write(table, run_file)
    journal.path.unlink()


def _write(table: pa.Table, run_file: Path) -> None:
    partial = run_file.with_name(f".{run_file.stem}.partial")
    try:
        with partial.open("wb") as file:
            pq.write_table(table, file, compression="zstd", write_page_checksum=True)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(run_file)
    finally:
        partial.unlink(missing_ok=True)

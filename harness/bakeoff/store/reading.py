"""Reading stored runs, finished or not. A run goes by its parquet file, even before that exists."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bakeoff.errors import BadInput, Skipped, unknown
from bakeoff.store.journal import journal_of, journaled_runs, read_journal
from bakeoff.store.schema import LIGHT_COLUMNS, SCHEMA, from_table, to_table
from bakeoff.store.trial import Trial, require_known_format

# As Python objects, a row takes five times the room that it does in a table.
_BATCH = 250


@dataclass(frozen=True)
class StoredRun:
    path: Path
    run_id: str
    started: datetime
    command: str


def read_run(path: Path, outputs: bool = True) -> list[Trial]:
    """A run's trials. Raises BadInput for a file that is damaged, foreign or too new."""
    return from_table(read_table(path, SCHEMA.names if outputs else LIGHT_COLUMNS))


def read_table(path: Path, columns: Sequence[str] = LIGHT_COLUMNS) -> pa.Table:
    """One run's rows, with only ``columns``, which must include ``run_id``."""
    try:
        # The journal first: a run that ends meanwhile writes its file before it drops the journal.
        trials, journaled = read_journal(path), []
        while batch := list(islice(trials, _BATCH)):
            journaled.append(to_table(batch))
        if journaled or (journal_of(path).exists() and not path.exists()):
            sealed = _read_file(path, SCHEMA.names) if path.exists() else SCHEMA.empty_table()
            return _latest(pa.concat_tables([sealed, *journaled])).select(columns)
        return _read_file(path, columns)
    except BadInput:
        raise
    except (OSError, ValueError, TypeError, KeyError, pa.ArrowException) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BadInput(f"{path} is damaged, or is not a parquet file: {cause}") from error


def read_folder(folder: Path, columns: Sequence[str] = LIGHT_COLUMNS) -> dict[Path, pa.Table]:
    """Each run in the folder, once. Warns with ``Skipped`` of any file that cannot be read."""
    files = [path for path in folder.glob("*") if path.name[0] not in "._" and not path.is_dir()]
    runs: dict[str, tuple[Path, pa.Table]] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # Arrow reads without the interpreter's lock.
        paths = sorted({*files, *journaled_runs(folder)})
        reads = {path: pool.submit(read_table, path, columns) for path in paths}
    for path, read in reads.items():
        try:
            table = read.result()
        except BadInput as error:
            warnings.warn(f"skipped: {error}", Skipped, stacklevel=2)
            continue
        if table.num_rows:
            run_id = table["run_id"][0].as_py()
            # Of two copies of a run, the longer was made later.
            if run_id not in runs or table.num_rows > runs[run_id][1].num_rows:
                runs[run_id] = path, table
    return dict(runs.values())


def list_runs(folder: Path) -> list[StoredRun]:
    """The folder's runs, the newest first."""
    tables = read_folder(folder, ("run_id", "started", "command"))
    runs = [StoredRun(path, **table.slice(0, 1).to_pylist()[0]) for path, table in tables.items()]
    return sorted(runs, key=lambda run: run.started, reverse=True)


def find_run(run: str | os.PathLike[str] | None, folder: Path) -> Path:
    """The file for a path, a run's id or the start of one; for None, the folder's newest run."""
    name = os.fspath(run or "")
    for path in (Path(name).expanduser(), folder / name, folder / f"{name}.parquet"):
        if name and (path.is_file() or (path.name and journal_of(path).exists())):
            return path
    if name and Path(name).is_dir():
        name, folder = "", Path(name)
    runs = list_runs(folder)
    if not runs:
        raise BadInput(f"there are no stored runs in {folder}; make one with `bakeoff run`")
    found = [stored for stored in runs if stored.run_id.startswith(name)]
    if not found:
        raise unknown("run", name, [stored.run_id for stored in runs])
    if name and len(found) > 1:
        raise BadInput(f"{len(found)} runs start with {name!r}, the newest {found[0].run_id}")
    return found[0].path


def _latest(table: pa.Table) -> pa.Table:
    """As ``trial.latest``."""
    names = ("case", "backend", "threads", "trial")
    keys = zip(*(table[name].to_pylist() for name in names), strict=True)
    last = {key: row for row, key in enumerate(keys)}
    return table if len(last) == table.num_rows else table.take(list(last.values()))


def _read_file(path: Path, columns: Sequence[str]) -> pa.Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        names = file.schema_arrow.names
        wanted = [name for name in dict.fromkeys(("format_version", *columns)) if name in names]
        table = file.read(wanted, use_threads=False)
    if "format_version" in names and table.num_rows:
        require_known_format(table["format_version"][0].as_py(), path)
    if missing := [name for name in SCHEMA.names if name not in names]:
        raise BadInput(f"{path} is not a file of bakeoff's results: it has no column {missing[0]}")
    schema = pa.schema([SCHEMA.field(name) for name in columns])
    table = table.select(columns)
    return table if table.schema == schema else table.cast(schema)

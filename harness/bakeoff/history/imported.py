"""pytest-benchmark's JSON files as stored runs."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, PositiveFloat, ValidationError

from bakeoff.data.formats.text import decode
from bakeoff.errors import BadInput, blaming
from bakeoff.store.privacy import scrub_paths
from bakeoff.store.trial import Status, Trial
from bakeoff.store.writing import recording, require_writable

SOURCE = "pytest-benchmark"


class _Stats(BaseModel):
    median: PositiveFloat


class _Benchmark(BaseModel):
    fullname: str
    stats: _Stats
    extra_info: dict[str, Any] = {}


class _Machine(BaseModel):
    """Only what describes the hardware. The file also names the host."""

    cpu: dict[str, Any] = {}
    system: str = ""
    machine: str = ""
    python_version: str = ""


class _Commit(BaseModel):
    id: str | None = None
    dirty: bool | None = None


class _File(BaseModel):
    benchmarks: list[_Benchmark] = Field(min_length=1)
    machine_info: _Machine
    commit_info: _Commit = _Commit()
    started: datetime = Field(alias="datetime")
    version: str = ""


def import_files(paths: Sequence[Path], folder: Path) -> dict[Path, bool]:
    """Store each file as a run; a folder stands for the .json files in it, at any depth.

    Returns each run's file, and whether it is new. Raises BadInput before anything is written.
    """
    require_writable(folder, "--results")
    runs = [_trials(file) for file in _files(paths)]
    written: dict[Path, bool] = {}
    for trials in runs:
        path = folder / f"{trials[0].run_id}.parquet"
        written.setdefault(path, not path.exists())
        with recording(path) as journal:
            journal.append(*trials)
    return written


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
        if not files:
            raise BadInput(f"there is no .json file in {path}")
        yield from files


def _trials(path: Path) -> list[Trial]:
    with blaming(str(path)):
        try:
            file = _File.model_validate_json(decode(path.read_bytes()))
        except OSError as error:
            raise BadInput(str(error.strerror)) from None
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
            raise BadInput(f"not a file saved by {SOURCE} ({cause})") from None
    # Older releases wrote UTC without saying so.
    started = file.started.replace(tzinfo=file.started.tzinfo or UTC).astimezone(UTC)
    # From the content, so that importing a file again changes nothing.
    content = json.dumps(file.model_dump(mode="json"), sort_keys=True)
    suffix = hashlib.sha256(content.encode()).hexdigest()[:6]
    commit = None if file.commit_info.id in ("unversioned", "unknown") else file.commit_info.id
    host = file.machine_info
    processor = host.cpu.get("brand_raw") or host.cpu.get("brand") or "unknown CPU"
    machine = f"{processor}, {host.cpu.get('count', '?')} cores, {host.system} {host.machine}"
    return [
        Trial(
            run_id=f"{started:%Y%m%d-%H%M%S}-{suffix}",
            started=started,
            command="pytest --benchmark-only",
            commit=commit,
            dirty=file.commit_info.dirty if commit else None,
            machine=machine,
            task=SOURCE,
            case=f"{SOURCE}/{scrub_paths(benchmark.fullname)}",
            backend="pytest",
            versions={"python": host.python_version, SOURCE: file.version},
            status=Status.OK.value,
            seconds=benchmark.stats.median,
            metrics={
                k: float(v) for k, v in benchmark.extra_info.items() if type(v) in (int, float)
            },
            extra={"notes": [f"imported from {SOURCE}: the import judged no output"]},
        )
        for benchmark in file.benchmarks
    ]

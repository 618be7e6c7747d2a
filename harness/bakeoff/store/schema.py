"""Trials as an Arrow table, in the one schema that every results file has."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from bakeoff.store.trial import Trial

_TEXTS = pa.list_(pa.field("element", pa.string()))

SCHEMA = pa.schema(
    {
        "format_version": pa.int32(),
        "run_id": pa.string(),
        "started": pa.timestamp("us", tz="UTC"),
        "command": pa.string(),
        "commit": pa.string(),
        "dirty": pa.bool_(),
        "machine": pa.string(),
        "task": pa.string(),
        "case": pa.string(),
        "data": pa.string(),
        "data_hash": pa.string(),
        "rows": pa.int64(),
        "params": pa.string(),
        "backend": pa.string(),
        "backend_version": pa.string(),
        "versions": pa.string(),
        "code_hash": pa.string(),
        "threads": pa.int32(),
        "trials": pa.int32(),
        "trial": pa.int32(),
        "seed": pa.int64(),
        "status": pa.string(),
        "message": pa.string(),
        "known": pa.string(),
        "fails_run": pa.bool_(),
        "flags": _TEXTS,
        "misses": _TEXTS,
        "seconds": pa.float64(),
        "cpu_seconds": pa.float64(),
        "first_seconds": pa.float64(),
        "peak_bytes": pa.int64(),
        "metrics": pa.map_(pa.string(), pa.float64()),
        "extra": pa.string(),
        "output": pa.large_binary(),
        "context": pa.large_binary(),
    }
)
JSON_COLUMNS = ("params", "versions", "extra")
BULKY_COLUMNS = ("output", "context")
LIGHT_COLUMNS = tuple(name for name in SCHEMA.names if name not in BULKY_COLUMNS)


def to_table(trials: Sequence[Trial]) -> pa.Table:
    columns = {name: [_stored(name, getattr(t, name)) for t in trials] for name in SCHEMA.names}
    return pa.table(columns, schema=SCHEMA)


def from_table(table: pa.Table) -> list[Trial]:
    """The table may lack the bulky columns."""
    columns = table.to_pydict()
    for name in JSON_COLUMNS:
        columns[name] = [json.loads(text) for text in columns[name]]
    columns["metrics"] = [dict(pairs) for pairs in columns["metrics"]]
    rows = zip(*columns.values(), strict=True)
    return [Trial(**dict(zip(columns, row, strict=True))) for row in rows]


def _stored(name: str, value: Any) -> Any:
    if name in JSON_COLUMNS:
        return json.dumps(value, default=str)
    if name == "metrics":
        return [(_stored("", key), number) for key, number in value.items()]
    if isinstance(value, str):  # Arrow refuses the lone surrogates of an undecodable file name.
        return value.encode(errors="backslashreplace").decode()
    return [_stored("", item) for item in value] if isinstance(value, (list, tuple)) else value

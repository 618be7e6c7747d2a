"""Trials as a DataFrame, with a column for each metric."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from bakeoff.output import unpack
from bakeoff.store.schema import BULKY_COLUMNS, LIGHT_COLUMNS, SCHEMA, to_table
from bakeoff.store.trial import Trial


def to_frame(trials: Sequence[Trial]) -> pd.DataFrame:
    """Without the outputs."""
    return table_to_frame(to_table(trials).select(LIGHT_COLUMNS))


def table_to_frame(table: pa.Table) -> pd.DataFrame:
    """Outputs, if the table has them, become arrays. A metric named like a column is prefixed."""
    frame: pd.DataFrame = table.to_pandas(maps_as_pydicts="lossy")
    for name in ("flags", "misses"):
        frame[name] = pd.Series(table[name].to_pylist(), dtype=object)
    for name in set(BULKY_COLUMNS) & set(frame):
        unpacked = [unpack(packed) if packed else None for packed in table[name].to_pylist()]
        frame[name] = pd.Series(unpacked, dtype=object)
    metrics = pd.DataFrame(frame["metrics"].tolist(), index=frame.index, dtype=float)
    metrics.columns = pd.Index([f"metric_{n}" if n in SCHEMA.names else n for n in metrics])
    return pd.concat([frame, metrics], axis=1)

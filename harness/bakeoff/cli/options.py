"""The options that several commands share, and how they print JSON.

``Request.of`` checks their values, so that Python callers get the same messages.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bakeoff.plan.request import SEED

_Many = list[str] | None

SuiteName = Annotated[
    str | None,
    Argument(
        metavar="[SUITE]",
        help="A TOML file, or quick (the default), classic, edge, scaling or large.",
        show_default=False,
    ),
]
Tasks = Annotated[_Many, Option("--task", metavar="T", help="Keep only this task. May repeat.")]
Backends = Annotated[
    _Many,
    Option("--backend", metavar="NAME[@WHERE]", help="Keep only this backend. May repeat."),
]
Plugins = Annotated[
    _Many, Option("--plugin", metavar="FILE_OR_MODULE", help="Add a plugin. May repeat.")
]
Params = Annotated[
    _Many, Option("--param", metavar="KEY=VALUE", help="Set a parameter. Repeat a key to sweep it.")
]
Data = Annotated[
    _Many,
    Option(
        "--data",
        metavar="NAME_OR_FILE",
        help="In place of a suite: a file, a built-in set such as digits, or a generator such as "
        "uniform:rows=3072,features=2. May repeat.",
    ),
]
Label = Annotated[
    str | None,
    Option(
        "--label",
        metavar="COLUMN",
        help="The labels: a column's name, its number from 1, or a file with one on each line.",
    ),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row holds names.", show_default=False),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="Fixes data, order and trials' seeds.")]
Trials = Annotated[
    int | None,
    Option("--trials", metavar="N", help="Trials of each cell.  [default: the suite's, or 5]"),
]
Threads = Annotated[
    list[int] | None,
    Option("--threads", metavar="N", help="Threads for each backend. May repeat.  [default: 1]"),
]
Timeout = Annotated[
    float | None,
    Option("--timeout", metavar="SECONDS", help="For one import or one call.  [default: 600]"),
]
Memory = Annotated[
    float | None,
    Option("--memory", metavar="GB", help="For one cell.  [default: half of the machine's]"),
]
Results = Annotated[Path, Option("--results", metavar="DIR", help="Where runs are stored.")]
Reports = Annotated[Path, Option("--reports", metavar="DIR", help="Where reports are written.")]
NoReport = Annotated[bool, Option("--no-report", help="Write no report.")]
Resume = Annotated[bool, Option("--resume", help="Run only what the last such run lacks.")]
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler, or on `local`."),
]
Shard = Annotated[
    str | None, Option("--shard", metavar="K/N", help="Run the Kth of N parts of the cases.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON value, and nothing else.")]

DEFAULT_SEED: int = SEED.default
RESULTS = Path("results")
REPORTS = Path("reports")


def print_json(value: Any) -> None:
    """Strict JSON: a number that is not finite becomes null, and a path becomes text."""
    import json

    print(json.dumps(_finite(value), indent=2, default=str))


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

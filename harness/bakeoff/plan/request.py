"""What a user asked for, from the command line or from Python."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from bakeoff.errors import BadInput
from bakeoff.parameter import Parameter, listed, written

DEFAULT_SUITE = "quick"
SEED = Parameter("seed", int, 1234, low=0, high=2**32 - 1)
TRIALS = Parameter("trials", int, 5, low=1, high=10_000)
THREADS = Parameter("threads", int, 1, low=1, high=1024)
TIMEOUT = Parameter("timeout", float, 600.0, low=0.01, high=1e6)
MEMORY = Parameter("memory", float, None, "in GB", low=0.05, high=1e6)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of ``bakeoff run``, checked. Make one with ``Request.of``.

    ``params`` holds a list of values for each name. With no ``trials`` or ``threads``, the suite
    decides. ``shard`` is (which, of how many), from 1. With no ``reports``, none is written.
    """

    suite: str | None = None
    tasks: Sequence[str] = ()
    backends: Sequence[str] = ()
    plugins: Sequence[str] = ()
    params: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    data: Sequence[Any] = ()
    label: Any = None
    header: bool | None = None
    seed: int = SEED.default
    trials: int | None = None
    threads: Sequence[int] = ()
    timeout: float = TIMEOUT.default
    memory: float | None = None
    results: Path = Path("results")
    reports: Path | None = Path("reports")
    resume: bool = False
    cluster: str | None = None
    shard: tuple[int, int] | None = None

    @classmethod
    def of(cls, **given: Any) -> Request:
        """Takes values as people give them: text for numbers, one value for a list, None for a
        default. ``params`` may be KEY=VALUE texts. Raises BadInput."""
        values = {name: value for name, value in given.items() if value is not None}
        for name in ("tasks", "backends", "plugins"):
            values[name] = tuple(
                dict.fromkeys(_word(name, each) for each in listed(values.get(name)))
            )
        for parameter in (SEED, TRIALS, TIMEOUT, MEMORY):
            if parameter.name in values:
                values[parameter.name] = parameter.parse(values[parameter.name])
        values["threads"] = thread_counts(values.get("threads"))
        values["params"] = _sweeps(values.get("params", {}))
        values["data"] = _sources(values.get("data"))
        for name in ("results", "reports"):
            if name in values:
                values[name] = Path(values[name]).expanduser()
        if not values.pop("report", True):
            values["reports"] = None
        if "suite" in values:
            values["suite"] = _word("suite", values["suite"])
        if "shard" in values:
            values["shard"] = _shard(values["shard"])
        return cls(**values)

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a command's options that are a run's."""
        return {name: value for name, value in options.items() if name in cls.__dataclass_fields__}

    def __post_init__(self) -> None:
        if self.data and self.suite:
            raise BadInput(f"give either --data or the suite {self.suite!r}, not both")
        if not self.data and (self.label is not None or self.header is not None):
            raise BadInput("--label, --header and --no-header need --data; a suite sets its own")

    @property
    def first_threads(self) -> int:
        """The count that parents start with, so that the first cells find them warm."""
        return min(self.threads, default=THREADS.default)

    @property
    def command(self) -> str:
        """A command that makes the same trials. Where they are run and stored is left out."""
        from bakeoff.store.privacy import scrub_paths

        return shlex.join(map(scrub_paths, ["bakeoff", "run", *self._words()]))

    def _words(self) -> Iterator[str]:
        if self.suite:
            yield self.suite
        pairs = [written({key: each}) for key, values in self.params.items() for each in values]
        options: dict[str, Sequence[Any]] = {
            "task": self.tasks,
            "backend": self.backends,
            "plugin": self.plugins,
            "data": [_typed(source) for source in self.data],
            "label": [] if self.label is None else [_typed(self.label)],
            "param": pairs,
            "seed": [self.seed],
            "trials": listed(self.trials),
            "threads": self.threads,
            "timeout": [] if self.timeout == TIMEOUT.default else [f"{self.timeout:g}"],
            "memory": listed(self.memory),
            "shard": ["{}/{}".format(*self.shard)] if self.shard else [],
        }
        for option, values in options.items():
            for value in values:
                yield from (f"--{option}", str(value))
        if self.header is not None:
            yield "--header" if self.header else "--no-header"


def thread_counts(given: Any) -> tuple[int, ...]:
    return tuple(sorted({THREADS.parse(count) for count in listed(given)}))


def _word(option: str, value: Any) -> str:
    """A name or a path. Workers import a plugin for themselves, so a module stands for its file."""
    if isinstance(value, ModuleType) and getattr(value, "__file__", None):
        return value.__name__ if value.__package__ else str(value.__file__)
    if not isinstance(value, (str, os.PathLike)):
        raise BadInput(f"{option} must be given by name or path, not as {value!r}")
    return str(os.fspath(value))


def _typed(value: Any) -> str:
    return str(value) if isinstance(value, (str, int, os.PathLike)) else "(given in Python)"


def _sources(data: Any) -> tuple[Any, ...]:
    """A list of numbers, or of rows of them, is one table and not several data sets."""
    items = listed(data)
    if isinstance(data, tuple) and len(data) == 2 and getattr(data[1], "ndim", None) == 1:
        raise BadInput("give the labels apart from the table: data=X, label=y")
    is_table = any(isinstance(item, (int, float, list, tuple)) for item in items)
    return (data,) if is_table else tuple(items)


def _sweeps(params: Mapping[str, Any] | Sequence[str]) -> dict[str, list[Any]]:
    if isinstance(params, Mapping):
        return {name: listed(value) or [None] for name, value in params.items()}
    sweeps: dict[str, list[Any]] = {}
    for text in listed(params):
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise BadInput(f"--param takes KEY=VALUE, as in perplexity=30, not {text!r}")
        sweeps.setdefault(name, []).append(value)
    return sweeps


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(text))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise BadInput(f"--shard takes K/N with K from 1 to N, as in 2/8, not {text!r}")
    return int(found[1]), int(found[2])

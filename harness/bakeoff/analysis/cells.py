"""The trials of one backend on one case, boiled down."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any, TypeVar

from bakeoff.analysis.ratio import Ratio
from bakeoff.store.trial import CANNOT_WIN, Status, Trial

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_LEAST_CPU_SHARE = 0.75


@dataclass(frozen=True, kw_only=True, slots=True)
class CellSummary:
    """A cell's figures: medians over its trials, in seconds and bytes.

    A cell that is not ``ok`` has no times or memory, and the metrics of the trial that failed.
    ``times`` maps trial numbers to seconds. ``over_reference`` is the speed-up with its interval.
    ``barred`` says why an ``ok`` cell cannot win. ``tied`` marks those too close to call.
    """

    task: str
    case: str
    backend: str
    threads: int
    machines: tuple[str, ...]
    status: str
    message: str | None
    known: str | None
    fails_run: bool
    flags: tuple[str, ...]
    misses: tuple[str, ...]
    notes: tuple[str, ...]
    seconds: float | None
    cpu_seconds: float | None
    first_seconds: float | None
    peak_bytes: int | None
    metrics: dict[str, float]
    times: Mapping[int, float]
    trials: Sequence[Trial] = field(repr=False)

    is_reference: bool = False
    over_reference: Ratio | None = None
    barred: tuple[str, ...] = ()
    winner: bool = False
    tied: bool = False

    @property
    def ok(self) -> bool:
        return self.status == Status.OK

    @property
    def fairly_timed(self) -> bool:
        """Whether it has a time, and no flag that puts that time in doubt."""
        return bool(self.times) and CANNOT_WIN.isdisjoint(self.flags)

    @property
    def waited(self) -> bool:
        """Whether much of its time went by off the CPU, with no device to account for it."""
        if self.seconds is None or self.cpu_seconds is None or self.extra("device"):
            return False
        return self.cpu_seconds < _LEAST_CPU_SHARE * self.seconds

    @property
    def speedup(self) -> float | None:
        return self.over_reference.value if self.over_reference else None

    @property
    def planned(self) -> int:
        return self.trials[-1].trials

    @property
    def interrupted(self) -> bool:
        return self.ok and len(self.trials) < self.planned

    @property
    def spread(self) -> float | None:
        """Half the range of the trials' times, as a share of the median. None for one trial."""
        if self.seconds is None or len(self.times) < 2:
            return None
        return (max(self.times.values()) - min(self.times.values())) / 2 / self.seconds

    @property
    def output(self) -> bytes | None:
        """What the hook returned on the first trial, packed, if it was stored and read."""
        return self.trials[0].output

    def extra(self, key: str) -> Any:
        """The first value that a trial's ``extra`` has for ``key``, or None."""
        return next((trial.extra[key] for trial in self.trials if trial.extra.get(key)), None)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items under each key, both in the order first seen."""
    groups: defaultdict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def distinct(items: Iterable[Key]) -> tuple[Key, ...]:
    """Each item once, in the order first seen."""
    return tuple(dict.fromkeys(items))


def summarize_cell(trials: Iterable[Trial]) -> CellSummary:
    """Summarize one cell's rows, without regard to any other cell."""
    rows = sorted(trials, key=lambda trial: trial.trial)
    last = rows[-1]
    timed = rows if last.status == Status.OK else []
    times = {row.trial: row.seconds for row in timed if row.seconds and 0 < row.seconds < math.inf}
    judged = timed or [last]
    names = distinct(name for row in judged for name in row.metrics)
    metrics = {name: _median(row.metrics.get(name) for row in judged) for name in names}
    peak = _median(row.peak_bytes for row in timed)
    return CellSummary(
        task=last.task,
        case=last.case,
        backend=last.backend,
        threads=last.threads,
        machines=distinct(row.machine for row in rows),
        status=last.status,
        message=last.message,
        known=last.known,
        fails_run=any(row.fails_run for row in rows),
        flags=distinct(flag for row in rows for flag in row.flags),
        misses=distinct(miss for row in rows for miss in row.misses),
        notes=distinct(note for row in rows for note in row.extra.get("notes") or ()),
        seconds=_median(times.values()),
        cpu_seconds=_median(row.cpu_seconds for row in timed),
        first_seconds=_median(row.first_seconds for row in timed),
        peak_bytes=None if peak is None else round(peak),
        metrics={name: value for name, value in metrics.items() if value is not None},
        times=times,
        trials=rows,
    )


def _median(values: Iterable[float | None]) -> float | None:
    numbers = [value for value in values if value is not None and not math.isnan(value)]
    return median(numbers) if numbers else None

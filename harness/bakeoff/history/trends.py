"""From stored rows to one series for each cell on each machine, with its changes."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.analysis.ranking import stored_metrics
from bakeoff.history.steps import find_steps
from bakeoff.store.trial import FAILURES, Status
from bakeoff.tasks.task import Margin, Metric

_CELL = ("task", "case", "backend", "threads", "machine")
_RUN = ("run_id", "started", "commit", "dirty")
_INPUTS = ("versions", "data_hash", "code_hash")
COLUMNS = (*_CELL, *_RUN, *_INPUTS, "trial", "status", "seconds", "peak_bytes", "metrics", "extra")

TIME = Metric("seconds", "", "lower", matters=Margin(relative=0.03))
MEMORY = Metric("peak_bytes", "", "lower", matters=Margin(relative=0.1, absolute=8e6))


@dataclass(frozen=True, slots=True)
class Point:
    """A cell in one run. ``figures`` holds the medians of an ``ok`` cell: time, memory, metrics.

    ``place`` is the run's place in the order of all runs.
    """

    run_id: str
    started: datetime
    commit: str | None
    dirty: bool | None
    versions: str
    data_hash: str
    code_hash: str
    status: str
    figures: Mapping[str, float]
    place: int

    @property
    def revision(self) -> str:
        """The commit, marked + if the checkout had changes; outside a repository, the run."""
        return f"{self.commit[:8]}{'+' * bool(self.dirty)}" if self.commit else self.run_id


@dataclass(frozen=True)
class Change:
    """``figure`` went from ``before`` to ``after`` between two neighbouring points.

    It is a metric's name, ``seconds``, ``peak_bytes`` or ``status``.
    """

    figure: str
    before: Any
    after: Any
    worse: bool
    last: Point
    first: Point

    @property
    def versions(self) -> dict[str, tuple[str | None, str | None]]:
        """The libraries whose version changed there."""
        old, new = json.loads(self.last.versions), json.loads(self.first.versions)
        return {k: (old.get(k), new.get(k)) for k in {**old, **new} if old.get(k) != new.get(k)}


@dataclass(frozen=True)
class Trend:
    """One cell on one machine. Times from different machines never share a series."""

    task: str
    case: str
    backend: str
    threads: int
    machine: str
    points: Sequence[Point] = field(repr=False)
    metrics: Sequence[Metric] = ()
    changes: Sequence[Change] = ()

    def having(self, figure: str) -> list[Point]:
        return [point for point in self.points if figure in point.figures]


def find_trends(rows: pd.DataFrame, ancestry: Mapping[str, int]) -> list[Trend]:
    """``rows`` has ``COLUMNS``, with ``metrics`` as dicts.

    Runs go by their commit's number in ``ancestry``, then by when they started.
    """
    rows = rows.assign(age=rows["commit"].map(ancestry))
    rows = rows.sort_values(["age", "started", "run_id", "trial"], ignore_index=True)
    places = {run_id: place for place, run_id in enumerate(rows["run_id"].unique())}
    visit = rows.groupby([*_CELL, "run_id"], sort=False).ngroup()
    figures = pd.DataFrame(rows["metrics"].tolist(), dtype=float)
    figures[TIME.name] = rows["seconds"].where(rows["seconds"] > 0)
    figures[MEMORY.name] = rows["peak_bytes"].astype(float)
    medians = figures.groupby(visit).median()
    names = list(medians)
    firsts = rows.groupby(visit).head(1).astype(object)
    firsts = firsts.where(firsts.notna(), None)

    points: dict[tuple[Any, ...], list[Point]] = {}
    extras: dict[tuple[Any, ...], str] = {}
    for cell, run, extra, status, values in zip(
        map(tuple, firsts[list(_CELL)].to_numpy()),
        firsts[[*_RUN, *_INPUTS]].to_numpy().tolist(),
        firsts["extra"],
        rows["status"].groupby(visit).last(),
        medians.to_numpy().tolist(),
        strict=True,
    ):
        if status == Status.OK or status in FAILURES:
            measured = zip(names, values, strict=True) if status == Status.OK else ()
            finite = {name: value for name, value in measured if math.isfinite(value)}
            run += status, finite, places[run[0]]
            points.setdefault(cell, []).append(Point(*run))
            extras[cell] = extra

    trends = []
    for cell in sorted(points):
        metrics = stored_metrics(json.loads(extras[cell]).get("task", {}))
        identity = dict(zip(_CELL, cell, strict=True))
        trend = Trend(**identity, points=points[cell], metrics=metrics)
        changes = sorted(_changes(trend), key=lambda change: change.first.place)
        trends.append(replace(trend, changes=changes))
    return trends


def _changes(trend: Trend) -> Iterator[Change]:
    for last, first in pairwise(trend.points):
        if last.status != first.status:
            yield Change("status", last.status, first.status, first.status != "ok", last, first)
    for metric in (TIME, MEMORY, *trend.metrics):
        if metric.matters and metric.better:
            yield from _steps(trend.having(metric.name), metric, metric.matters)


def _steps(points: Sequence[Point], metric: Metric, matters: Margin) -> Iterator[Change]:
    values = [point.figures[metric.name] for point in points]
    if metric is TIME:  # Its noise is a factor, not a sum.
        places = find_steps(np.log(values), lambda level: math.log1p(matters.relative))
    else:
        places = find_steps(np.array(values), matters.around)
    levels = [median(values[a:b]) for a, b in pairwise([0, *places, len(values)]) if places]
    for place, (before, after) in zip(places, pairwise(levels), strict=True):
        worse = (after > before) == (metric.better == "lower")
        yield Change(metric.name, before, after, worse, points[place - 1], points[place])

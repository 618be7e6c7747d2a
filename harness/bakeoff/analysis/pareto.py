"""Quality against time: the backends that no other beats at both."""

from __future__ import annotations

import math
from dataclasses import dataclass

from bakeoff.analysis.ranking import Contest
from bakeoff.tasks.task import Metric

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Point:
    backend: str
    seconds: float
    quality: float


@dataclass(frozen=True)
class TradeOff:
    """``points`` and ``front``, the Pareto front, are both in order of time."""

    metric: Metric
    points: tuple[Point, ...]
    front: tuple[Point, ...]


def trade_off(contest: Contest) -> TradeOff | None:
    """The trade-off in the first metric on which right backends differ, if they share a machine."""
    if contest.machine is None:
        return None
    for metric in contest.metrics:
        points = [
            Point(cell.backend, cell.seconds, cell.metrics[metric.name])
            for cell in contest.cells
            if cell.seconds
            and cell.fairly_timed
            and math.isfinite(cell.metrics.get(metric.name, math.nan))
        ]
        values = [point.quality for point in points]
        if metric.better and values and max(values) - min(values) > _ROUNDING:
            return _front(metric, points)
    return None


def _front(metric: Metric, points: list[Point]) -> TradeOff:
    sign = 1 if metric.better == "lower" else -1
    points.sort(key=lambda point: (point.seconds, sign * point.quality))
    front = [points[0]]
    for point in points[1:]:
        best = front[-1].quality
        trifle = metric.matters.around(best) / 10 if metric.matters else _ROUNDING
        if sign * (best - point.quality) > trifle:
            front.append(point)
    return TradeOff(metric, tuple(points), tuple(front))

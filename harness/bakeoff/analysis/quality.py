"""Whether head's answers or its memory are worse than base's."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import median

from bakeoff.analysis.cells import CellSummary
from bakeoff.analysis.ranking import stored_metrics

MEMORY_SHARE = 0.1
MEMORY_BYTES = 8e6


def worse_metrics(base: CellSummary, head: CellSummary) -> Iterator[str]:
    """A sentence for each metric that lost more than both its spread and its declared margin."""
    for metric in stored_metrics(head.extra("task") or base.extra("task") or {}):
        if not (metric.better and metric.matters):
            continue
        before, after = (_values(side, metric.name) for side in (base, head))
        if before and not after:
            yield f"{metric.name} was {median(before):.4g}, and is no longer a number"
        elif before:
            loss = (median(after) - median(before)) * (1 if metric.better == "lower" else -1)
            if loss > max(metric.matters.around(median(before)), _spread(before, after)):
                yield f"{metric.name} went from {median(before):.4g} to {median(after):.4g}"


def worse_memory(base: CellSummary, head: CellSummary) -> Iterator[str]:
    if base.peak_bytes is None or head.peak_bytes is None:
        return
    peaks = [[t.peak_bytes for t in s.trials if t.peak_bytes is not None] for s in (base, head)]
    margin = max(MEMORY_SHARE * base.peak_bytes, MEMORY_BYTES, _spread(*peaks))
    if head.peak_bytes - base.peak_bytes > margin:
        before, after = base.peak_bytes / 1e6, head.peak_bytes / 1e6
        yield f"peak memory went from {before:,.1f} MB to {after:,.1f} MB"


def _values(cell: CellSummary, name: str) -> list[float]:
    values = (trial.metrics.get(name, math.nan) for trial in cell.trials)
    return [value for value in values if not math.isnan(value)]


def _spread(*sides: Sequence[float]) -> float:
    """The mean of the sides' ranges, so that an erratic head cannot hide behind its own."""
    finite = [[value for value in side if math.isfinite(value)] or [0.0] for side in sides]
    return sum(max(side) - min(side) for side in finite) / len(sides)

"""A case's times as a chart of their own. The HTML page draws them inside the table instead."""

from __future__ import annotations

from dataclasses import replace

from bakeoff.analysis.ranking import Contest
from bakeoff.report import charts, units
from bakeoff.report.document import Chart

_ROW_HEIGHT = 26


def times_chart(contest: Contest, name: str) -> Chart:
    """For a contest that has times, all from one machine."""
    cells = [cell for cell in contest.cells if cell.times]
    backends = [cell.backend for cell in cells]
    rows = [
        {"backend": cell.backend, "seconds": seconds, "place": (place + 1) / (len(cell.times) + 1)}
        for cell in cells
        for place, seconds in enumerate(cell.times.values())
    ]
    times = [seconds for cell in cells for seconds in cell.times.values()]
    points = charts.layer(
        {**charts.POINT, "size": 80, "opacity": 0.8},
        rows,
        x=charts.log_axis("seconds", "time of one call", times, units.round_duration),
        y={"field": "backend", "type": "nominal", "title": None, "scale": {"domain": backends}},
        yOffset={"field": "place", "type": "quantitative", "scale": {"domain": [0, 1]}},
        **charts.by_backend(backends, legend=False),
    )
    height = _ROW_HEIGHT * len(cells)
    drawn = charts.chart(f"{name}-times", "Each trial's time.", [points], backends, height=height)
    return replace(drawn, on_page=False)

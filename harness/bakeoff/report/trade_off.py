"""Quality against time, drawn and in words."""

from __future__ import annotations

from bakeoff.analysis.pareto import Point, TradeOff
from bakeoff.report import charts, palette, units
from bakeoff.report.document import Chart, Paragraph, Tone


def front_in_words(choice: TradeOff) -> Paragraph:
    names, metric = [point.backend for point in choice.front], choice.metric.name
    if len(names) == 1:
        text = f"By median time and {metric}, {names[0]} is alone on the Pareto front."
    else:
        text = (
            f"The Pareto front is {units.listed(names)}, in order of time:"
            f" each is noticeably better in {metric} than every faster backend."
        )
    return Paragraph(text, tone=Tone.MUTED)


def trade_off_chart(choice: TradeOff, name: str) -> Chart:
    metric = choice.metric
    backends = [point.backend for point in choice.points]

    def row(point: Point) -> dict[str, str | float]:
        figures = f"{units.duration(point.seconds)}, {metric.name} {units.number(point.quality)}"
        return {**vars(point), "hint": f"{point.backend}: {figures}"}

    times = [point.seconds for point in choice.points]
    qualities = [point.quality for point in choice.points]
    # The axis spans at least what matters, so that a trifling difference looks trifling.
    least = metric.matters.around(max(qualities)) if metric.matters else 0
    margin = max(max(qualities) - min(qualities), least) * 0.15
    margin += max(0, least - max(qualities) + min(qualities)) / 2
    axes = {
        "x": charts.log_axis("seconds", "time", times, units.round_duration),
        "y": {
            "field": "quality",
            "type": "quantitative",
            "title": f"{metric.name} ({metric.better} is better)",
            "scale": {"domain": [min(qualities) - margin, max(qualities) + margin], "nice": False},
            "axis": {"tickCount": 5},
        },
    }
    front = [{"seconds": point.seconds, "quality": point.quality} for point in choice.front]
    line = {"type": "line", "interpolate": "step-after", "strokeDash": [4, 3], "strokeWidth": 1}
    ring = {"type": "point", "size": 480, "strokeWidth": 1, "opacity": 1}
    layers = [
        charts.layer({**line, "stroke": palette.MUTED}, front, **axes),
        charts.layer({**ring, "stroke": palette.MUTED}, front, **axes),
        charts.layer(
            charts.POINT, list(map(row, choice.points)), **axes, **charts.by_backend(backends)
        ),
    ]
    caption = f"{front_in_words(choice).text} The front is ringed."
    return charts.chart(f"{name}-pareto", "Quality against time.", layers, backends, caption, 200)

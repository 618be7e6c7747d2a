"""Figures as files of their own, on white, for Markdown or a paper."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from bakeoff.report.charts import chart_svg
from bakeoff.report.document import Chart, Drawing, Figure
from bakeoff.report.lettering import text_width
from bakeoff.report.palette import Look
from bakeoff.report.templates import render

_PAGE_WIDTH = 1180
_HEADING = 36
_GAP = 8
_LINE = 20


def figure_svg(figure: Figure, looks: Mapping[str, Look]) -> str:
    return chart_svg(figure, looks) if isinstance(figure, Chart) else _sheet(figure)


def figure_png(figure: Figure, looks: Mapping[str, Look]) -> bytes:
    import vl_convert

    # An embedding's bitmap is made at twice its size. Any other scale resamples it, slowly.
    scale = 4 if isinstance(figure, Chart) else 2
    return vl_convert.svg_to_png(figure_svg(figure, looks), ppi=72 * scale)


def _sheet(drawing: Drawing) -> str:
    """The panels in rows, above their legend."""
    panels = drawing.panels
    widths = [
        max(p.width, text_width(p.title, 14), text_width(p.caption, 12)) + _GAP for p in panels
    ]
    step = max(panel.height for panel in panels) + _HEADING + _GAP
    places = list(_flow(widths, _PAGE_WIDTH, _GAP, step))
    width = max(x + wide for (x, _), wide in zip(places, widths, strict=True))
    bottom = places[-1][1] + step
    keys = list(
        _flow([text_width(name, 13) + 34 for name, _ in drawing.legend], width, bottom, _LINE)
    )
    return render(
        "sheet.svg",
        drawing=drawing,
        width=width,
        height=keys[-1][1] + _LINE + _GAP if keys else bottom,
        heading=_HEADING,
        panels=[(panel, *place) for panel, place in zip(panels, places, strict=True)],
        legend=[(*entry, *place) for entry, place in zip(drawing.legend, keys, strict=True)],
    )


def _flow(widths: Sequence[int], limit: int, top: int, step: int) -> Iterator[tuple[int, int]]:
    """The corner of each box, when boxes wrap like words."""
    x, y = _GAP, top
    for width in widths:
        if x > _GAP and x + width > limit:
            x, y = _GAP, y + step
        yield x, y
        x += width

"""Vega-Lite charts in one style, drawn ahead of time so that a page needs no script to show them.

Users' text goes into data values and titles only, never into a field name or an expression.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from bakeoff.report import palette
from bakeoff.report.document import Chart, printable

Spec = dict[str, Any]

POINT = {"type": "point", "filled": True, "size": 120, "opacity": 1}

# Vega looks strings up in JavaScript objects, and trips over the names that all of those inherit.
_INHERITED = re.compile(
    r"__\w+__|constructor|valueOf|to(Locale)?String|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
)
_TEXT = {"labelFontSize": 13, "titleFontSize": 13, "labelColor": palette.MUTED}
_STYLE = {
    "font": palette.FONT,
    "background": palette.PAPER,
    "padding": 8,
    "view": {"stroke": palette.GRID},
    "axis": {
        **_TEXT,
        "titleColor": palette.INK,
        "titleFontWeight": "normal",
        "titleLimit": 380,
        "titlePadding": 10,
        "gridColor": palette.GRID,
        "labelPadding": 6,
        "domain": False,
        "ticks": False,
        "aria": False,
    },
    "legend": {
        **_TEXT,
        "labelColor": palette.INK,
        "orient": "bottom",
        "direction": "horizontal",
        "symbolSize": 110,
        "symbolOpacity": 1,
        "symbolLimit": 0,
        "labelLimit": 380,
        "columnPadding": 16,
        "offset": 10,
    },
    "text": {"fontSize": 13, "color": palette.INK},
    "rule": {"color": palette.MUTED},
}


def layer(mark: Mapping[str, Any], rows: Sequence[Mapping[str, Any]], **encoding: Any) -> Spec:
    """Marks for these rows. A row's ``hint``, if it has one, is read out and shown on hover."""
    hinted = bool(rows) and "hint" in rows[0]
    described = {"description": {"field": "hint"}} if hinted else {}
    return {
        "mark": {**mark, "aria": hinted},
        "data": {"values": list(rows)},
        "encoding": {**encoding, **described},
    }


def by_backend(backends: Sequence[str], legend: bool = True) -> Spec:
    """The ``color`` and ``shape`` encodings for a field called ``backend``.

    The chart must be given the same ``backends``. Lines take ``color`` alone.
    """
    columns = max(1, 44 // (max(map(len, backends), default=0) + 3))
    channel = {
        "field": "backend",
        "type": "nominal",
        "scale": {"domain": list(backends)},
        "legend": {"title": None, "columns": columns} if legend else None,
    }
    return {"color": channel, "shape": channel}


def log_axis(
    field: str, title: str, values: Sequence[float], label: Callable[[float], str]
) -> Spec:
    """A log axis that holds these positive values, with round ticks that ``label`` words."""
    margin = max(max(values) / min(values), 4) ** 0.07
    low, high = min(values) / margin, max(values) * margin
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), [n / 10 for n in range(10, 100)]):
        candidates = (float(f"{step}e{power}") for power in powers for step in steps)
        ticks = [tick for tick in candidates if low <= tick <= high]
        if len(ticks) >= 3:
            break
    ticks = ticks[:: math.ceil(len(ticks) / 6)]
    # Vega takes labels only as an expression. These are numbers and units, not users' text.
    words = f"{[label(tick) for tick in ticks]}[indexof({ticks}, datum.value)]"
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": {"type": "log", "domain": [low, high], "nice": False},
        "axis": {"values": ticks, "labelExpr": words, "labelFlush": False},
    }


def chart(
    name: str,
    title: str,
    layers: Sequence[Spec],
    backends: Sequence[str] = (),
    caption: str = "",
    height: int = 250,
    width: int = 400,
) -> Chart:
    """Layers on shared axes. At the default width, the text is still legible on a phone."""
    spec = {"width": width, "height": height, "layer": list(layers)}
    return Chart(name, title, spec, caption, tuple(backends))


def chart_svg(drawn: Chart, looks: Mapping[str, palette.Look]) -> str:
    used = [looks[name] for name in drawn.backends]
    ranges = {"category": [look.colour for look in used], "symbol": [look.shape for look in used]}
    config = {**_STYLE, "range": ranges} if used else _STYLE
    return _svg(json.dumps({**_printable(drawn.spec), "config": config}))


# The page and the Markdown show the same charts, and drawing them is most of a report's cost.
@lru_cache(maxsize=128)
def _svg(spec: str) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def _printable(value: Any) -> Any:
    """XML has no way to write a control character."""
    if isinstance(value, Mapping):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    if not isinstance(value, str):
        return value
    return printable(value) + " " * bool(_INHERITED.fullmatch(value))

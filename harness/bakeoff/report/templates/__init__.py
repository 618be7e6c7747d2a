"""The Jinja templates of pages and drawings. Every value put into one is escaped."""

from __future__ import annotations

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bakeoff.report import palette
from bakeoff.report.document import printable


def _finalize(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.1f}"
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_ENVIRONMENT = Environment(
    loader=PackageLoader("bakeoff.report"),
    autoescape=True,
    finalize=_finalize,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.globals["palette"] = palette


def render(template: str, **values: Any) -> str:
    """Floats are taken for pixels, and get one decimal."""
    return _ENVIRONMENT.get_template(template).render(values)

"""``bakeoff backends``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bakeoff.cli import options as o

if TYPE_CHECKING:
    from bakeoff.plugins.plugin import Plugin
    from bakeoff.report.document import Paragraph


def backends(plugins: o.Plugins = None, timeout: o.Timeout = None, as_json: o.Json = False) -> None:
    """List the backends, what each can do, and how to get the rest."""
    from bakeoff.measure.launch import Limits
    from bakeoff.plan.request import Request
    from bakeoff.plugins.catalog import open_catalog
    from bakeoff.report.document import Notes, Section
    from bakeoff.report.terminal import print_blocks

    request = Request.of(plugins=plugins, timeout=timeout)
    with open_catalog(request.plugins, Limits(request.timeout)) as catalog:
        found = [_facts(plugin) for plugin in catalog.plugins(catalog.names).values()]
    if as_json:
        o.print_json(found)
        return
    found.sort(key=lambda facts: not facts["available"])
    print_blocks(
        [
            Section(facts["name"], [Notes(_lines(facts))], subtitle=facts["version"] or "")
            for facts in found
        ]
    )


def _facts(plugin: Plugin) -> dict[str, Any]:
    backend, failure = plugin.backend, plugin.failure
    return {
        "name": plugin.name,
        "version": (plugin.versions and plugin.version) or None,
        "available": failure is None,
        "status": failure.status if failure else "ok",
        "message": failure.message if failure else None,
        "tasks": plugin.tasks,
        "requires": backend.requires,
        "ignores": backend.ignores,
        "options": backend.options,
        "gpu": backend.gpu,
    }


def _lines(facts: dict[str, Any]) -> list[Paragraph]:
    from bakeoff.parameter import written
    from bakeoff.report.document import Paragraph, Tone

    listed = {
        "tasks:": ", ".join(facts["tasks"]),
        "ignores:": ", ".join(facts["ignores"]),
        "options:": ", ".join(written({key: each}) for key, each in facts["options"].items()),
    }
    lines = [Paragraph(text, lead=lead) for lead, text in listed.items() if text]
    if facts["message"]:
        tone = Tone.WARN if facts["status"] == "unavailable" else Tone.BAD
        lines.append(Paragraph(facts["message"], lead=f"{facts['status']}:", tone=tone))
    return lines

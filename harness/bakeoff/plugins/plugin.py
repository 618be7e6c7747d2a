"""A plugin as the host knows it, from its parent process's description or from its failure."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from packaging.utils import canonicalize_name

from bakeoff.contract import PROJECT, Backend
from bakeoff.errors import nearest
from bakeoff.measure.failure import Failure
from bakeoff.measure.launch import Launch
from bakeoff.measure.parent import Introduction
from bakeoff.plugins.mistakes import find_mistakes
from bakeoff.plugins.sources import Source
from bakeoff.store.trial import Status
from bakeoff.tasks.task import Task

_BAKEOFF_VERSION = version(PROJECT)


@dataclass(frozen=True)
class Plugin:
    """A backend in one environment. With a ``failure``, each of its cells gets that as its row."""

    source: Source
    launch: Launch
    backend: Backend
    tasks: Sequence[str]
    failure: Failure | None = None
    versions: Mapping[str, str] = field(default_factory=dict)
    blas: str = ""
    files: Sequence[str] = ()
    code_hash: str = ""
    modules: Sequence[str] = ()
    arguments: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.backend.name

    @property
    def version(self) -> str:
        required = [self.versions.get(name, "") for name in self.backend.requires]
        own = self.versions.get(self.source.distribution or "", self.source.version)
        return required[0] if required else own or self.versions.get("revision", "")[:10]


def assess(
    source: Source, launch: Launch, introduction: Introduction, tasks: Mapping[str, Task]
) -> Plugin | None:
    """None for a sound plugin that has no backend, and only adds tasks, data or checks."""
    outline, description = introduction.outline, introduction.description
    failure = introduction.failure
    if failure and failure.missing:
        remedy = _remedy(source, launch, outline.requires or [failure.missing.partition(".")[0]])
        failure = Failure(failure.status, f"{failure.message}. {remedy}", failure.missing)
    if description is None:
        backend = Backend(outline.name or source.name, outline.requires)
        return Plugin(source, launch, backend, _tasks_meant(outline.hooks, tasks), failure)

    if mistakes := list(find_mistakes(description, tasks)):
        failure = Failure(Status.ERROR, f"plugin {source.title}: {'. Also, '.join(mistakes)}")
    declared = description["backend"]
    if declared is None and failure is None:
        return None
    hooks = [hook["name"] for hook in description["hooks"]]
    own = {source.distribution: source.version} if source.distribution else {}
    versions = {PROJECT: _BAKEOFF_VERSION, **own, **description["versions"]}
    spelling = {canonicalize_name(name): name for name in versions}
    for name, replacement in launch.environment.versions:
        versions[spelling.get(canonicalize_name(name), name)] = replacement
    return Plugin(
        source,
        launch,
        _backend(declared) if declared else Backend(source.name),
        _tasks_meant(hooks, tasks) if failure else [name for name in tasks if name in hooks],
        failure,
        versions,
        description["blas"],
        description["files"],
        description["code_hash"],
        description["modules"],
        {hook["name"]: hook["arguments"] for hook in description["hooks"]},
    )


def _backend(declared: Mapping[str, Any]) -> Backend:
    """Fit to be shown, whatever mistakes it has."""
    options = declared["options"] if isinstance(declared["options"], dict) else {}
    name = str(declared["name"]).replace("@", " at ")
    return Backend(**{**declared, "name": name, "options": options})


def _tasks_meant(hooks: Sequence[str], tasks: Mapping[str, Task]) -> list[str]:
    """The tasks under which a broken plugin is reported: all of them, if it gives no clue."""
    meant = {nearest(hook, [*tasks, "probe", "synchronize", "device"]) for hook in hooks}
    return [name for name in tasks if name in meant] or list(tasks)


def _remedy(source: Source, launch: Launch, requires: Sequence[str]) -> str:
    if launch.environment.python != sys.executable:
        return f"Install {', '.join(requires)} in that environment"
    if source.shipped and "fitsne" in requires:
        return "In bakeoff's checkout, run: make setup (see docs/install.md to build it with pip)"
    if source.shipped:
        return f"In bakeoff's checkout, run: pip install '.[{source.name}]'"
    return f"Install it with: pip install {shlex.join(requires)}"

"""Everything that a command can choose from: backends, tasks, data sets and checks.

Each plugin is first imported in a process of its own, so a broken one never hides the others.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from bakeoff.contract import Backend
from bakeoff.hookspecs import EXTENSION_HOOKS
from bakeoff.measure.failure import Failure
from bakeoff.measure.launch import HERE, Environment, Launch, Limits
from bakeoff.measure.parent import Introduction
from bakeoff.measure.supervisor import Supervisor
from bakeoff.plugins.extensions import Extensions
from bakeoff.plugins.loading import load_plugin, source_file
from bakeoff.plugins.outline import read_outline
from bakeoff.plugins.plugin import Plugin, assess
from bakeoff.plugins.sources import Source, find_sources
from bakeoff.store.trial import Status
from bakeoff.worker.faults import failure_message

if TYPE_CHECKING:
    from bakeoff.environments.elsewhere import Elsewhere


class Catalog(Extensions):
    """``threads`` is the count that parents start with, so that the first cells find them warm."""

    def __init__(
        self,
        sources: Sequence[Source],
        supervisor: Supervisor,
        threads: int,
        tell: Callable[[str], None] = lambda note: None,
    ) -> None:
        super().__init__()
        self._tell = tell
        self.supervisor = supervisor
        self._threads = threads
        self._shipped = {source.name: source for source in sources if source.shipped}
        self.outsiders: dict[str, Plugin] = {}

        others = [source for source in sources if not source.shipped]
        launches = [self._launch(source, HERE) for source in others]
        # Every task must be known before any hook can be called misspelt.
        introductions = list(map(self._extend, others, supervisor.introduce(launches)))
        for source, launch, introduction in zip(others, launches, introductions, strict=True):
            if plugin := assess(source, launch, introduction, self.tasks):
                self._admit(plugin)

    @property
    def names(self) -> list[str]:
        return [*self._shipped, *self.outsiders]

    def source(self, name: str) -> Source:
        return self._shipped.get(name) or self.outsiders[name].source

    def may_implement(self, name: str, task: str) -> bool:
        """Spares the import of a shipped backend that would have no cell."""
        if name in self.outsiders:
            return task in self.outsiders[name].tasks
        return task in _outlined_hooks(self._shipped[name].target)

    def plugins(self, names: Iterable[str]) -> dict[str, Plugin]:
        """The named backends, imported. A name may be ``NAME@WHERE``. Raises BadInput."""
        parts = {name: name.partition("@") for name in names}
        places = {where: self._elsewhere.parse(where) for _, at, where in parts.values() if at}
        shipped = list({bare: None for bare, _, _ in parts.values() if bare not in self.outsiders})
        opened = self.open([(self.source(name), HERE) for name in shipped])
        here = dict(zip(shipped, opened, strict=True)) | self.outsiders
        return {
            name: self._elsewhere.plugin(here[bare], places[where]) if at else here[bare]
            for name, (bare, at, where) in parts.items()
        }

    def working_tree(self, names: Iterable[str]) -> dict[str, Plugin]:
        """As ``plugins``, for the head of a comparison with a revision: never a stale install."""
        return {
            name: plugin if "@" in name else self._elsewhere.working_tree(plugin)
            for name, plugin in self.plugins(names).items()
        }

    def uses_repository(self, name: str) -> bool:
        """Whether any of the backend's code is in the current repository. Raises BadInput."""
        return bool(self._elsewhere.usage(self.plugins([name])[name]))

    @cached_property
    def _elsewhere(self) -> Elsewhere:
        from bakeoff.environments.elsewhere import Elsewhere

        return Elsewhere(lambda *backend: self.open([backend])[0], self._tell)

    def open(self, backends: Sequence[tuple[Source, Environment]]) -> list[Plugin]:
        """Import each backend in its environment, side by side."""
        launches = [self._launch(*backend) for backend in backends]
        introductions = self.supervisor.introduce(launches)
        return [
            assess(source, launch, introduction, self.tasks)
            or Plugin(source, launch, Backend(source.name), tasks=())
            for (source, _), launch, introduction in zip(
                backends, launches, introductions, strict=True
            )
        ]

    def _launch(self, source: Source, environment: Environment) -> Launch:
        path = (source.folder,) if source.folder else ()
        return Launch(source.target, self._threads, environment, path)

    def _extend(self, source: Source, introduction: Introduction) -> Introduction:
        """Import the plugin here too, if it adds anything and its parent survived importing it."""
        hooks = introduction.description["hooks"] if introduction.description else []
        if not any(hook["name"] in EXTENSION_HOOKS for hook in hooks):
            return introduction
        source.put_on_path()
        try:
            with redirect_stdout(sys.stderr):
                self.add(load_plugin(source.target).module)
        except (Exception, SystemExit) as error:
            message = f"plugin {source.title}: {failure_message(error)['message']}"
            return replace(introduction, failure=Failure(Status.ERROR, message))
        return introduction

    def _admit(self, plugin: Plugin) -> None:
        name = plugin.name
        if name in self.names:
            message = (
                f"plugin {plugin.source.title}: the backend name {name!r} is already used by "
                f"{self.source(name).title}; give its Backend another name"
            )
            label = f"{name} ({plugin.source.title})"
            while label in self.names:
                label += "'"
            backend = replace(plugin.backend, name=label)
            plugin = replace(plugin, backend=backend, failure=Failure(Status.ERROR, message))
        self.outsiders[plugin.name] = plugin


@contextmanager
def open_catalog(
    plugins: Iterable[str | os.PathLike[str]] = (),
    limits: Limits | None = None,
    threads: int = 1,
    tell: Callable[[str], None] = lambda note: None,
) -> Iterator[Catalog]:
    """The installed plugins and ``plugins``. Their processes end with the block."""
    sources = find_sources(plugins)
    with Supervisor(limits or Limits()) as supervisor:
        yield Catalog(sources, supervisor, threads, tell)


@cache
def _outlined_hooks(target: str) -> Sequence[str]:
    return read_outline(source_file(target)).hooks

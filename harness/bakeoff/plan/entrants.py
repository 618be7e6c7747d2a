"""Which backends run a case, and with which of their options."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bakeoff.errors import spelled
from bakeoff.parameter import written
from bakeoff.plan.cases import Case, Sweeps, combinations
from bakeoff.plugins.catalog import Catalog
from bakeoff.plugins.plugin import Plugin
from bakeoff.store.privacy import scrub_paths


@dataclass(frozen=True)
class Entrant:
    """A backend in one environment, with the ``options`` that were set. ``named``: by --backend."""

    plugin: Plugin
    options: Mapping[str, Any] = field(default_factory=dict)
    named: bool = False

    @cached_property
    def label(self) -> str:
        """What the ``backend`` column holds."""
        where = self.plugin.launch.environment.where
        return self.bare_label + scrub_paths(f"@{where}" if where else "")

    @property
    def bare_label(self) -> str:
        """The label without its @WHERE."""
        return self.plugin.name + scrub_paths(f"[{written(self.options)}]" if self.options else "")

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.plugin.backend.options, **self.options}


class Selection:
    """Chooses backends by name, importing none. A name may be ``NAME@WHERE``.

    In a shipped suite, a case's ``backends`` only spares the shipped ones that would be too slow:
    an outsider's, and any that was named, still runs.
    """

    def __init__(self, catalog: Catalog, named: Sequence[str], shipped_suite: bool) -> None:
        self._catalog = catalog
        self._shipped_suite = shipped_suite
        self.named = [self._spelled(name) for name in named]

    def names(self, case: Case) -> list[str]:
        listed = [self._spelled(name) for name in case.backends]
        if not listed or (self._shipped_suite and self.named):
            chosen = self.named or self._catalog.names
        elif self._shipped_suite:
            chosen = [*listed, *self._catalog.outsiders]
        elif self.named:
            chosen = [name for name in listed if bare_name(name) in self.named]
            chosen += [name for name in self.named if name in listed or bare_name(name) in listed]
        else:
            chosen = listed
        return [name for name in dict.fromkeys(chosen) if self._may_run(name, case)]

    def count(self, case: Case) -> int:
        """The case's entrants, as far as that is known before any backend is imported."""
        return sum(math.prod(map(len, self._sweeps(case, n).values())) for n in self.names(case))

    def open(self, names: Iterable[str]) -> Mapping[str, Plugin]:
        return self._catalog.plugins(names)

    def entrants(self, case: Case, plugins: Mapping[str, Plugin]) -> Iterator[Entrant]:
        """``plugins`` holds each of ``names(case)``, opened."""
        for name in self.names(case):
            if case.task.name in plugins[name].tasks:
                yield from self._swept(case, name, plugins[name])

    def _swept(self, case: Case, name: str, plugin: Plugin) -> Iterable[Entrant]:
        sweeps = self._sweeps(case, name)
        if not plugin.failure:
            offered = plugin.backend.options
            sweeps = {spelled(f"option of {name}:", key, offered): sweeps[key] for key in sweeps}
        entrants = (Entrant(plugin, each, name in self.named) for each in combinations(sweeps))
        return {entrant.label: entrant for entrant in entrants}.values()

    def _sweeps(self, case: Case, name: str) -> Sweeps:
        swept = {self._spelled(each): sweeps for each, sweeps in case.options.items()}
        return swept.get(name) or swept.get(bare_name(name), {})

    def _may_run(self, name: str, case: Case) -> bool:
        return self._catalog.may_implement(bare_name(name), case.task.name)

    def _spelled(self, name: str) -> str:
        bare, at, where = name.partition("@")
        return spelled("backend", bare, self._catalog.names) + at + where


def bare_name(name: str) -> str:
    return name.partition("@")[0]

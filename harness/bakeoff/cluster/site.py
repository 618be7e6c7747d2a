"""A host's side of a run: the client's plugins set up here, and its cases made into local plans."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bakeoff.cluster.kit import mirrored
from bakeoff.cluster.orders import Brief, Order, Posting, Profile, Standing, Survey
from bakeoff.measure.launch import HERE, Limits
from bakeoff.measure.supervisor import Supervisor
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.plan import Lineup, Plan
from bakeoff.plan.problems import Problems
from bakeoff.plan.request import THREADS
from bakeoff.plugins.catalog import Catalog
from bakeoff.plugins.loading import is_file
from bakeoff.plugins.plugin import Plugin
from bakeoff.plugins.sources import Source, find_sources
from bakeoff.store.trial import Status
from bakeoff.tasks.task import Problem


class Site:
    """Takes over the process: its folder and import path become a mirror of the client's."""

    def __init__(self, brief: Brief, folder: Path) -> None:
        self._brief = brief
        mirror = folder / "client"
        brief.kit.unpack(mirror)
        mirrored(brief.folder, mirror).mkdir(parents=True, exist_ok=True)
        os.chdir(mirrored(brief.folder, mirror))
        if roots := [str(mirrored(root, mirror)) for root in brief.kit.roots]:
            sys.path[:0] = roots
            inherited = filter(None, [os.environ.get("PYTHONPATH")])
            os.environ["PYTHONPATH"] = os.pathsep.join([*roots, *inherited])

        installed = {source.target: source for source in find_sources()}
        self._sources = {s: installed.get(s.target) or _moved(s, mirror) for s in brief.sources}
        request = brief.request
        supervisor = Supervisor(Limits.of(request.timeout, request.memory))
        threads = min(request.threads, default=THREADS.default)
        self._catalog = Catalog(list(self._sources.values()), supervisor, threads)
        self._plugins = {(p.source, ""): p for p in self._catalog.outsiders.values()}

    def follow(self, order: Survey | Order) -> Iterator[Any]:
        if isinstance(order, Survey):
            standings = map(_standing, self._opened(order.postings))
            backends = dict(zip(order.postings, standings, strict=True))
            yield Profile(list(self._catalog.tasks), backends)
            return
        task = self._catalog.tasks[order.task]
        case = _Case(task=task, source=None, title=order.name, stored=order.params, **order.case)
        plugins = self._opened([entry.posting for entry in order.entries])
        entrants = [
            _Entrant(plugin, entry.options, entry.named, title=entry.label)
            for entry, plugin in zip(order.entries, plugins, strict=True)
        ]
        lineup, brief = Lineup(case, entrants), self._brief
        plan = Plan(brief.request, self._catalog, brief.suite, [lineup], _Delivered(order))
        yield from order.work(plan, lineup, order.rows)

    def _opened(self, postings: Sequence[Posting]) -> list[Plugin]:
        keys = [(self._sources[posting.source], posting.where) for posting in postings]
        new = [key for key in dict.fromkeys(keys) if key not in self._plugins]
        opened = self._catalog.open([(source, HERE) for source, where in new])
        self._plugins.update(zip(new, opened, strict=True))
        return [self._plugins[key] for key in keys]


def _moved(source: Source, mirror: Path) -> Source:
    if is_file(source.target):
        return replace(source, target=str(mirrored(source.target, mirror)))
    return replace(source, folder=source.folder and str(mirrored(source.folder, mirror)))


def _standing(plugin: Plugin) -> Standing:
    return Standing(
        available=not (plugin.failure and plugin.failure.status is Status.UNAVAILABLE),
        gpu=plugin.backend.gpu,
        tasks=None if plugin.failure else plugin.tasks,
        code={"versions": dict(plugin.versions), "code_hash": plugin.code_hash},
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _Case(Case):
    title: str
    stored: Mapping[str, Any]

    @property
    def name(self) -> str:
        return self.title

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.stored)


@dataclass(frozen=True, kw_only=True)
class _Entrant(Entrant):
    title: str

    @property
    def label(self) -> str:
        return self.title


class _Delivered(Problems):
    def __init__(self, order: Order) -> None:
        super().__init__({}, order.rows.seed)
        self.facts[order.name] = order.facts
        self._problem = order.problem

    def take(self, case: Case) -> Problem:
        return self._problem

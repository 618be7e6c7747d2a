"""A host's side of a run: the client's plugins set up here, and its cases made into local plans."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bakeoff.cluster.kit import mirrored
from bakeoff.cluster.orders import Brief, Entry, Order, Posting, Profile, Standing, Survey
from bakeoff.contract import Backend
from bakeoff.measure.failure import Failure
from bakeoff.measure.launch import HERE, Environment, Launch, Limits, folder_above
from bakeoff.measure.supervisor import Supervisor
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.plan import Lineup, Plan
from bakeoff.plan.problems import Problems
from bakeoff.plugins.catalog import Catalog
from bakeoff.plugins.loading import is_file
from bakeoff.plugins.plugin import Plugin
from bakeoff.plugins.sources import Source, find_sources
from bakeoff.store.trial import Status
from bakeoff.tasks.task import Problem
from bakeoff.worker.redirection import Redirection, WorkingTree


class Site:
    """Takes over the process: its folder and import path become a mirror of the client's."""

    def __init__(self, brief: Brief, folder: Path) -> None:
        self._brief = brief
        self._mirror = folder / "client"
        self._installed = {source.target: source for source in find_sources()}
        brief.kit.unpack(self._mirror)
        Path(self._path(brief.folder)).mkdir(parents=True, exist_ok=True)
        os.chdir(self._path(brief.folder))
        if roots := list(map(self._path, brief.kit.roots)):
            sys.path[:0] = roots
            inherited = filter(None, [os.environ.get("PYTHONPATH")])
            os.environ["PYTHONPATH"] = os.pathsep.join([*roots, *inherited])

        request = brief.request
        supervisor = Supervisor(Limits.of(request.timeout, request.memory))
        sources = list(map(self._source, brief.sources))
        self._catalog = Catalog(sources, supervisor, request.first_threads)
        self._outsiders = {plugin.source: plugin for plugin in self._catalog.outsiders.values()}
        self._plugins: dict[Posting, Plugin] = {}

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
            _Entrant(plugin, entry.options, entry.named, entry=entry)
            for entry, plugin in zip(order.entries, plugins, strict=True)
        ]
        lineup, brief = Lineup(case, entrants), self._brief
        plan = Plan(brief.request, self._catalog, brief.suite, [lineup], _Delivered(order))
        yield from order.work(plan, lineup, order.rows)

    def _opened(self, postings: Sequence[Posting]) -> list[Plugin]:
        new = {}
        for posting in (each for each in postings if each not in self._plugins):
            source, environment = self._source(posting.source), self._moved(posting.environment)
            failure = posting.failure
            if not shutil.which(environment.python):
                failure = Failure(Status.UNAVAILABLE, "this host has no such interpreter")
            known = self._outsiders.get(source) if environment == HERE else None
            if failure:
                launch = Launch(source.target, environment=environment)
                self._plugins[posting] = Plugin(source, launch, Backend(posting.name), (), failure)
            elif known:
                self._plugins[posting] = known
            else:
                new[posting] = source, environment
        for posting, plugin in zip(new, self._catalog.open(list(new.values())), strict=True):
            backend = replace(plugin.backend, name=posting.name)
            self._plugins[posting] = replace(plugin, backend=backend)
        return [self._plugins[posting] for posting in postings]

    def _source(self, source: Source) -> Source:
        if is_file(source.target):
            return replace(source, target=self._path(source.target))
        if source.folder:
            return replace(source, folder=self._path(source.folder))
        return self._installed.get(source.target, source)

    def _moved(self, environment: Environment) -> Environment:
        redirection = environment.redirection
        if redirection:
            root, exempt = redirection.tree.root, redirection.tree.exempt
            tree = WorkingTree(self._path(root), tuple(map(self._path, exempt)))
            redirection = Redirection(tree, self._path(redirection.checkout))
        return replace(
            environment,
            python=HERE.python if environment.python == self._brief.python else environment.python,
            front=tuple(map(self._path, environment.front)),
            spare=tuple(
                (name, folder_above(name)) for name, _ in environment.spare if find_spec(name)
            ),
            redirection=redirection,
        )

    def _path(self, on_client: str | Path) -> str:
        return str(mirrored(on_client, self._mirror))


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
    entry: Entry

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def bare_label(self) -> str:
        return self.entry.bare_label


class _Delivered(Problems):
    def __init__(self, order: Order) -> None:
        super().__init__({}, order.rows.seed)
        self.facts[order.name] = order.facts
        self._problem = order.problem

    def take(self, case: Case) -> Problem:
        return self._problem

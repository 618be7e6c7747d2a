"""What a client and its agents say to each other."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from bakeoff.cluster.kit import Kit, pack
from bakeoff.measure.failure import Absent, Failure, NotBuilt
from bakeoff.measure.launch import Environment
from bakeoff.measure.rows import Rows
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.plan import Lineup, Plan
from bakeoff.plan.problems import Facts
from bakeoff.plan.request import Request
from bakeoff.plan.suite import Suite
from bakeoff.plugins.sources import Source, find_sources
from bakeoff.store.privacy import scrub_paths
from bakeoff.tasks.task import Problem

# Measures one case on a host, and yields only between timed calls.
Work = Callable[[Plan, Lineup, Rows], Iterable[Any]]


@dataclass(frozen=True)
class Posting:
    """A backend in an environment, by the client's paths.

    ``failure`` is one that no host can cure: the environment could not be made.
    """

    name: str
    source: Source
    environment: Environment
    failure: Failure | None = field(compare=False)

    @classmethod
    def of(cls, entrant: Entrant) -> Posting:
        plugin = entrant.plugin
        failure = plugin.failure if isinstance(plugin.failure, NotBuilt | Absent) else None
        return cls(plugin.name, plugin.source, plugin.launch.environment, failure)


@dataclass(frozen=True)
class Brief:
    """What an agent needs once for the run. ``folder`` and ``python`` are the client's."""

    request: Request
    suite: Suite
    sources: Sequence[Source]
    kit: Kit
    folder: Path
    python: str

    @classmethod
    def of(cls, plan: Plan) -> Brief:
        sources = find_sources(plan.request.plugins)
        imported = [file for plugin in plan.catalog.outsiders.values() for file in plugin.files]
        environments = {e.plugin.launch.environment for each in plan.lineups for e in each.entrants}
        kit = pack(sources, imported, environments)
        request = replace(plan.request, data=(), label=None, header=None)
        return cls(
            request, replace(plan.suite, entries=[]), sources, kit, Path.cwd(), sys.executable
        )


@dataclass(frozen=True)
class Survey:
    """Asks for a ``Profile``."""

    postings: Sequence[Posting]


@dataclass(frozen=True)
class Standing:
    """A backend on one host. ``tasks`` is None if it failed. ``code`` tells its builds apart."""

    available: bool
    gpu: bool
    tasks: Sequence[str] | None
    code: Mapping[str, Any]


@dataclass(frozen=True)
class Profile:
    """What a host can run: the tasks that it knows, and how each backend stands there."""

    tasks: Sequence[str]
    backends: Mapping[Posting, Standing]


@dataclass(frozen=True)
class Entry:
    """An ``Entrant`` on its way to a host."""

    posting: Posting
    label: str
    bare_label: str
    options: Mapping[str, Any]
    named: bool


@dataclass(frozen=True)
class Order:
    """One case to measure. ``case`` holds those of its fields that a host has a use for.

    Names and stored parameters are the client's: only it knows which paths to hide in them.
    """

    task: str
    name: str
    params: Mapping[str, Any]
    case: Mapping[str, Any]
    entries: Sequence[Entry]
    facts: Facts
    problem: Problem
    rows: Rows
    work: Work

    @classmethod
    def of(cls, plan: Plan, lineup: Lineup, rows: Rows, work: Work) -> Order:
        case = lineup.case
        problem = plan.problems.take(case)
        kept = {f.name for f in fields(Case)} - {"task", "source", "label", "checks"}
        return cls(
            case.task.name,
            case.name,
            {k: scrub_paths(v) if isinstance(v, str) else v for k, v in case.params.items()},
            {name: getattr(case, name) for name in kept},
            [
                Entry(Posting.of(e), e.label, e.bare_label, e.options, e.named)
                for e in lineup.entrants
            ],
            plan.problems.facts[case.name],
            replace(problem, notes=[scrub_paths(note) for note in problem.notes]),
            rows,
            work,
        )

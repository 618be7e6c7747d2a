"""From a suite, or from ``--data``, to the cases that a request selects."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from bakeoff.data.loading import data_name
from bakeoff.errors import BadInput, blaming, spelled
from bakeoff.parameter import parse_given, with_defaults, written
from bakeoff.plan.check import Check
from bakeoff.plan.request import DEFAULT_SUITE, THREADS, TRIALS, Request, thread_counts
from bakeoff.plan.suite import Entry, Suite, load_suite
from bakeoff.plugins.extensions import Extensions
from bakeoff.store.privacy import scrub_paths
from bakeoff.tasks.task import Task

MOST_CELLS = 100_000

Sweeps = Mapping[str, Sequence[Any]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Case:
    """A task, a data set and parameters, with how the suite wants them run.

    ``source``, ``label``, ``header`` and ``folder`` are for ``load_data``, and ``data`` is the
    data's name. ``given`` holds the parameters that were set. ``options`` holds, for a backend's
    name, the values to try for each of its options.
    """

    task: Task
    data: str
    source: Any = field(repr=False)
    label: Any = None
    header: bool | None = None
    folder: Path = Path()
    given: Mapping[str, Any] = field(default_factory=dict)
    trials: int = TRIALS.default
    threads: Sequence[int] = (THREADS.default,)
    backends: Sequence[str] = ()
    options: Mapping[str, Sweeps] = field(default_factory=dict)
    checks: Sequence[tuple[Check, Any]] = ()

    @property
    def stem(self) -> str:
        return f"{self.task.name}/{self.data}"

    @cached_property
    def name(self) -> str:
        return f"{self.stem}/{scrub_paths(written(self.given))}" if self.given else self.stem

    @property
    def params(self) -> dict[str, Any]:
        return with_defaults(self.task.parameters, self.given)


def suite_for(request: Request, extensions: Extensions) -> Suite:
    """The suite that was named, or the one that ``--data`` stands for."""
    if request.data:
        table = {"data": list(request.data), "label": request.label, "header": request.header}
        tasks = {spelled("task", name, extensions.tasks): None for name in request.tasks}
        entry = Entry.model_validate({"task": list(tasks or extensions.tasks), **table})
        return Suite("", [entry], [])
    suite = load_suite(request.suite or DEFAULT_SUITE)
    if suite.name not in (DEFAULT_SUITE, "verify"):
        return suite
    covered = {name for entry in suite.entries for name in entry.task}
    examples = [
        Entry(task=[task.name], data=list(task.examples))
        for task in extensions.tasks.values()
        if task.name not in covered and task.examples
    ]
    return replace(suite, entries=[*suite.entries, *examples])


def select_cases(suite: Suite, request: Request, extensions: Extensions) -> list[Case]:
    """Raises BadInput for any fault in the suite, whether or not that part was selected."""
    cases: dict[str, Case] = {}
    for number, entry in enumerate(suite.entries, 1):
        with blaming(f"{suite.name}, case {number}" if suite.name else ""):
            for case in _expand(entry, suite.folder, extensions, len(cases)):
                if case.name in cases:
                    fix = "set `name` in one" if suite.name else "rename one of the data sets"
                    raise BadInput(f"two cases are named {case.name!r}; {fix}")
                cases[case.name] = case
    wanted = [spelled("task", name, extensions.tasks) for name in request.tasks]
    selected = [case for case in cases.values() if not wanted or case.task.name in wanted]
    if not selected:
        raise BadInput(f"the suite {suite.name} has no case of {' or '.join(wanted)}; try --data")
    return _overridden(selected, request)


def combinations(sweeps: Sweeps, besides: int = 0, each: int = 1) -> Iterator[dict[str, Any]]:
    """Every choice of one value for each name. Refused at once if that makes too many cells."""
    require_few_enough(besides + each * math.prod(map(len, sweeps.values())))
    return (dict(zip(sweeps, values, strict=True)) for values in product(*sweeps.values()))


def require_few_enough(cells: int) -> None:
    if cells > MOST_CELLS:
        raise BadInput(f"that makes {cells:,} cells or more; the limit for a run is {MOST_CELLS:,}")


def parameters_of(task: Task, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of ``given`` that the task has."""
    names = {parameter.name.lower() for parameter in task.parameters}
    return {name: value for name, value in given.items() if name.lower() in names}


def _expand(entry: Entry, folder: Path, extensions: Extensions, so_far: int) -> Iterator[Case]:
    if entry.name and len(entry.data) > 1:
        raise BadInput("`name` stands for one data set, and this case lists several")
    tasks = [extensions.tasks[spelled("task", name, extensions.tasks)] for name in entry.task]
    keys = [*extensions.checks, *Entry.model_fields]
    checks = [
        (extensions.checks[spelled("key", key, keys)], setting)
        for key, setting in (entry.model_extra or {}).items()
    ]
    for (check, setting), task in product(checks, tasks):
        if check.validate:
            check.validate(setting, task)
    trials = TRIALS.default if entry.trials is None else TRIALS.parse(entry.trials)
    sweep = list(combinations(entry.params, so_far, each=len(tasks) * len(entry.data)))
    for source, task, given in product(entry.data, tasks, sweep):
        yield Case(
            task=task,
            data=entry.name or data_name(source),
            source=source,
            label=entry.label,
            header=entry.header,
            folder=folder,
            given=parse_given(task.parameters, given, task.name),
            trials=trials,
            threads=thread_counts(entry.threads) or (THREADS.default,),
            backends=entry.backends,
            options=entry.options,
            checks=checks,
        )


def _overridden(cases: Sequence[Case], request: Request) -> list[Case]:
    """The cases with the request's settings in place of the suite's."""
    tasks = {case.task.name: case.task for case in cases}
    offered = [parameter.name for task in tasks.values() for parameter in task.parameters]
    for name in request.params:
        spelled(f"parameter of {', '.join(tasks)}:", name, offered)
    result: dict[str, Case] = {}
    for case in cases:
        task = case.task
        for given in combinations(parameters_of(task, request.params), len(result)):
            changed = replace(
                case,
                given=parse_given(task.parameters, {**case.given, **given}, task.name),
                trials=request.trials or case.trials,
                threads=request.threads or case.threads,
            )
            result.setdefault(changed.name, changed)  # --param may make two cases one.
    return list(result.values())

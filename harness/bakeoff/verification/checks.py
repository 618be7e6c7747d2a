"""Running the checks: one judged and audited trial of each cell of the suite ``verify``."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from bakeoff.analysis.cells import CellSummary, summarize_cell
from bakeoff.errors import BadInput
from bakeoff.measure.contest import Contests
from bakeoff.measure.rows import Rows
from bakeoff.plan.cases import Case
from bakeoff.plan.plan import Plan, catalog_for, make_plan
from bakeoff.plan.request import Request
from bakeoff.plugins.catalog import Catalog
from bakeoff.plugins.plugin import Plugin
from bakeoff.plugins.sources import named_targets
from bakeoff.progress import Progress
from bakeoff.store.origin import Origin
from bakeoff.store.trial import Status

SUITE = "verify"


@dataclass(frozen=True)
class Checked:
    """One backend on one case. ``arguments`` are those that its hook was offered."""

    case: Case
    plugin: Plugin
    cell: CellSummary
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Findings:
    """``untried`` pairs a backend with a task of its own that has no examples to try it on."""

    checks: Sequence[Checked]
    untried: Sequence[tuple[str, str]]

    @property
    def failed(self) -> bool:
        cells = [check.cell for check in self.checks]
        return any(cell.fails_run for cell in cells) or not any(cell.ok for cell in cells)


def run_checks(request: Request, progress: Progress, *, count_cells: bool) -> Findings:
    """``progress`` gets the notes, and with ``count_cells`` each cell too. Raises BadInput."""
    with closing(progress), catalog_for(request, progress.note) as catalog:
        request = replace(request, backends=request.backends or _brought(request, catalog))
        untried = list(_untried(request, catalog))
        asked = {task for _, task in untried}
        if asked and _wanted_tasks(request, catalog) <= asked:
            raise BadInput(no_examples(min(asked)))
        plan = make_plan(request, catalog, progress.note)
        return Findings(list(_run(plan, progress if count_cells else Progress())), untried)


def no_examples(task: str) -> str:
    return f'the task {task} has no data to be tried on; give it Task(..., examples=["iris"])'


def _brought(request: Request, catalog: Catalog) -> list[str]:
    """The backends of the plugins that were given."""
    targets = named_targets(request.plugins)
    return [name for name in catalog.names if catalog.source(name).target in targets]


def _untried(request: Request, catalog: Catalog) -> Iterator[tuple[str, str]]:
    for name, plugin in catalog.outsiders.items():
        if not plugin.failure and (name in request.backends or not request.backends):
            for task in plugin.tasks:
                if not catalog.tasks[task].examples and task in (request.tasks or [task]):
                    yield name, task


def _wanted_tasks(request: Request, catalog: Catalog) -> set[str]:
    names = [name for name in catalog.names if name in request.backends] or catalog.names
    tasks = request.tasks or catalog.tasks
    return {task for task in tasks if any(catalog.may_implement(name, task) for name in names)}


def _run(plan: Plan, progress: Progress) -> Iterator[Checked]:
    rows = Rows(Origin.now(plan.request.command), plan.request.seed, SUITE, plan.suite.known)
    contests = Contests(plan.catalog.supervisor, plan.problems, rows, progress.starting)
    progress.begin({cell: 1 for lineup in plan.lineups for cell in lineup.cells})
    hung: set[tuple[str, str]] = set()
    for lineup in plan.lineups:
        case, task = lineup.case, lineup.case.task.name
        # Waiting out every case of a hook that hangs would take many minutes.
        due = {each.label: each for each in lineup.entrants if (each.label, task) not in hung}
        for trial in list(contests.run(replace(lineup, entrants=list(due.values())))):
            progress.finished(trial)
            if trial.status == Status.TIMEOUT:
                hung.add((trial.backend, task))
            arguments = plan.problems.take(case).arguments if trial.fails_run else {}
            yield Checked(case, due[trial.backend].plugin, summarize_cell([trial]), arguments)

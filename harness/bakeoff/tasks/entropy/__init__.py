"""The four entropy tasks, which differ only in their arguments and their true values."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bakeoff import hookspecs
from bakeoff.data.dataset import Dataset
from bakeoff.tasks.entropy import arguments, exact
from bakeoff.tasks.entropy.judge import judge_values
from bakeoff.tasks.task import Margin, Metric, Problem, Task, Verdict

# Reports show this many values side by side, with the true ones.
SHOWN_VALUES = 64

METRICS = (
    Metric(
        "digits",
        "correct significant digits in the worst row, from 0 to 17",
        better="higher",
        matters=Margin(absolute=1),
    ),
    Metric("max_error", "the largest distance from the true value, in nats", better="lower"),
)


def _task(
    hook: Callable[..., Any],
    read: Callable[[Dataset], arguments.Arguments],
    truth: Callable[..., exact.Truth],
    by_row: tuple[str, ...],
    generator: str,
    output_by_row: bool = True,
) -> Task:
    def prepare(dataset: Dataset, params: Mapping[str, Any], seed: int) -> Problem:
        arrays, notes = read(dataset)
        first = arrays[by_row[0]]
        shown = len(first) <= SHOWN_VALUES or (not output_by_row and first.size <= 1 << 20)
        context = {"exact": truth(**arrays).value} if shown else {}
        return Problem(arrays, context=context, notes=notes)

    def judge(problem: Problem) -> Callable[[Any], Verdict]:
        return partial(judge_values, truth(**problem.arguments), len(problem.arguments[by_row[0]]))

    return Task(
        hook=hook,
        prepare=prepare,
        judge=judge,
        metrics=METRICS,
        by_row=by_row,
        output_by_row=output_by_row,
        figure="values",
        examples=[
            f"{generator}:rows=200,classes=10,dtype={dtype}" for dtype in ("float32", "float64")
        ],
    )


ENTROPY = _task(hookspecs.entropy, arguments.one_distribution, exact.entropy, ("p",), "dirichlet")
KL_DIVERGENCE = _task(
    hookspecs.kl_divergence,
    arguments.two_distributions,
    exact.kl_divergence,
    ("p", "q"),
    "dirichlet",
)
CROSS_ENTROPY = _task(
    hookspecs.cross_entropy,
    arguments.two_distributions,
    exact.cross_entropy,
    ("p", "q"),
    "dirichlet",
)
CROSS_ENTROPY_LOSS = _task(
    hookspecs.cross_entropy_loss,
    arguments.logits_and_target,
    exact.cross_entropy_loss,
    ("logits", "target"),
    "logits",
    output_by_row=False,
)

"""What a task is made of. The shipped tasks and a plugin's own are built from the same parts."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from bakeoff.data.dataset import Dataset
    from bakeoff.output import Output
    from bakeoff.parameter import Parameter


@dataclass(frozen=True)
class Margin:
    """A distance from a value: a share of its size, plus a constant."""

    relative: float = 0.0
    absolute: float = 0.0

    def around(self, value: float) -> float:
        return self.relative * abs(value) + self.absolute


@dataclass(frozen=True)
class Metric:
    """A number that a judge reports.

    ``help`` is one line on how to read it. ``better`` is None for a figure that only describes.
    ``matters`` is the least worsening that ``compare`` reports; None leaves the metric ungated.
    A cell further than ``to_win`` behind the best in its case cannot be the winner.
    """

    name: str
    help: str
    better: Literal["higher", "lower"] | None = None
    matters: Margin | None = None
    to_win: Margin | None = None


@dataclass(frozen=True)
class Verdict:
    """A judge's answer. ``reasons`` say what is wrong; ``notes`` say how far the check went."""

    metrics: dict[str, float] = field(default_factory=dict)
    reasons: Sequence[str] = ()
    flags: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Problem:
    """A case made ready to run.

    ``arguments`` holds the value of each of the hook's arguments: arrays, and JSON values.
    ``held_out`` holds arrays for the judge alone, such as test rows.
    ``context`` is stored for reports: ``labels``, ``class_names``, ``feature_names``,
    ``row_names``, and ``exact`` for the true values of a small case.
    ``notes`` say what was done to the data on the way.
    """

    arguments: Mapping[str, Any]
    held_out: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    context: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Task:
    """A job with a hook and a judge.

    ``hook`` is a function with no body, whose name and arguments are those of the task's hook.
    ``prepare(dataset, params, seed)`` gets every parameter, defaults filled in. It raises
    DoesNotFit for data of another kind, and BadInput for data or settings that are at fault.
    ``judge(problem)`` does the work that depends on the case alone, and returns the function that
    judges each output: an array, or a dict of arrays.
    ``metrics`` lists the headline metric first.
    ``by_row`` names the array arguments whose rows can be put in another order, all together,
    without changing the problem, and ``output_by_row`` says whether the output's rows follow them.
    The harness uses that to make inputs that a backend has not seen.
    ``figure`` is how reports show the outputs.
    ``implied(output)`` gives parameters that ``bakeoff.judge`` may read off an output.
    ``examples`` are data sets, written as for ``--data``, on which ``verify`` tries a backend.
    """

    hook: Callable[..., Any]
    prepare: Callable[[Dataset, Mapping[str, Any], int], Problem]
    judge: Callable[[Problem], Callable[[Any], Verdict]]
    metrics: Sequence[Metric] = ()
    parameters: Sequence[Parameter] = ()
    by_row: Sequence[str] = ()
    output_by_row: bool = False
    figure: Literal["values", "tree", "embedding"] | None = None
    implied: Callable[[Output], Mapping[str, Any]] | None = None
    examples: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.hook.__name__

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.hook).parameters)

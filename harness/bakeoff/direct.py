"""``bakeoff.call`` and ``bakeoff.judge``: one step of a trial, in this process."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.contract import Backend, Unsupported
from bakeoff.data.named import from_named
from bakeoff.errors import BadInput, spelled, unknown
from bakeoff.hookspecs import EXTENSION_HOOKS
from bakeoff.output import NotNumbers, to_output
from bakeoff.parameter import listed, parse_given, with_defaults
from bakeoff.plan.request import SEED, THREADS
from bakeoff.plugins.extensions import Extensions
from bakeoff.plugins.loading import load_plugin, source_file
from bakeoff.plugins.mistakes import find_mistakes
from bakeoff.plugins.outline import read_outline
from bakeoff.plugins.sources import Source, find_sources
from bakeoff.tasks.task import Problem, Task, Verdict
from bakeoff.worker import timer
from bakeoff.worker.description import describe
from bakeoff.worker.hook import Hook

Plugins = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def call(
    backend: str,
    task: str,
    /,
    *,
    plugins: Plugins = (),
    seed: int = SEED.default,
    threads: int = THREADS.default,
    options: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Any:
    """Call a backend's hook once, on copies of the arrays, and return what it returns.

    Arguments that are left out get their defaults. Whatever the hook raises comes through, so a
    debugger can stop there. Raises BadInput.
    """
    tasks = _tasks(task, plugins)
    chosen = tasks[spelled("task", task, tasks)]
    problem = make_problem(chosen, arguments, seed)
    source = _source(backend, plugins)
    plugin = load_plugin(source.target)
    description = describe(plugin)
    description["hooks"] = [hook for hook in description["hooks"] if hook["name"] == chosen.name]
    if not description["hooks"]:
        raise Unsupported(f"{backend} does not implement {chosen.name}")
    if mistakes := list(find_mistakes(description, tasks)):
        raise BadInput(f"plugin {source.title}: {'. Also, '.join(mistakes)}")
    declared: Backend = plugin.module.backend
    given = {
        spelled("option", key, declared.options): each for key, each in (options or {}).items()
    }
    values = {
        **{k: v.copy() if isinstance(v, np.ndarray) else v for k, v in problem.arguments.items()},
        "seed": SEED.parse(seed),
        "threads": THREADS.parse(threads),
        "options": {**declared.options, **given},
    }
    hooks = plugin.hooks
    hooks.get("probe", lambda: None)()
    return Hook(hooks[chosen.name], hooks.get("synchronize")).call(values, timer.once).result


def judge(
    task: str, output: Any, /, *, plugins: Plugins = (), seed: int = SEED.default, **arguments: Any
) -> Verdict:
    """The verdict on ``output`` as the answer to the hook's ``arguments``.

    Arguments that are left out get their defaults. Labels, as ``y``, add the metrics that need
    them. Raises BadInput for arguments at fault; a bad output only gets a verdict.
    """
    tasks = _tasks(task, plugins)
    chosen = tasks[spelled("task", task, tasks)]
    try:
        answer = to_output(output)
    except NotNumbers as error:
        return Verdict(reasons=[str(error)])
    implied = chosen.implied(answer) if chosen.implied else {}
    return chosen.judge(make_problem(chosen, {**implied, **arguments}, seed))(answer)


def make_problem(task: Task, arguments: Mapping[str, Any], seed: int = SEED.default) -> Problem:
    """The problem for arrays and parameters that are given together, by name."""
    parameters = {parameter.name: parameter for parameter in task.parameters}
    arrays, given = {}, {}
    for name, value in arguments.items():
        single = value is None or np.isscalar(value)
        # A word such as init="pca" may also be given as the array that it stands for.
        if name in parameters and (single or parameters[name].kind is not str):
            given[name] = value
        elif single and name not in task.arguments:
            raise unknown(f"argument of {task.name}:", name, [*task.arguments, *parameters])
        else:
            arrays[name] = value
    dataset = from_named(arrays)
    if "y" in task.arguments:  # The output speaks of these very class numbers: keep them.
        labels = {name: np.asarray(arrays[name]) for name in arrays.keys() & {"y", "y_test"}}
        dataset = replace(dataset, arrays={**dataset.arrays, **labels})
    params = with_defaults(task.parameters, parse_given(task.parameters, given, task.name))
    return task.prepare(dataset, params, SEED.parse(seed))


def extensions_for(plugins: Plugins) -> Extensions:
    """What plugins add. One that is installed and broken is left out, with a warning."""
    extensions = Extensions()
    for source in find_sources(listed(plugins)):
        source.put_on_path()
        hooks = () if source.shipped else read_outline(source_file(source.target)).hooks
        if set(hooks) & set(EXTENSION_HOOKS):
            try:
                extensions.add(load_plugin(source.target).module)
            except Exception as error:
                if source.distribution is None:
                    raise
                warnings.warn(f"left out the plugin {source.title}: {error!r}", stacklevel=2)
    return extensions


def _tasks(wanted: str, plugins: Plugins) -> dict[str, Task]:
    """The shipped tasks, and plugins' own only if they are needed."""
    shipped = Extensions().tasks
    return shipped if wanted in shipped else extensions_for(plugins).tasks


def _source(backend: str, plugins: Plugins) -> Source:
    by_name: dict[str, Source] = {}
    for source in find_sources(listed(plugins)):
        source.put_on_path()
        name = None if source.shipped else read_outline(source_file(source.target)).name
        by_name.setdefault(name or source.name, source)
    return by_name[spelled("backend", backend, by_name)]

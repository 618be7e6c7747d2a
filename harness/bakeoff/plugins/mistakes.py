"""Mistakes in how a plugin is written, each with its fix."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from bakeoff.errors import nearest
from bakeoff.hookspecs import BACKEND_HOOKS, COMMON_ARGUMENTS, EXTENSION_HOOKS
from bakeoff.tasks.task import Task


def find_mistakes(description: Mapping[str, Any], tasks: Mapping[str, Task]) -> Iterator[str]:
    """``description`` comes from ``bakeoff.worker.description``."""
    backend, hooks = description["backend"], description["hooks"]
    names = [hook["name"] for hook in hooks]
    if backend is None and not (names and set(names) <= set(EXTENSION_HOOKS)):
        yield 'it has no backend; add `backend = Backend("NAME")` at the top level of the module'
    if backend and not re.fullmatch(r"[^@\x00-\x1f]+", str(backend["name"])):
        yield f"the name {backend['name']!r} is empty, or holds @ or a control character; rename it"
    if backend and not isinstance(backend["options"], dict):
        yield 'its `options` must give each option a default, as in options={"angle": 0.5}'
    if not set(names) - set(BACKEND_HOOKS):
        unmarked = [name for name in description["functions"] if name in tasks]
        which = f"`{unmarked[0]}`" if unmarked else "a function named after a task"
        yield f"it implements no task; put `@hookimpl` above {which}"
    for name in dict.fromkeys(name for name in names if names.count(name) > 1):
        yield f"hook `{name}` is implemented twice; keep one"
    for hook in hooks:
        yield from _hook_mistakes(hook, tasks)


def _hook_mistakes(hook: Mapping[str, Any], tasks: Mapping[str, Task]) -> Iterator[str]:
    name = hook["name"]
    valid_hooks = [*tasks, *BACKEND_HOOKS, *EXTENSION_HOOKS]
    if name not in valid_hooks:
        guess = nearest(name, valid_hooks)
        fix = f"rename it to `{guess}`" if guess else f"the tasks are {', '.join(tasks)}"
        yield f"there is no hook `{name}`; {fix}, or add the plugin that defines that task"
        return
    valid = [*tasks[name].arguments, *COMMON_ARGUMENTS] if name in tasks else []
    for argument in hook["arguments"]:
        if argument in hook["not_positional"]:
            yield (
                f"hook `{name}` has `{argument}` as a keyword-only or starred parameter, which "
                "pluggy never fills; list the arguments it needs as plain parameters"
            )
        elif argument not in valid:
            guess = nearest(argument, valid)
            fix = f"did you mean `{guess}`? " if guess else ""
            takes = ", ".join(valid) or "no arguments"
            yield f"hook `{name}` has no argument `{argument}`; {fix}it takes {takes}"
        elif argument in hook["defaulted"]:
            yield (
                f"hook `{name}` gives `{argument}` a default, so pluggy would ignore the real "
                "value; remove the default"
            )

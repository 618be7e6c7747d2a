"""What a plugin's source shows without being run.

A plugin that imports is never judged by this. It names the rows of one that does not, and spares
the import of a shipped backend that has no cell in the run.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Outline:
    name: str | None = None
    requires: Sequence[str] = ()
    hooks: Sequence[str] = ()


def read_outline(path: Path | None) -> Outline:
    try:
        tree = ast.parse(path.read_bytes() if path else "")
    except (OSError, SyntaxError, ValueError):
        return Outline()
    name: list[str] = []
    requires: list[str] = []
    hooks = []
    for node in tree.body:
        match node:
            case ast.FunctionDef() if any(
                "hookimpl" in ast.unparse(decorator) for decorator in node.decorator_list
            ):
                hooks.append(node.name)
            case ast.Assign(targets=[ast.Name(id="backend")], value=ast.Call() as call):
                given = dict(zip(("name", "requires"), call.args, strict=False))
                given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
                name, requires = _strings(given.get("name")), _strings(given.get("requires"))
    return Outline(name[0] if name else None, requires, hooks)


def _strings(node: ast.expr | None) -> list[str]:
    items = node.elts if isinstance(node, (ast.List, ast.Tuple)) else [node]
    return [str(item.value) for item in items if isinstance(item, ast.Constant)]

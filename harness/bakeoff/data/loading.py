"""From whatever the user gave as data to a Dataset."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bakeoff.data.dataset import Dataset, DataSource
from bakeoff.data.shipped import bakeoff_data
from bakeoff.data.table import Request
from bakeoff.errors import BadInput, nearest, unknown
from bakeoff.parameter import parse_given, with_defaults

_SPEC = re.compile(r"\s*([\w-]+)\s*:\s*([^/\\]*=.*)?", re.DOTALL)


def load_data(
    source: Any,
    *,
    seed: int = 1234,
    label: Any = None,
    header: bool | None = None,
    sources: Mapping[str, DataSource] | None = None,
    folder: str | os.PathLike[str] | None = None,
) -> Dataset:
    """Load a built-in name, a generator with its settings, a file, or data from Python.

    From Python: an array, a DataFrame, a mapping of named arrays, or a Dataset. ``label`` is a
    column's name, its number from 1, a file with one label a line, or an array. ``header`` says
    whether a file's first row holds names; None decides from the file. Paths are relative to
    ``folder``. A built-in name wins over a file of that name, which is then "./name".
    Raises BadInput.
    """
    if isinstance(source, str):
        sources = _shipped() if sources is None else sources
        name, settings = _split_spec(source)
        if known := _find(name, sources):
            _refuse_options(known.name, label, header)
            given = parse_given(known.parameters, _parse_settings(name, settings), known.name)
            return known.make(seed, **with_defaults(known.parameters, given))
    if isinstance(source, Dataset):
        _refuse_options("a Dataset", label, header)
        return source
    if isinstance(source, Mapping):
        from bakeoff.data.named import from_named

        _refuse_options("named arrays", label, header)
        return from_named(source)

    request = Request(label, header, Path(folder or ""))
    if isinstance(source, str | os.PathLike):
        path = request.folder / os.path.expanduser(source)  # noqa: PTH111 - Path's may raise
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a very long name
            raise _not_found(os.fspath(source), path, sources or {})
        from bakeoff.data.reading import read_file

        return read_file(path, request)
    from bakeoff.data.reading import read_object

    return read_object(source, request)


def data_name(source: Any) -> str:
    """The data's part of a case's name. It holds no folder, and nothing is loaded to find it."""
    if isinstance(source, str):
        name, settings = _split_spec(source)
        if known := _find(name, _shipped()):
            name = known.name
        if settings:
            pairs = _parse_settings(name, settings).items()
            return f"{name}:" + ",".join(f"{key}={_plain(value)}" for key, value in pairs)
        source = name
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    if isinstance(source, Mapping | Dataset):
        return "arrays"
    return "dataframe" if hasattr(source, "columns") else "array"


def _shipped() -> dict[str, DataSource]:
    return {source.name: source for source in bakeoff_data()}


def _split_spec(text: str) -> tuple[str, str]:
    """The name and the settings of "name:key=value,...". A path is all name."""
    if spec := _SPEC.fullmatch(text):
        return spec[1].lower(), spec[2] or ""
    name, _, settings = text.strip().partition(":")
    return (name.lower(), settings) if _find(name, _shipped()) else (text.strip(), "")


def _find(name: str, sources: Mapping[str, DataSource]) -> DataSource | None:
    def key(text: str) -> str:
        return text.strip().lower().replace("_", "-")

    return next((source for known, source in sources.items() if key(known) == key(name)), None)


def _parse_settings(name: str, text: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for item in filter(str.strip, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not (key and equals and value):
            raise BadInput(
                f"{item.strip()!r} is not KEY=VALUE. Write settings as in {name}:KEY=VALUE,"
                "KEY=VALUE, with no commas inside a number."
            )
        if key.lower() in settings:
            raise BadInput(f"{key} is set twice in {name}:{text}")
        settings[key.lower()] = value
    return settings


def _plain(value: str) -> str:
    """A setting as it stands in a name: a plugin's may be a path, whose folders stay private."""
    return Path(value).name if os.sep in value else value.lower()


def _refuse_options(what: str, label: Any, header: bool | None) -> None:
    for option, value in (("--label", label), ("--header or --no-header", header)):
        if value is not None:
            raise BadInput(f"{option} is for files and tables, and does not apply to {what}")


def _not_found(typed: str, path: Path, sources: Mapping[str, DataSource]) -> BadInput:
    name, settings = _split_spec(typed)
    if sources and (settings or re.fullmatch(r"[\w -]*", name)):
        return unknown("data set or file", name, sources)
    beside = [entry.name for entry in path.parent.glob("*")] if path.parent.is_dir() else []
    guess = nearest(path.name, [*beside, *sources])
    return BadInput(f"no such file: {path}." + (f" Did you mean {guess!r}?" if guess else ""))

"""Turns whatever a backend raised into a status and a message."""

from __future__ import annotations

import traceback
from contextlib import suppress
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from typing import Any

from bakeoff.contract import Unavailable, Unsupported
from bakeoff.output import NotNumbers

_HARNESS = str(Path(__file__).parents[1]) + "/"
_LONGEST = 2000


class Misuse(Exception):
    """The hook broke the rules of ``timed``."""


class Misconduct(Exception):
    """The hook did something that makes the cell wrong, whatever it returned."""


def failure_message(error: BaseException, *, importing: bool = False) -> dict[str, Any]:
    """The message for the host. ``missing`` names what to install, where that is the cure."""
    status, text, missing = "error", "", None
    with suppress(Exception):  # Even its __str__ is the backend's code.
        text = str(error)
    if isinstance(error, Unavailable):
        status = "unavailable"
    elif isinstance(error, Unsupported):
        status = "unsupported"
    elif isinstance(error, ModuleNotFoundError) and importing:
        status, missing = "unavailable", error.name
        if isinstance(error, PackageNotFoundError):
            text = f"{error.name} is not installed"
    elif isinstance(error, (NotNumbers, Misconduct)):
        status = "wrong"
    elif isinstance(error, SystemExit):
        status, text = "crashed", f"left through sys.exit({error.code!r}){_place(error)}"
    elif not isinstance(error, Misuse):
        text = f"{type(error).__name__}: {text[:_LONGEST]}".removesuffix(": ") + _place(error)
    text = text[: 2 * _LONGEST] or f"raised {type(error).__name__} with no reason"
    return {"kind": "failed", "status": status, "message": text, "missing": missing}


def _place(error: BaseException) -> str:
    """The backend's first frame and its last, by file name alone: folders name people."""
    frames = [
        f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_HARNESS, "<frozen"))
    ]
    return f" ({', then '.join(dict.fromkeys([frames[0], frames[-1]]))})" if frames else ""

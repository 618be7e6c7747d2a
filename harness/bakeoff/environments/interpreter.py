"""``python:PATH``: an interpreter that the user has set up."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from bakeoff.errors import BadInput

OLDEST = (3, 10)

# Python 2 understands this too.
_QUESTION = "import sys; print('version %d %d' % sys.version_info[:2])"
_FIND_NUMPY = "import importlib.util as u, sys; sys.exit(u.find_spec('numpy') is None)"
_MOST_SECONDS = 60


def find_interpreter(text: str) -> str:
    """From a path, a command, or an environment's folder. Raises BadInput."""
    path = Path(text).expanduser()
    if path.is_dir():
        path = path / "bin" / "python"
    # Not resolved: it is the link in a virtual environment that tells Python to use it.
    python = str(path.absolute()) if path.is_file() else shutil.which(text)
    if python is None:
        raise BadInput(f"there is no interpreter {os.fspath(path)!r}")
    try:
        answer = subprocess.run(
            [python, "-S", "-c", _QUESTION],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_MOST_SECONDS,
            check=True,
        )
        version = tuple(map(int, answer.stdout.rpartition(b"version")[2].split()))
    except (OSError, ValueError, subprocess.SubprocessError):
        version = ()
    if len(version) != len(OLDEST):
        raise BadInput(f"{text!r} does not run as a Python interpreter")
    if version < OLDEST:
        raise BadInput(
            "that is Python {}.{}; workers need {}.{} or later".format(*version, *OLDEST)
        )
    return python


def has_numpy(python: str) -> bool:
    command = [python, "-c", _FIND_NUMPY]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0

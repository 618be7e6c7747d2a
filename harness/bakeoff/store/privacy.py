"""Keeps people's names, folders and secrets out of files that get committed and shared."""

from __future__ import annotations

import getpass
import os
import re
import socket
import sys
from contextlib import suppress
from pathlib import Path

# A shorter value, such as "1" or "true", is in too many messages by chance to be a secret.
_SHORTEST_VALUE = 6
_NOBODY = {"", "root", "localhost"}
_PATH = re.compile(r"""[^\s'"]*/[^\s'"]*""")


def scrub_paths(text: str) -> str:
    """For what the user typed: paths become relative, or start at ~, and name nobody."""
    if "/" not in text:
        return text
    text = without_credentials(text)
    folders = {str(Path.cwd()): ".", sys.prefix: "<python>", sys.base_prefix: "<python>"}
    folders |= {os.path.expanduser(home): "~" for home in ("~", f"~{_user()}")}  # noqa: PTH111
    for folder in sorted(folders, key=len, reverse=True):
        if folder.startswith("/") and folder.rstrip("/"):
            # It must start a path, though a compiler's flag such as -I may stand in front.
            start = r"((?<![\w.~-])|(?<![\w/.-])-\w+)"
            pattern = rf"{start}{re.escape(folder.rstrip('/'))}(?![\w-]|\.\w)"
            text = re.sub(pattern, rf"\g<1>{folders[folder]}", text)
    return _PATH.sub(lambda path: _anonymous(path[0]), text)


def without_credentials(text: str) -> str:
    """An address may carry a token before its host."""
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


def scrub_message(text: str) -> str:
    """For what a backend raised or printed, which may hold anything."""
    text = scrub_paths(text)
    names = {scrub_paths(value): name for name, value in os.environ.items()}
    for value in sorted(names, key=len, reverse=True):
        if len(value) >= _SHORTEST_VALUE and value in text and value != _user():
            text = re.sub(_whole(value), f"<${names[value]}>".replace("\\", ""), text)
    return _anonymous(text)


def _anonymous(text: str) -> str:
    host = socket.gethostname()
    names = {host: "<host>", host.partition(".")[0]: "<host>", _user(): "<user>"}
    for name in names.keys() - _NOBODY:
        text = re.sub(_whole(name), names[name], text)
    return text


def _whole(word: str) -> str:
    return rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"


def _user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""

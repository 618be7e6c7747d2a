"""Folders that are built once, and then shared by every run on this machine."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from bakeoff.errors import BadInput

UNUSED_DAYS = 30


def cache_folder() -> Path:
    chosen = os.environ.get("BAKEOFF_CACHE")
    return (Path(chosen).expanduser() if chosen else user_cache_path("bakeoff")).resolve()


def cached(kind: str, key: object, build: Callable[[Path], None]) -> Path:
    """The folder for ``key``, which ``build`` fills the first time that it is asked for.

    It gets its name only once it is complete, so an interrupted build is never used.
    """
    digest = hashlib.sha256(json.dumps(key, sort_keys=True, default=str).encode()).hexdigest()
    folder = _shelf() / f"{kind}-{digest[:20]}"
    with _locked(folder, fcntl.LOCK_EX):
        if not folder.is_dir():
            _remove_leftovers(folder)
            # A name of its own: the installer of a host that was killed may still be writing.
            partial = Path(tempfile.mkdtemp(prefix=f"{folder.name}.partial-", dir=folder.parent))
            try:
                build(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
            _prune(folder)
    return folder


def _shelf() -> Path:
    shelf = cache_folder() / "environments"
    try:
        shelf.mkdir(parents=True, exist_ok=True)
        (shelf / ".gitignore").write_text("*\n")  # CI systems keep caches inside the checkout.
    except OSError as error:
        raise BadInput(
            f"cannot write to the cache {shelf}: {error.strerror}. Set BAKEOFF_CACHE to a folder"
        ) from None
    return shelf


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    """The lock file's time is when the folder was last used. A dead process holds no lock."""
    with folder.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, how)
        os.utime(lock.name)
        yield


def _remove_leftovers(folder: Path) -> None:
    for leftover in folder.parent.glob(f"{folder.name}.partial-*"):
        shutil.rmtree(leftover, ignore_errors=True)


def _prune(newest: Path) -> None:
    for lock in newest.parent.glob("*.lock"):
        folder = lock.with_suffix("")
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime > UNUSED_DAYS * 86_400:
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    if folder.is_dir():  # Renamed first, so that half a folder is never used.
                        folder.rename(f"{folder}.partial-old")
                    _remove_leftovers(folder)

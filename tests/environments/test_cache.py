import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bakeoff import BadInput
from bakeoff.environments.cache import cached


def whole(folder):
    (folder / "whole").touch()


def test_runs_that_ask_at_once_share_one_build():
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.1)
        whole(folder)

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda _: list(cached("k", 1, build).iterdir()), range(4)))

    assert len(builds) == 1
    assert [[file.name for file in files] for files in seen] == [["whole"]] * 4


def test_a_build_that_was_killed_is_cleared_away_and_done_again(cache):
    script = (
        "import os; from bakeoff.environments.cache import cached\n"
        "cached('k', 1, lambda folder: ((folder / 'half').touch(), os.kill(os.getpid(), 9)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert list(cache.rglob("half"))

    assert [file.name for file in cached("k", 1, whole).iterdir()] == ["whole"]
    assert not list(cache.rglob("half"))


def test_a_build_that_failed_is_not_remembered():
    with pytest.raises(ZeroDivisionError):
        cached("k", 1, lambda folder: 1 / 0)
    assert (cached("k", 1, whole) / "whole").exists()


def test_what_has_not_been_used_for_a_month_goes_at_the_next_build():
    unused, used = cached("k", 1, whole), cached("k", 2, whole)
    for folder in (unused, used):
        os.utime(folder.with_suffix(".lock"), (0, time.time() - 31 * 86_400))
    cached("k", 2, whole)
    cached("k", 3, whole)
    assert (unused.exists(), used.exists()) == (False, True)


def test_a_cache_that_cannot_be_written_names_the_setting(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(BadInput, match="Set BAKEOFF_CACHE"):
        cached("k", 1, whole)

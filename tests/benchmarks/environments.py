"""What environments and the pytest plugin cost: python tests/benchmarks/environments.py"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bakeoff.plugins.catalog import open_catalog

REVISIONS = 12
MODULES = 200
PLUGIN = """
import library
from bakeoff import Backend, hookimpl
backend = Backend("mine")
@hookimpl
def entropy(p): ...
"""


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def opening(*names):
    """The median seconds to prepare and import each, once the plugin itself is imported."""
    with open_catalog(["mine.py"]) as catalog:
        catalog.plugins([names[0].partition("@")[0]])
        times = [seconds(catalog.plugins, [name]) for name in names]
        assert not any(plugin.failure for plugin in catalog.plugins(names).values())
    return statistics.median(times)


def environments():
    git("init")
    Path("mine.py").write_text(PLUGIN)
    Path("library").mkdir()
    for number in range(MODULES):
        Path(f"library/module{number}.py").write_text("x = 1\n" * 500)
    for number in range(REVISIONS):
        Path("library/__init__.py").write_text(f"x = {number}")
        git("add", ".")
        git("commit", "-m", "change")
    revisions = [f"mine@git:HEAD~{back}" for back in range(REVISIONS)]
    for names in (revisions, ["sklearn@with:scikit-learn==1.7.2"]):
        print(f"{names[0]}: {opening(*names):.2f} s at first, {opening(*names):.2f} s cached")


def pytest_start():
    Path("test_nothing.py").write_text("def test_nothing(): pass")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "test_nothing.py"]

    def start(*more):
        subprocess.run([*command, *more], check=True, capture_output=True)

    pairs = [(seconds(start), seconds(start, "-pbakeoff")) for _ in range(11)]
    bare = statistics.median(without for without, _ in pairs)
    added = statistics.median(with_it - without for without, with_it in pairs)
    print(f"pytest starts in {bare * 1000:.0f} ms, and the plugin adds {added * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        os.chdir(folder)
        os.environ["BAKEOFF_CACHE"] = cache
        environments()
        pytest_start()

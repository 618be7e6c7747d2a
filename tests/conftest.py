import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

PLUGIN_HEADER = """\
import numpy as np
from bakeoff import Backend, Unavailable, Unsupported, hookimpl

def right_entropy(p):
    return -np.sum(p * np.log(np.where(p > 0, p, 1)), axis=-1)

"""


@pytest.fixture(autouse=True)
def outside_xdist(monkeypatch):
    """Or pytest-benchmark would switch itself off in the pytest runs that tests start."""
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in the test's own folder, and returns the finished process."""

    def run(*arguments, cwd=tmp_path, env=None, **options):
        return subprocess.run(
            [sys.executable, "-P", "-m", "bakeoff", *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
            **options,
        )

    return run


@pytest.fixture
def plugin(tmp_path):
    """Writes NAME.py, a plugin with the backend NAME, NumPy and `right_entropy` already in it."""

    def write(name, source):
        path = tmp_path / f"{name}.py"
        path.write_text(f"{PLUGIN_HEADER}backend = Backend({name!r})\n{textwrap.dedent(source)}")
        return path

    return write


def _fail_if_skipped(report):
    # CI installs everything, so there a skip would hide a test that never runs.
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"only GPU tests may skip in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("gpu") else _fail_if_skipped(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))

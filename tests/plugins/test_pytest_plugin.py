import json
import subprocess
import sys

TESTS = """
import itertools
import numpy as np

P = np.array([[0.5, 0.5], [0.25, 0.75]])

def entropy(p, *, base=np.e):
    return -np.sum(p * np.log(p), axis=-1) / np.log(base)

def test_right(bakeoff):
    assert bakeoff("entropy", entropy, p=P).metrics["max_error"] < 1e-15

def test_a_hook_with_timed_and_named_data(bakeoff):
    def hook(p, timed):
        return timed(entropy, setup=lambda: (p.copy(),))
    bakeoff("entropy", hook, data="dirichlet:rows=5,classes=3")

def test_in_bits(bakeoff):
    bakeoff("entropy", lambda p: entropy(p, base=2), p=P)

def test_right_only_once(bakeoff):
    calls = itertools.count()
    bakeoff("entropy", lambda p: entropy(p) + next(calls), p=P)

def test_overwriting(bakeoff):
    bakeoff("entropy", lambda p: (entropy(p), p.fill(0.5))[0], p=P)
"""


def run_pytest(folder, *arguments, tests=TESTS, benchmark=True):
    (folder / "test_it.py").write_text(tests)
    entry_points = ["--disable-plugin-autoload", "-pbakeoff", *(["-pbenchmark"] * benchmark)]
    command = [sys.executable, "-P", "-m", "pytest", *entry_points, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_only_right_answers_are_timed_and_their_metrics_are_saved(tmp_path):
    options = ["--benchmark-only", "--benchmark-max-time=0.01", "--benchmark-json=saved.json"]
    printed = run_pytest(tmp_path, *options)

    assert "3 failed, 2 passed in" in printed
    assert "wrong entropy: changed its input p" in printed
    saved = json.loads((tmp_path / "saved.json").read_text())["benchmarks"]
    assert {each["name"] for each in saved} == {
        "test_right",
        "test_a_hook_with_timed_and_named_data",
    }
    assert all(each["extra_info"]["digits"] > 14 and each["stats"]["min"] > 0 for each in saved)


def test_with_benchmarks_disabled_it_still_judges(tmp_path):
    assert "3 failed, 2 passed in" in run_pytest(tmp_path, "--benchmark-disable")


def test_without_pytest_benchmark_it_judges_and_says_that_it_did_not_time(tmp_path):
    printed = run_pytest(tmp_path, "-k", "not once", benchmark=False)
    assert "2 failed, 2 passed" in printed
    assert "judged but not timed: pytest-benchmark is not installed" in printed


def test_a_suite_that_does_not_use_it_imports_almost_nothing_for_it(tmp_path):
    tests = """if True:
        import sys
        def test_it():
            ours = {name for name in sys.modules if name.startswith(("bakeoff", "numpy"))}
            light = {"bakeoff", "bakeoff.contract", "bakeoff.errors", "bakeoff.pytest_plugin"}
            assert ours == light
    """
    assert "1 passed" in run_pytest(tmp_path, tests=tests)

"""No false alarms: the start of the sweep, and the shipped suites of hard cases."""

import subprocess
import sys
from pathlib import Path

import pytest

import bakeoff
from bakeoff import BadInput
from bakeoff.plan.suite import load_suite
from bakeoff.tasks import hard
from bakeoff.tasks.shipped import bakeoff_tasks

SWEEP = Path(__file__).parents[1] / "benchmarks" / "judges_sweep.py"


def run(suite, folder, **options):
    return bakeoff.run(suite, results=folder, report=False, **options)


def test_the_first_cases_of_the_sweep_raise_no_alarm():
    backends = [f"--backend={name}" for name in ("numpy", "scipy", "sklearn", "numba")]
    sweep = subprocess.run(
        [sys.executable, SWEEP, "--cases=20", *backends], capture_output=True, text=True
    )
    assert sweep.returncode == 0, sweep.stdout + sweep.stderr


@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_our_own_backends_get_all_of_edge_right(backend, tmp_path):
    pytest.importorskip(backend)
    trials = run("edge", tmp_path, backends=[backend])
    assert trials.loc[trials.status != "ok", ["case", "message"]].to_numpy().tolist() == []


def test_edge_declares_what_scikit_learn_gets_wrong(tmp_path):
    trials = run("edge", tmp_path, backends=["sklearn"], tasks=["cross_entropy", "build_tree"])
    statuses = dict(zip(trials.case, trials.status, strict=True))
    assert statuses["build_tree/close-values"] == "wrong"
    assert statuses["cross_entropy/overflowing-ratio"] == "wrong"
    assert statuses["build_tree/tied-gains"] == "ok"
    assert not trials.fails_run.any()


@pytest.mark.parametrize("name", ["edge", "verify"])
def test_a_suite_covers_every_task_and_excuses_only_wrapped_libraries(name):
    suite = load_suite(name)
    covered = {task for entry in suite.entries for task in entry.task}
    assert covered == {task.name for task in bakeoff_tasks()}
    wrapped = {"scipy", "sklearn", "torch*", "ydf", "fitsne", "opentsne", "h2pack"}
    assert {known.backend for known in suite.known} <= wrapped


def test_probabilities_cannot_be_scaled():
    with pytest.raises(BadInput, match="do not apply"):
        hard.make(0, "peaked", 5, 5, scale=2, shift=0, dtype="float64")

"""Each command and function on a usual input and on ten times that, and the refusals past limits.

cd tests/benchmarks && ../../.venv/bin/python -m pytest -n0 harness_commands.py
"""

import numpy as np
import pytest
from harness_inputs import seconds, stored_runs, trivial_run

import bakeoff

sizes = pytest.mark.parametrize("times", [1, 10])
CASE = '[[case]]\ntask = "tsne"\ndata = "digits"\n'


@pytest.fixture
def command(benchmark, tmp_path):
    def timed(*words, code=0):
        benchmark.pedantic(seconds, ["bakeoff", *words], {"cwd": tmp_path, "code": code})

    return timed


def test_run_one_cell(command, tmp_path):
    command(*trivial_run(tmp_path, 1))


def test_run_one_cell_on_a_local_cluster(command, tmp_path):
    command(*trivial_run(tmp_path, 1), "--cluster", "local")


def test_backends(command):
    command("backends")


def test_new(command):
    command("new", "mine")


def test_verify(command):
    command("verify", "--backend", "numpy")


@sizes
def test_data(command, tmp_path, times):
    table = np.random.default_rng(0).random((10_000 * times, 20)).round(5)
    np.savetxt(tmp_path / "table.csv", table, fmt="%g", delimiter=",")
    command("data", "table.csv")


@sizes
def test_report(command, tmp_path, times):
    seconds("bakeoff", *trivial_run(tmp_path, 6 * times, each=5))
    command("report")


@sizes
def test_history(command, tmp_path, times):
    stored_runs(tmp_path, 10 * times)
    command("history")


@sizes
def test_load(benchmark, tmp_path, times):
    benchmark.pedantic(bakeoff.load, [stored_runs(tmp_path, 10 * times)], warmup_rounds=1, rounds=3)


@sizes
@pytest.mark.parametrize("function", ["call", "judge"])
def test_in_process(benchmark, function, times):
    p = np.random.default_rng(0).dirichlet(np.ones(100), 2_000 * times)
    right = -np.sum(p * np.log(p), axis=1)
    arguments = ["numpy", "entropy"] if function == "call" else ["entropy", right]
    benchmark.pedantic(getattr(bakeoff, function), arguments, {"p": p}, warmup_rounds=1, rounds=3)


@pytest.mark.parametrize(
    "table",
    [
        "".join(
            f"params.{key} = {list(range(300, 1300))}\n"
            for key in ("perplexity", "iterations", "sample")
        ),
        f"params.iterations = {list(range(300, 400))}\nparams.perplexity = {list(range(1, 501))}",
        f"params.iterations = {list(range(300, 1300))}\ntrials = 10000",
        'backends = ["opentsne"]\n'
        + "".join(f"options.opentsne.{key} = {list(range(1000))}\n" for key in "abc"),
    ],
    ids=[
        "a billion cases",
        "50,000 cases of many backends",
        "ten million trials",
        "a billion options",
    ],
)
def test_refusal(command, tmp_path, table):
    (tmp_path / "suite.toml").write_text(CASE + table)
    command("run", "suite.toml", code=2)

"""Every shipped backend through the whole harness, which also sees changed inputs and flags."""

import pytest

import bakeoff

SMALL = {"sample": 200, "perplexity": 15, "iterations": 500, "learning_rate": 8}


@pytest.fixture
def run(tmp_path):
    def run(backends, task, data, **params):
        for name in backends:
            pytest.importorskip(f"bakeoff_backends.{name.replace('-', '_')}")
        return bakeoff.run(
            backends=backends,
            tasks=task,
            data=data,
            params=params,
            trials=1,
            timeout=120,
            results=tmp_path,
            report=False,
        )

    return run


@pytest.mark.parametrize(
    ("backends", "task", "params"),
    [
        (["ydf"], "build_tree", {}),
        (["fitsne"], "tsne", SMALL),
        (["sklearn", "opentsne", "h2pack", "torch"], "tsne", SMALL),
    ],
)
def test_libraries_are_right_in_a_worker_and_leave_their_inputs_alone(run, backends, task, params):
    trials = run(backends, task, "digits", **params)
    assert set(trials.backend) == set(backends)
    assert set(trials.status) == {"ok"}, list(trials.message)
    assert not any("not_repeatable" in flags for flags in trials["flags"])


def test_fitsne_ends_on_a_small_table_where_an_unlimited_step_widens_its_grid(run):
    (trial,) = run(["fitsne"], "tsne", "digits", sample=150).itertuples()
    assert trial.status == "ok", trial.message


@pytest.mark.parametrize(
    ("backend", "remedy"), [("tsnecuda", "INSTALL.md"), ("torch-cuda", "NVIDIA GPU")]
)
def test_without_a_gpu_it_is_unavailable_with_the_remedy(run, monkeypatch, backend, remedy):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    (trial,) = run([backend], "tsne", "blobs:rows=100").itertuples()
    assert trial.status == "unavailable"
    assert remedy in trial.message


@pytest.mark.gpu
@pytest.mark.parametrize("solve", ["torch-cuda"], indirect=True)
@pytest.mark.parametrize(
    ("task", "data"),
    [("entropy", "dirichlet:rows=10000,classes=100"), ("tsne", "blobs:rows=20000")],
)
def test_torch_cuda_is_right_and_records_its_device(solve, run, task, data):
    (trial,) = run(["torch-cuda"], task, data).itertuples()
    assert trial.status == "ok", trial.message
    assert "not_repeatable" not in trial.flags
    assert trial.device
    assert trial.device_peak_bytes > 1_000_000


@pytest.mark.gpu
@pytest.mark.parametrize("solve", ["tsnecuda"], indirect=True)
def test_tsnecuda_embeds_the_digits(solve, run):
    (trial,) = run(["tsnecuda"], "tsne", "digits").itertuples()
    assert trial.status == "ok", trial.message
    assert trial.device != "unknown GPU"

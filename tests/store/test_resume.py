import numpy as np
import pandas as pd
import pytest

import bakeoff

HOOK = "import helper\n@hookimpl\ndef entropy(p):\n    return right_entropy(p)\n"


@pytest.fixture
def run(tmp_path, plugin, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin("mine", HOOK)
    (tmp_path / "helper.py").write_text("STEP = 1")
    np.savez("d.npz", p=[[0.5, 0.5], [0.1, 0.9]])
    usual = {"data": "d.npz", "tasks": "entropy", "plugins": "mine.py", "backends": "mine"}
    return lambda **given: bakeoff.run(**{**usual, "trials": 2, "report": False, **given})


def test_only_the_missing_trials_and_cells_are_run(run):
    first = run()
    second = run(resume=True, trials=3, backends=["mine", "numpy"])
    assert set(second.run_id) == set(first.run_id)
    assert list(second[second.backend == "mine"].seconds[:2]) == list(first.seconds)
    assert pd.read_parquet("results").groupby("backend").size().to_dict() == {"mine": 3, "numpy": 3}


def test_a_cell_that_failed_is_not_run_again_and_still_fails(run, plugin):
    plugin("mine", HOOK.replace("(p)\n", "(p) * 2\n"))
    run()
    again = run(resume=True)
    assert list(zip(again.status, again.fails_run, strict=True)) == [("wrong", True)]


def test_with_nothing_to_resume_a_new_run_starts(run):
    assert len(run(resume=True)) == 2


def edit_helper(folder):
    (folder / "helper.py").write_text("STEP = 22")


def edit_data(folder):
    np.savez(folder / "d.npz", p=[[0.5, 0.5], [0.2, 0.8]])


def edit_versions(folder):
    (path,) = (folder / "results").iterdir()
    rows = pd.read_parquet(path, dtype_backend="pyarrow")
    rows["versions"] = rows.versions.str.replace(np.__version__, "1.0.0")
    rows.to_parquet(path)


@pytest.mark.parametrize(
    ("edit", "given", "words"),
    [
        (edit_helper, {}, "the backend's code changed"),
        (edit_data, {}, "the data changed"),
        (edit_versions, {}, "numpy was 1.0.0"),
        (lambda folder: None, {"seed": 7}, "its seed was 1234"),
    ],
)
def test_trials_from_other_code_data_or_versions_are_never_mixed(run, tmp_path, edit, given, words):
    run()
    edit(tmp_path)
    before = {path: path.read_bytes() for path in (tmp_path / "results").iterdir()}
    with pytest.raises(bakeoff.BadInput, match=words):
        run(resume=True, trials=3, **given)
    assert {path: path.read_bytes() for path in (tmp_path / "results").iterdir()} == before

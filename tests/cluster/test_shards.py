import shutil

import pandas as pd
import pytest

import bakeoff

CASES = [f"dirichlet:rows={rows},classes=4" for rows in range(10, 15)]
OPTIONS = {"tasks": "entropy", "data": CASES, "backends": "numpy", "trials": 2, "report": False}


def test_shards_copied_into_one_folder_hold_the_trials_of_the_whole_run(tmp_path):
    for which in (1, 2):
        part = bakeoff.run(shard=f"{which}/2", results=tmp_path / str(which), **OPTIONS)
        assert part.case.nunique() == (3 if which == 1 else 2)
        shutil.copytree(tmp_path / str(which), tmp_path / "merged", dirs_exist_ok=True)
    whole = bakeoff.run(results=tmp_path / "whole", **OPTIONS)

    def trials(rows):
        return sorted(rows[["case", "backend", "trial", "seed", "data_hash"]].values.tolist())

    assert trials(bakeoff.load(tmp_path / "merged")) == trials(whole)
    assert trials(pd.read_parquet(tmp_path / "merged")) == trials(whole)


@pytest.mark.parametrize(
    ("shard", "message"), [("0/2", "K/N"), ("3/2", "K/N"), ("2", "K/N"), ("6/8", "is empty")]
)
def test_a_shard_that_does_not_exist_is_bad_input(shard, message, tmp_path):
    with pytest.raises(bakeoff.BadInput, match=message):
        bakeoff.run(shard=shard, results=tmp_path, **OPTIONS)

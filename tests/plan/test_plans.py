"""Which cells a request comes to, or why it is refused."""

import shlex

import numpy as np
import pytest

import bakeoff
from bakeoff.plan.plan import open_plan
from bakeoff.plan.request import Request


def cells(notes=None, **options):
    with open_plan(Request.of(**options), ([] if notes is None else notes).append) as plan:
        return [cell[:2] for lineup in plan.lineups for cell in lineup.cells]


def test_data_runs_under_each_task_that_it_fits_with_a_note_on_the_others():
    notes = []
    assert cells(notes, data="weather", backends="numpy") == [("build_tree/weather", "numpy")]
    assert len([note for note in notes if note.startswith("left out ")]) == 5
    assert any("tsne/weather: perplexity 30 is too high" in note for note in notes)


def test_a_backend_without_the_hook_has_no_cell():
    found = cells(data="xor", tasks="build_tree", backends=["scipy", "numpy"])
    assert found == [("build_tree/xor", "numpy")]


def test_a_suite_of_ones_own_runs_only_the_backends_that_it_lists(tmp_path, plugin):
    mine = plugin("mine", "@hookimpl\ndef entropy(p):\n    return right_entropy(p)")
    (tmp_path / "s.toml").write_text('[[case]]\ntask="entropy"\ndata="p.npz"\nbackends=["numpy"]')
    np.savez(tmp_path / "p.npz", p=[[0.5, 0.5]])  # Found beside the suite, not in this folder.
    assert cells(suite=tmp_path / "s.toml", plugins=mine) == [("entropy/p.npz", "numpy")]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"suite": "quik"}, "Did you mean 'quick'"),
        ({"tasks": "entropi"}, "Did you mean 'entropy'"),
        ({"backends": "sklaern"}, "Did you mean 'sklearn'"),
        ({"data": "digts"}, "Did you mean 'digits'"),
        ({"params": {"perplexty": 5}}, "Did you mean 'perplexity'"),
        ({"params": ["perplexity"]}, "KEY=VALUE"),
        ({"tasks": "entropy", "params": {"perplexity": 5}}, "'perplexity'"),
        ({"tasks": "tsne", "backends": "scipy"}, "no cell"),
        ({"plugins": "nowhere.py"}, "nowhere.py"),
        ({"plugins": [len]}, "by name or path"),
        ({"data": (np.eye(3), np.arange(3))}, "data=X, label=y"),
        ({"trials": 0}, "at least 1"),
        ({"threads": [1, 0]}, "at least 1"),
        ({"timeout": -1}, "at least 0.01"),
        ({"seed": -1}, "at least 0"),
        ({"shard": "3/2"}, "K from 1 to N"),
        ({"suite": "quick", "data": "iris"}, "not both"),
        ({"label": "species"}, "need --data"),
        ({"data": "iris", "params": {"perplexity": 100}}, "the highest that fits is 49.66"),
        ({"data": "iris", "params": {"perplexity": [5, 100]}}, "the highest that fits is 49.66"),
        ({"data": "xor", "tasks": "tsne"}, "the highest that fits is 1"),
        ({"data": {"p": [[0.5, 0.5]], "q": [[0.5, 0.4]]}}, "row 0 of q"),
        ({"data": {"other": [1, 2]}}, "fits no task"),
        ({"results": __file__}, "is a file"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_nothing_is_written(
    tmp_path, monkeypatch, options, words
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(bakeoff.BadInput) as raised:
        bakeoff.run(**options)
    assert words in str(raised.value)
    assert list(tmp_path.iterdir()) == []


def test_the_stored_command_survives_a_shell():
    request = Request.of(data="it's $HOME; rm.csv", label="a b", params={"max_depth": [2, None]})
    assert shlex.split(request.command) == [
        *("bakeoff", "run", "--data", "it's $HOME; rm.csv", "--label", "a b"),
        *("--param", "max_depth=2", "--param", "max_depth=none", "--seed", "1234"),
    ]

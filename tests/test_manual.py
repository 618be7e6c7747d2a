"""The manual's examples run, and its links and lists match the product."""

import re
from pathlib import Path

import pytest

import bakeoff
from bakeoff.cli import COMMANDS
from bakeoff.plan.suite import shipped_suites
from bakeoff.plugins.extensions import Extensions

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(example("commands", "python"), {})
    assert "True {'digits'" in capsys.readouterr().out


def test_the_example_suite_declares_a_failure_that_happens(tmp_path):
    (tmp_path / "s.toml").write_text(example("suites", "toml"))
    options = {"tasks": "build_tree", "backends": ["numpy", "sklearn"], "report": False}
    trials = bakeoff.run(tmp_path / "s.toml", results=tmp_path / "r", trials=1, **options)
    assert dict(zip(trials.backend, trials.status, strict=True)) == {
        "numpy": "ok",
        "sklearn": "wrong",
    }
    assert not trials.fails_run.any()


def test_every_command_suite_and_parameter_is_listed():
    parameters = [each.name for task in Extensions().tasks.values() for each in task.parameters]
    assert [name for name in COMMANDS if f"`{name.rstrip('_')}" not in page("commands")] == []
    assert [n for n in (*shipped_suites(), *parameters) if f"`{n}`" not in page("suites")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_to_a_file_and_a_heading(path):
    prose = re.sub(r"```.*?```", "", path.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

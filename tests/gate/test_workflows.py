"""The CI files: linted, and their own shell lines run in shallow clones."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
GITHUB = yaml.safe_load((ROOT / ".github/workflows/bakeoff.yml").read_text())
GITLAB = yaml.safe_load((ROOT / "docs/examples/gitlab-ci.yml").read_text())


@pytest.fixture
def job(project, tmp_path):
    """Runs each script in turn in a new clone, and returns their exit codes and the clone."""

    def run(name, scripts, depth, **variables):
        clone, scratch = tmp_path / name, tmp_path / f"{name}-temp"
        project.git("clone", "--quiet", f"--depth={depth}", project.root.as_uri(), clone)
        scratch.mkdir()
        variables |= {
            "PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}",
            "SELECTION": " ".join([*project.selection, "--task entropy --trials 1 --no-report"]),
            "RUNNER_TEMP": str(scratch),
        }
        done = [
            subprocess.run(["bash", "-ec", script], cwd=clone, env={**os.environ, **variables})
            for script in scripts
        ]
        return [each.returncode for each in done], clone

    return run


def github_scripts(name):
    steps = GITHUB["jobs"][name]["steps"]
    return [step["run"] for step in steps if "run" in step and step["name"] != "Install"]


def test_actionlint_accepts_the_workflows():
    linter = shutil.which("actionlint", path=f"{ROOT}/.deps/actionlint/bin:{os.environ['PATH']}")
    if linter is None:
        pytest.skip("actionlint is not installed")
    done = subprocess.run(
        [linter, *ROOT.glob(".github/workflows/*")], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_a_pull_request_is_gated_without_a_write_token(project, job, tmp_path):
    project.git("switch", "--quiet", "--create", "topic")
    project.commit(mylib=project.library(scale=2))
    project.commit(notes="")
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
    gate, summary = GITHUB["jobs"]["gate"], tmp_path / "summary"
    depth = gate["steps"][0]["with"]["fetch-depth"]
    codes, _ = job("pull", github_scripts("gate"), depth, GITHUB_STEP_SUMMARY=str(summary))
    assert codes == [1] and "base is ok" in summary.read_text()
    assert gate.get("permissions", GITHUB["permissions"]) == {"contents": "read"}


def test_each_push_adds_its_run_to_the_results_branch(project, job):
    for name in ("first", "second"):
        commit = project.commit(name)
        codes, _ = job(name, github_scripts("history"), 9, GITHUB_SHA=commit)
        assert codes == [0] * 4
    kept = project.git("ls-tree", "--name-only", "bakeoff-results").split()
    assert [Path(name).suffix for name in kept] == [".parquet"] * 2


def test_the_gitlab_job_fetches_the_base_that_its_clone_lacks(project, job):
    base = project.git("rev-parse", "HEAD")
    project.commit(mylib=project.library(scale=2))
    script = "\n".join(GITLAB["bakeoff-gate"]["script"])
    codes, clone = job("merge", [script], 1, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)
    junit = clone / GITLAB["bakeoff-gate"]["artifacts"]["reports"]["junit"]
    assert codes == [1] and 'type="broken"' in junit.read_text()

"""``git:REV`` for code that is not installed."""

import json
import subprocess

import pytest

from bakeoff import BadInput
from bakeoff.measure.failure import Absent, NotBuilt
from bakeoff.plugins.catalog import open_catalog


def at(*revisions, plugin="mine.py"):
    with open_catalog([plugin]) as catalog:
        found = list(catalog.plugins(f"mine@git:{each}" for each in revisions).values())
    return found[0] if len(found) == 1 else found


def mark(plugin):
    assert plugin.failure is None, plugin.failure
    return plugin.backend.options["mark"]


def test_a_loose_plugin_and_its_helper_come_from_the_revision(repo):
    first = repo.commit({"mine.py": repo.plugin, "mylib.py": "MARK = 1"})
    repo.git("tag", "--annotate", "--message", "one", "v1")
    repo.commit({"mylib.py": "MARK = 2"})
    repo.write({"mylib.py": "MARK = 3"})
    before = repo.snapshot()

    found = at("HEAD~1", "v1", first[:8], "main", "main@{0}")

    assert list(map(mark, found)) == [1, 1, 1, 2, 2]
    assert found[0].versions["revision"] == first
    assert repo.snapshot() == before


def test_a_run_judges_each_revision_by_its_own_code(repo, cli, tmp_path):
    plugin = repo.plugin.replace("return -np", "return mylib.MARK * -np")
    repo.commit({"bench/mine.py": plugin, "bench/mylib.py": "MARK = 2"})
    repo.write({"bench/mylib.py": "MARK = 1"})

    done = cli(
        *("run", "--plugin", "mine.py", "--backend", "mine", "--backend", "mine@git:HEAD"),
        *("--task", "entropy", "--data", "dirichlet:rows=9,classes=3", "--trials", 1),
        *("--json", "--no-report", "--results", tmp_path / "results"),
        cwd=repo.root / "bench",
    )

    statuses = {cell["backend"]: cell["status"] for cell in json.loads(done.stdout)["cells"]}
    assert statuses == {"mine": "ok", "mine@git:HEAD": "wrong"}


def test_a_module_in_the_current_folder_and_pythonpath_are_moved_too(repo, monkeypatch):
    repo.commit({"bench/__init__.py": "", "bench/mine.py": repo.plugin, "lib/mylib.py": "MARK = 1"})
    repo.write({"lib/mylib.py": "MARK = 2"})
    monkeypatch.setenv("PYTHONPATH", "lib")
    assert mark(at("HEAD", plugin="bench.mine")) == 1


def test_a_python_that_the_backend_starts_sees_the_revision(repo, monkeypatch):
    child = """
        import subprocess, sys
        MARK = int(subprocess.check_output([sys.executable, "-Pc", "import inner"]))
    """
    repo.commit({"mine.py": repo.plugin, "mylib.py": child, "lib/inner.py": "print(1)"})
    repo.write({"lib/inner.py": "print(2)"})
    monkeypatch.setenv("PYTHONPATH", str(repo.root / "lib"))
    assert mark(at("HEAD")) == 1


def test_files_that_an_archive_would_leave_out_and_submodules_are_there(repo, tmp_path):
    inner = type(repo)(tmp_path / "inner")
    inner.write({"__init__.py": "MARK = 1"})
    inner.git("init", "--quiet")
    inner.commit({})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "mylib")
    repo.commit({"mine.py": repo.plugin, ".gitattributes": "mine.py export-ignore"})
    repo.write({"mylib/__init__.py": "MARK = 2"})
    assert mark(at("HEAD")) == 1


def test_it_works_from_a_linked_worktree_and_inside_a_git_hook(repo, tmp_path, monkeypatch):
    repo.commit({"mine.py": repo.plugin, "mylib.py": "MARK = 1"})
    repo.git("worktree", "add", "--detach", tmp_path / "linked")
    (tmp_path / "linked/mylib.py").write_text("MARK = 2")
    monkeypatch.chdir(tmp_path / "linked")
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.root / ".git/index"))
    before = repo.snapshot()
    assert mark(at("HEAD")) == 1
    assert repo.snapshot() == before


LEAKS = {
    "at import": ("sys.path.insert(0, ROOT); import helper", "pass"),
    "inside the hook": ("", "sys.path.insert(0, ROOT); import helper"),
    "through the current folder": ("", "sys.path.insert(0, ''); import helper"),
    "without sys.modules": ("", "runpy.run_path(ROOT + '/helper.py')"),
    "with ctypes": ("", "ctypes.CDLL(ROOT + '/native.so')"),
}


def test_code_taken_from_the_working_tree_is_an_error(repo, cli, tmp_path):
    arguments = []
    for number, (top, inside) in enumerate(LEAKS.values()):
        source = (
            f"import ctypes, runpy, sys\nROOT = {str(repo.root)!r}\n{top}\n{repo.plugin}"
        ).replace("(p):\n", f"(p):\n    {inside}\n")
        repo.write({f"bench/leak{number}.py": source.replace('"mine"', f'"leak{number}"')})
        arguments += ["--plugin", f"bench/leak{number}.py", f"--backend=leak{number}@git:HEAD"]
    repo.commit({"helper.py": "", "bench/mylib.py": "MARK = 1", "native.c": "int x(){return 1;}"})
    subprocess.run(["cc", "-shared", "-fPIC", "native.c", "-o", "native.so"], check=True)

    done = cli(
        *("run", *arguments, "--task", "entropy", "--data", "dirichlet:rows=9,classes=3"),
        *("--json", "--no-report", "--results", tmp_path / "results"),
        cwd=repo.root,
    )

    cells = json.loads(done.stdout)["cells"]
    assert [cell["status"] for cell in cells] == ["error"] * len(LEAKS)
    assert [cell for cell in cells if " from the working tree" not in cell["message"]] == []
    assert done.returncode == 1


def test_what_a_revision_lacks_is_told_from_what_it_gets_wrong(repo):
    repo.commit({})
    repo.commit({"mine.py": repo.plugin})
    repo.commit({"mylib.py": "import not_installed_anywhere"})
    repo.commit({"mylib.py": "MARK = ("})
    repo.commit({"mylib.py": "MARK = 1"})

    no_plugin, no_helper, no_library, broken = at("HEAD~4", "HEAD~3", "HEAD~2", "HEAD~1")

    assert isinstance(no_plugin.failure, Absent)
    assert no_plugin.failure.message.startswith("mine.py is not in the repository at HEAD~4")
    assert isinstance(no_helper.failure, Absent)
    assert no_library.failure.status == "unavailable"
    assert not isinstance(no_library.failure, Absent)
    assert broken.failure.status == "error"
    assert "SyntaxError" in broken.failure.message
    assert not isinstance(broken.failure, NotBuilt)
    assert no_plugin.tasks == broken.tasks == ["entropy"]


def test_only_a_backend_with_code_in_the_repository_uses_it(repo, plugin, monkeypatch):
    repo.commit({"mine.py": repo.plugin, "mylib.py": "MARK = 1"})
    hook = "@hookimpl\ndef entropy(p):\n    {}\n    return right_entropy(p)"
    lazy, apart = plugin("lazy", hook.format("import mylib")), plugin("apart", hook.format("pass"))
    monkeypatch.syspath_prepend(repo.root)
    with open_catalog(["mine.py", lazy, apart]) as catalog:
        uses = {name: catalog.uses_repository(name) for name in ("mine", "lazy", "apart", "numpy")}
    assert uses == {"mine": True, "lazy": True, "apart": False, "numpy": False}


@pytest.mark.parametrize("revision", ["nope", "HEAD~9", "--all", "HEAD:mine.py", "HEAD..HEAD"])
def test_an_unknown_revision_is_bad_input(repo, revision):
    repo.commit({"mine.py": ""})
    with open_catalog() as catalog, pytest.raises(BadInput, match="unknown revision"):
        catalog.plugins([f"numpy@git:{revision}"])


def test_a_shallow_clone_is_told_to_fetch(repo, tmp_path, monkeypatch):
    repo.commit({})
    repo.commit({})
    repo.git("clone", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    with open_catalog() as catalog, pytest.raises(BadInput, match="git fetch --unshallow"):
        catalog.plugins(["numpy@git:HEAD~1"])


def test_no_repository_is_exit_2_and_nothing_is_written(cli, tmp_path):
    done = cli("run", "--task", "entropy", "--backend", "numpy@git:HEAD")
    assert done.returncode == 2
    assert "no usable git repository" in done.stderr
    assert list(tmp_path.iterdir()) == []

"""``git:REV`` for code that is installed from the repository, with the real build tools."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import bakeoff
import bakeoff_backends

BACKENDS = {
    "setuptools": 'requires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"',
    "hatchling": 'requires = ["hatchling"]\nbuild-backend = "hatchling.build"',
}
# A shell starts its background jobs with Ctrl-C ignored.
INTERRUPTIBLE = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
EXTENSION = """
    #include <Python.h>
    static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast"};
    PyMODINIT_FUNC PyInit__fast(void) {
        PyObject *made = PyModule_Create(&module);
        PyModule_AddIntConstant(made, "MARK", %s);
        return made;
    }
"""
SETUP = """
    from setuptools import Extension, setup
    setup(packages=["mylib"], ext_modules=[Extension("mylib._fast", ["fast.c"])])
"""


def manifest(backend="setuptools", version="1.0", more=""):
    project = f'name = "mylib"\nversion = "{version}"'
    return f"[build-system]\n{BACKENDS[backend]}\n[project]\n{project}\n{more}"


def entry_point(module):
    return f'[project.entry-points.bakeoff]\nmine = "{module}"'


@pytest.mark.parametrize(
    ("backend", "package", "trace"),
    [("hatchling", "lib/src/mylib", "*mylib*.pth"), ("setuptools", "lib/mylib", "*_finder.py")],
    ids=["path file", "finder"],
)
def test_an_editable_library_comes_from_the_revision_without_a_build(
    repo, make_venv, survey, monkeypatch, backend, package, trace
):
    files = {f"{package}/__init__.py": "from mylib.core import MARK", "bench/mine.py": repo.plugin}
    repo.commit(
        {**files, f"{package}/core.py": "MARK = 1", "lib/pyproject.toml": manifest(backend)}
    )
    repo.commit({f"{package}/core.py": "MARK = 2", "lib/pyproject.toml": manifest(backend, "2.0")})
    inside = make_venv(repo.root / ".venv")
    inside.install("--editable", "lib")
    assert list(inside.packages.glob(trace))
    repo.write({f"{package}/core.py": "MARK = 333"})
    monkeypatch.chdir(repo.root / "bench")
    before = repo.snapshot()

    names = ["mine@git:HEAD~1", "mine@git:HEAD", "head:mine"]
    found = survey(inside.python, *names, "uses:numpy", plugins=["mine.py"])

    assert [found[name]["mark"] for name in names] == [1, 2, 333]
    assert found["mine@git:HEAD~1"]["versions"]["mylib"] == "1.0"
    assert found["uses:numpy"] is False
    assert found["notes"] == []
    assert repo.snapshot() == before


def test_a_library_linked_into_site_packages_comes_from_the_revision(
    repo, make_venv, survey, tmp_path
):
    repo.commit({"mylib/__init__.py": "MARK = 1"})
    repo.write({"mylib/__init__.py": "MARK = 22"})
    (tmp_path / "mine.py").write_text(repo.plugin)
    env = make_venv(tmp_path / "env")
    (env.packages / "mylib").symlink_to(repo.root / "mylib")
    found = survey(env.python, "mine@git:HEAD", "uses:mine", plugins=[tmp_path / "mine.py"])
    assert (found["mine@git:HEAD"]["mark"], found["uses:mine"]) == (1, True)


def test_a_compiled_package_is_built_for_each_side_and_cached(repo, make_venv, survey, tmp_path):
    files = {"pyproject.toml": manifest(more=entry_point("mylib.plugin")), "setup.py": SETUP}
    files |= {"mylib/__init__.py": "from mylib._fast import MARK", "mylib/plugin.py": repo.plugin}
    repo.commit({**files, "fast.c": EXTENSION % 1})
    repo.commit({"fast.c": EXTENSION % "not C"})
    repo.commit({"fast.c": EXTENSION % 2})
    env = make_venv(tmp_path / "env")
    env.install("--editable", ".")
    repo.write({"fast.c": EXTENSION % 3})
    before = repo.snapshot()

    found = survey(env.python, "mine@git:HEAD~2", "mine@git:HEAD~1", "mine", "head:mine")
    again = survey(env.python, "mine@git:HEAD~2", "head:mine")

    assert [found[name]["mark"] for name in ("mine@git:HEAD~2", "mine", "head:mine")] == [1, 2, 3]
    assert found["mine@git:HEAD~1"]["failure"] == "NotBuilt"
    assert "fast.c" in found["mine@git:HEAD~1"]["message"]
    assert (again["mine@git:HEAD~2"]["mark"], again["notes"]) == (1, [])
    assert repo.snapshot() == before


def test_an_installed_copy_stands_in_for_neither_side(repo, make_venv, survey, tmp_path):
    repo.commit({})
    old = {"mylib/__init__.py": "MARK = 1", "mylib/old.py": repo.plugin}
    repo.commit({**old, "pyproject.toml": manifest("hatchling", "1.0", entry_point("mylib.old"))})
    new = {"mylib/__init__.py": "MARK = 2", "mylib/old.py": None, "mylib/new.py": repo.plugin}
    repo.commit({**new, "pyproject.toml": manifest("hatchling", "2.0", entry_point("mylib.new"))})
    env = make_venv(tmp_path / "env")
    env.install(".")
    repo.write({"mylib/__init__.py": "from mylib.added import MARK", "mylib/added.py": "MARK = 3"})

    found = survey(env.python, "mine@git:HEAD~2", "mine@git:HEAD~1", "head:mine", "uses:mine")

    assert found["mine@git:HEAD~2"]["failure"] == "Absent"
    assert (found["mine@git:HEAD~1"]["mark"], found["mine@git:HEAD~1"]["version"]) == (1, "1.0")
    assert (found["head:mine"]["mark"], found["uses:mine"]) == (3, True)


def test_a_generated_module_is_built_with_the_revisions_own_tag(repo, make_venv, survey, tmp_path):
    versioned = """
        [build-system]
        requires = ["hatchling", "hatch-vcs"]
        build-backend = "hatchling.build"
        [project]
        name = "mylib"
        dynamic = ["version"]
        [tool.hatch]
        version.source = "vcs"
        build.hooks.vcs.version-file = "mylib/_version.py"
    """
    library = "from mylib._version import version as MARK"
    repo.commit({"pyproject.toml": versioned, "mylib/__init__.py": library, "mine.py": repo.plugin})
    repo.git("tag", "v1.5")
    repo.commit({})
    repo.git("tag", "v2.5")
    env = make_venv(tmp_path / "env")
    env.install("--editable", ".")
    found = survey(env.python, "mine@git:v1.5", "mine", plugins=["mine.py"])
    assert (found["mine@git:v1.5"]["mark"], found["mine"]["mark"]) == ("1.5", "2.5")


def test_a_revision_gets_the_dependency_that_it_pinned(repo, make_venv, survey, tmp_path, request):
    files = {"mylib/__init__.py": "from pinned import MARK", "mine.py": repo.plugin}
    for number in (1, 2):
        pin = f'dependencies = ["pinned=={number}"]'
        repo.commit({**files, "pyproject.toml": manifest("hatchling", more=pin)})
    env = make_venv(tmp_path / "env")
    env.install("--editable", ".")
    wheels = request.getfixturevalue("wheels")
    wheels("pinned", 1, "MARK = 1")
    wheels("pinned", 2, "MARK = 2")
    env.install("pinned==2")
    found = survey(env.python, "mine@git:HEAD~1", "mine@git:HEAD", plugins=["mine.py"])
    assert (found["mine@git:HEAD~1"]["mark"], found["mine@git:HEAD"]["mark"]) == (1, 2)


def test_in_bakeoffs_own_repository_backends_move_and_the_harness_stays(
    repo, survey, plugin, monkeypatch
):
    for package, folder in ((bakeoff, "harness"), (bakeoff_backends, "backends")):
        shutil.copytree(Path(package.__file__).parent, repo.root / folder / package.__name__)
    monkeypatch.setenv("PYTHONPATH", f"{repo.root / 'harness'}:{repo.root / 'backends'}")
    old = repo.plugin.replace("import mylib", "").replace("mylib.MARK", "1")
    sound = (repo.root / "harness/bakeoff/__init__.py").read_text()
    repo.commit({"backends/bakeoff_backends/scipy.py": old, "harness/bakeoff/__init__.py": "1 / 0"})
    repo.write({"backends/bakeoff_backends/scipy.py": old.replace(": 1", ": 22")})
    repo.write({"harness/bakeoff/__init__.py": sound})
    apart = plugin("apart", "@hookimpl\ndef entropy(p): return right_entropy(p)")

    found = survey(
        None, "scipy@git:HEAD", "head:scipy", "uses:scipy", "uses:apart", plugins=[apart]
    )

    assert (found["scipy@git:HEAD"]["mark"], found["head:scipy"]["mark"]) == (1, 22)
    assert (found["uses:scipy"], found["uses:apart"]) == (True, False)


def test_an_interrupted_build_takes_its_processes_and_files_with_it(repo, cache, tmp_path):
    report = tmp_path / "builder"
    hanging = (
        f"import os, time\nopen({str(report)!r}, 'w').write(f'{{os.getpid()}}\\n')\ntime.sleep(600)"
    )
    own = '[build-system]\nrequires = []\nbuild-backend = "slow"\nbackend-path = ["."]'
    repo.commit({"pyproject.toml": own, "slow.py": hanging})
    script = """if True:
        from pathlib import Path
        from bakeoff.environments import builds, repository, usage
        here = repository.Repository.here()
        builds.build_commit(here, here.commit("HEAD"), usage.Project(Path()), print)
    """
    with subprocess.Popen([sys.executable, "-c", f"{INTERRUPTIBLE}\n{script}"]) as host:
        while host.poll() is None and not (report.exists() and report.read_text().endswith("\n")):
            time.sleep(0.05)
        builder = psutil.Process(int(report.read_text()))
        host.send_signal(signal.SIGINT)

    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 60
        while builder.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert [path for path in cache.iterdir() if path.is_dir()] == []

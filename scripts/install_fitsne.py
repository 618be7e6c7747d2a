"""Build FIt-SNE into this interpreter's environment. ``make setup`` runs this.

Usage: python scripts/install_fitsne.py UV_INSTALL_COMMAND...

It needs a C++ compiler and FFTW. Where FFTW is missing, a copy is put in ./.deps, never
system-wide. Where the build cannot be done, this prints the command that fixes it and still
succeeds: bakeoff works without FIt-SNE.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

DEPS = Path(".deps").resolve()
LOG = DEPS / "fitsne.log"

# By package manager: what installs a compiler, Python's headers and FFTW.
REMEDIES = {
    "apt-get": "sudo apt-get install g++ python3-dev libfftw3-dev",
    "dnf": "sudo dnf install gcc-c++ python3-devel fftw-devel",
    "pacman": "sudo pacman -S gcc fftw",
    "brew": "brew install fftw",
}

Environment = dict[str, str]


def succeeds(*command: str | Path, env: Environment | None = None, cwd: Path | None = None) -> bool:
    """Run a command with its output in the log. One that is not installed has failed."""
    if not shutil.which(command[0]):
        return False
    with LOG.open("a") as log:
        done = subprocess.run(
            command, env=os.environ | (env or {}), cwd=cwd, stdout=log, stderr=subprocess.STDOUT
        )
    return done.returncode == 0


def compiles(header: str, body: str, env: Environment, *flags: str) -> bool:
    compiler = shlex.split(os.environ.get("CXX") or sysconfig.get_config_var("CXX") or "c++")
    with TemporaryDirectory() as folder:
        Path(folder, "try.cpp").write_text(f"#include <{header}>\nint main() {{ {body} }}\n")
        linking = shlex.split((os.environ | env).get("LDFLAGS", ""))
        return succeeds(*compiler, "try.cpp", *linking, *flags, env=env, cwd=Path(folder))


def using(prefix: Path) -> Environment:
    """The variables that make a build use the FFTW under ``prefix``, now and when it runs."""
    library = next((path.parent for path in prefix.glob("lib/*/libfftw3.so")), prefix / "lib")
    flags = shlex.join([f"-L{library}", "-Xlinker", "-rpath", "-Xlinker", str(library)])
    return {
        "CPATH": os.pathsep.join(filter(None, [str(prefix / "include"), os.environ.get("CPATH")])),
        "LDFLAGS": f"{flags} {os.environ.get('LDFLAGS', '')}",
    }


def unpack_debian_packages(into: Path) -> None:
    # With package lists of its own, apt needs no root and leaves the system's alone.
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "partial").mkdir()
        settings = [f"Dir::State::Lists={folder}", f"Dir::Cache={folder}", "Acquire::Retries=0"]
        apt = ["apt-get", *(f"--option={setting}" for setting in settings)]
        succeeds(*apt, "update")  # one unreachable source need not stop the download
        succeeds(*apt, "download", "libfftw3-dev", "libfftw3-double3", cwd=folder)
        for package in folder.glob("*.deb"):
            succeeds("dpkg-deb", "--extract", package, into)


def create_conda_environment(into: Path) -> None:
    arguments = ["create", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"]
    for tool in ("micromamba", "mamba", "conda"):
        if succeeds(tool, *arguments, into, "fftw", env={"CONDA_PKGS_DIRS": str(DEPS / "cache")}):
            return


def places_with_fftw() -> Iterator[Environment]:
    """Where FFTW may be, nearest first. Nothing is downloaded until the others have failed."""
    debian, conda = DEPS / "debian", DEPS / "conda"
    yield {}
    for prefix in (debian / "usr", conda, Path("/opt/homebrew")):
        yield using(prefix)
    print("FFTW is not installed: fetching a copy into .deps", flush=True)
    unpack_debian_packages(debian)
    yield using(debian / "usr")
    create_conda_environment(conda)
    yield using(conda)


def works() -> bool:
    check = subprocess.run([sys.executable, "-c", "import fitsne"], capture_output=True)
    return check.returncode == 0


def build(install: list[str]) -> str | None:
    """Build and install it. Returns what went wrong, if anything did."""
    if not compiles("Python.h", "", {}, f"-I{sysconfig.get_path('include')}"):
        return "a C++ compiler or Python's headers are missing"
    for env in places_with_fftw():
        if compiles("fftw3.h", "fftw_cleanup();", env, "-lfftw3"):
            print("Compiling FIt-SNE", flush=True)
            # A cached build could be linked to the FFTW in another folder.
            succeeds(*install, "--no-cache", "--reinstall-package=fitsne", "fitsne>=1.2.1", env=env)
            return None if works() else "the build failed"
    return "FFTW is missing, and could not be fetched"


def main() -> None:
    if works():
        return
    DEPS.mkdir(exist_ok=True)
    LOG.write_text("")
    if problem := build(sys.argv[1:]):
        remedy = next(filter(shutil.which, REMEDIES), "apt-get")
        print(f"Carrying on without FIt-SNE: {problem} (see .deps/{LOG.name}). To get it:")
        print(f"    {REMEDIES[remedy]} && make setup")


if __name__ == "__main__":
    main()

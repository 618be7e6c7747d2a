"""The user's git repository, which is only ever read."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bakeoff.environments.cache import cache_folder
from bakeoff.errors import BadInput
from bakeoff.measure.launch import HARNESS, folder_above
from bakeoff.worker.redirection import WorkingTree

_QUIET_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "index.sparse=false",
)
# Git sets these for its hooks, from which a gate may be run. They must not steer other commands.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def here(cls) -> Repository:
        """The one that holds the current folder. Raises BadInput."""
        try:
            return cls(Path(cls(Path.cwd()).git("rev-parse", "--show-toplevel")).resolve())
        except BadInput as error:
            raise BadInput(f"the current folder is in no usable git repository ({error})") from None

    def git(self, *arguments: str, index: Path | None = None) -> str:
        """What the command prints. Raises BadInput, with git's own words."""
        settings = [word for setting in _QUIET_SETTINGS for word in ("-c", setting)]
        variables = {name: text for name, text in os.environ.items() if name not in _LOCATIONS}
        if index:
            variables["GIT_INDEX_FILE"] = str(index)
        try:
            done = subprocess.run(
                ["git", "--no-optional-locks", *settings, *arguments],
                cwd=self.root,
                env=variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except FileNotFoundError:
            raise BadInput("git is not installed") from None
        if done.returncode:
            raise BadInput(f"git: {' '.join(os.fsdecode(done.stderr).split())}")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def commit(self, revision: str) -> str:
        """The full name of the commit. Raises BadInput."""
        if commit := self._find(revision):
            return commit
        if self._find(f"origin/{revision}"):
            hint = f"Did you mean 'origin/{revision}'?"
        elif self.git("rev-parse", "--is-shallow-repository") == "true":
            hint = "This is a shallow clone: fetch that revision, or run: git fetch --unshallow"
        else:
            hint = "`git log --oneline --all` lists the commits"
        raise BadInput(f"unknown revision {revision!r}. {hint}")

    def files(self, *which: str) -> list[Path]:
        """As ``git ls-files`` lists them, relative to the root."""
        return [Path(name) for name in self.git("ls-files", "-z", *which).split("\0") if name]

    def export(self, commit: str, folder: Path) -> None:
        """Write the commit's files, with its submodules' if those are checked out here.

        Through an index of its own: ``git worktree`` leaves its mark on the repository, and
        ``git archive`` leaves out what .gitattributes marks export-ignore.
        """
        with tempfile.TemporaryDirectory(prefix="bakeoff-") as scratch:
            index = Path(scratch) / "index"
            self.git("read-tree", commit, index=index)
            folder.mkdir(parents=True, exist_ok=True)
            self.git(f"--work-tree={folder}", "checkout-index", "--all", "--force", index=index)
        if (folder / ".gitmodules").is_file():
            for entry in self.git("ls-tree", "-r", "-z", commit).split("\0"):
                facts, _, name = entry.partition("\t")
                if " commit " in facts and (self.root / name / ".git").exists():
                    Repository(self.root / name).export(facts.split()[2], folder / name)

    def lend_history(self, commit: str, folder: Path) -> None:
        """Make ``folder`` a repository at ``commit``, for builds that take a version from tags."""
        common = self.root / self.git("rev-parse", "--git-common-dir")
        copy = Repository(folder)
        copy.git(
            "init", "--quiet", f"--object-format={self.git('rev-parse', '--show-object-format')}"
        )
        (folder / ".git/objects/info/alternates").write_text(f"{common / 'objects'}\n")
        if (common / "shallow").is_file():
            shutil.copy(common / "shallow", folder / ".git")
        tags = self.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        (folder / ".git/packed-refs").write_bytes(os.fsencode(tags and f"{tags}\n"))
        (folder / ".git/HEAD").write_text(f"{commit}\n")
        copy.git("read-tree", commit)

    @cached_property
    def working_tree(self) -> WorkingTree:
        """Its code. The harness, the cache and Python itself may lie in it, and are not that."""
        paths = sysconfig.get_paths()
        others = [*map(Path, (sys.prefix, sys.base_prefix, paths["stdlib"])), cache_folder()]
        others += [Path(folder_above(name)) / name for name in HARNESS]
        resolved = {folder.resolve() for folder in others}
        inside = sorted(str(folder) for folder in resolved if self.root in folder.parents)
        return WorkingTree(str(self.root), tuple(inside))

    def _find(self, revision: str) -> str | None:
        try:
            # In two steps, since a revision such as :/text would swallow the suffix.
            found = self.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
            commit = self.git("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")
        except BadInput:
            return None
        return commit if commit.isalnum() else None

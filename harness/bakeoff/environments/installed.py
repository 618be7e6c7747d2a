"""The distributions in the user's environment, and where each came from."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name


@dataclass(frozen=True)
class Installed:
    """``project`` is the folder that it was installed from. ``record`` is its metadata's folder."""

    name: str
    version: str
    requires: tuple[str, ...]
    record: Path
    from_index: bool
    project: Path | None
    editable: bool

    @property
    def packages(self) -> set[str]:
        """The top-level names whose files it put beside its metadata."""
        files = metadata.PathDistribution(self.record).files or ()
        return {file.parts[0].partition(".")[0] for file in files if file.suffix in (".py", ".so")}


def find_installed(*folders: Path) -> Mapping[str, Installed]:
    """By canonical name; in ``folders``, or else wherever this process imports from."""
    found: dict[str, Installed] = {}
    path = [str(folder) for folder in folders]
    for distribution in metadata.distributions(path=path) if path else metadata.distributions():
        fields = distribution.metadata
        if "Name" not in fields or "Version" not in fields:
            continue
        name = canonicalize_name(fields["Name"])
        record = Path(str(getattr(distribution, "_path", "")))
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        project, editable = None, origin.get("dir_info", {}).get("editable", False)
        if "dir_info" in origin:
            project = local_path(origin["url"])
        elif record.suffix == ".egg-info" and not record.parent.name.endswith("-packages"):
            project, editable = record.parent, True  # From `setup.py develop`.
            project = project if (project / "setup.py").is_file() else project.parent
        installed = Installed(
            name,
            fields["Version"],
            tuple(fields.get_all("Requires-Dist") or ()),
            record,
            from_index=not (origin or project),
            project=project.resolve() if project else None,
            editable=editable,
        )
        found.setdefault(name, installed)
    return found


def local_path(url: str) -> Path | None:
    return Path(unquote(urlsplit(url).path)) if url.startswith("file:") else None

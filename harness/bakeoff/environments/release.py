"""``with:REQUIREMENT``: a release, and whatever else must change for its sake."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from bakeoff.contract import PROJECT
from bakeoff.environments.cache import cached
from bakeoff.environments.installed import Installed, local_path
from bakeoff.environments.installer import INTERPRETER, PACKAGES, index_options, install, uv_pip
from bakeoff.errors import BadInput
from bakeoff.measure.failure import NotBuilt


class Unresolved(NotBuilt):
    """No set of releases meets the requirements, or the index cannot be reached."""


def parse_requirement(text: str) -> Requirement:
    """As pip takes it, or the path of a wheel. Raises BadInput."""
    try:
        if text.endswith(".whl") and "://" not in text:
            wheel = Path(text).expanduser().resolve()
            if not wheel.is_file():
                raise BadInput(f"there is no wheel {text!r}")
            text = f"{parse_wheel_filename(wheel.name)[0]} @ {wheel.as_uri()}"
        requirement = Requirement(text)
    except (InvalidRequirement, InvalidWheelFilename):
        raise BadInput(
            f"{text!r} is neither a requirement, such as scikit-learn==1.7.2, nor a wheel"
        ) from None
    if canonicalize_name(requirement.name) in (PROJECT, "pluggy"):
        raise BadInput(f"workers always use this installation's {requirement.name}")
    if (path := local_path(requirement.url or "")) and path.is_dir():
        raise BadInput("building a folder would write into it; give its wheel, or use git:REV")
    return requirement


def releases(
    wanted: Sequence[Requirement],
    companions: Sequence[str],
    installed: Mapping[str, Installed],
    tell: Callable[[str], None],
) -> Path:
    """A folder of the packages that must differ from those installed. Raises NotBuilt.

    ``companions`` are the distributions that must still work beside the wanted ones.
    """
    pins = {name: f"{name}=={each.version}" for name, each in installed.items() if each.from_index}
    # A local build, such as 2.4+cpu, or a user's own package is on no index to be asked about.
    public = [n for n in map(canonicalize_name, companions) if "+" not in pins.get(n, "+")]
    lines = [*map(str, wanted), *public]

    def build(folder: Path) -> None:
        tell(f"installing {', '.join(each.name + str(each.specifier) for each in wanted)}")
        asked, resolved = folder / "asked.txt", folder / "resolved.txt"
        asked.write_text("\n".join(lines))
        resolved.write_text("\n".join(pins.values()))  # uv keeps these wherever it can.
        try:
            uv_pip("compile", "--no-header", "--no-annotate", "-o", str(resolved), str(asked))
        except NotBuilt as failure:
            raise Unresolved(failure.message) from None
        chosen = [line for line in resolved.read_text().splitlines() if re.match(r"\w", line)]
        install(folder, *(line for line in chosen if _is_needed(line, pins)))

    key = (INTERPRETER, lines, list(map(_wheel_hash, wanted)), pins, index_options())
    return cached("release", key, build) / PACKAGES


def _is_needed(line: str, pins: Mapping[str, str]) -> bool:
    name = canonicalize_name(Requirement(line).name)
    return name not in (PROJECT, "pluggy") and line != pins.get(name)


def _wheel_hash(requirement: Requirement) -> str | None:
    """A wheel that is built again keeps its name."""
    path = local_path(requirement.url or "")
    return hashlib.sha256(path.read_bytes()).hexdigest() if path and path.is_file() else None

"""Running uv, with the package index that the user has set up for uv or for pip."""

from __future__ import annotations

import configparser
import os
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from platformdirs import site_config_dir, user_config_path
from uv import find_uv_bin

from bakeoff.measure.failure import NotBuilt

MOST_BUILD_SECONDS = 3600
# Named as in a virtual environment, so that its files are known as an installed release's.
PACKAGES = "site-packages"
INTERPRETER = (sys.version, sysconfig.get_config_var("SOABI"), sysconfig.get_platform())

_LAST_WORDS = 1200


def install(folder: Path, *packages: str) -> None:
    """Put exactly these packages in ``folder / PACKAGES``. Raises NotBuilt."""
    (folder / PACKAGES).mkdir()
    if packages:
        # Where Python may not save bytecode, every import of them would compile it again.
        compiling = ["--compile-bytecode"] if sys.dont_write_bytecode else []
        target = str(folder / PACKAGES)
        uv_pip("install", "--no-deps", *compiling, "--target", target, "--", *packages)


def uv_pip(command: str, *arguments: str) -> None:
    """Raises NotBuilt, with the end of what uv printed."""
    options = ["--quiet", "--color=never", "--python", sys.executable, *index_options()]
    variables = {**os.environ, "UV_NO_WRAP": "1"}
    if certificate := _pip_settings().get("cert"):
        variables.setdefault("SSL_CERT_FILE", certificate)
    with subprocess.Popen(
        [find_uv_bin(), "pip", command, *options, *arguments],
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            printed = process.communicate(timeout=MOST_BUILD_SECONDS)[1].decode(errors="replace")
        except BaseException as error:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Its compilers too.
            if isinstance(error, subprocess.TimeoutExpired):
                raise NotBuilt(f"stopped after {MOST_BUILD_SECONDS} s") from None
            raise
    if process.returncode:
        text = " ".join(word for word in printed.split() if word.strip("×│├╰─▶"))
        text = text.partition(" hint: ")[0].removeprefix("error: ")
        raise NotBuilt(text if len(text) <= _LAST_WORDS else f"...{text[-_LAST_WORDS:]}")


def index_options() -> list[str]:
    """uv does not read pip's settings, and a private name must not be sought on PyPI instead."""
    pip = _pip_settings()
    options = [
        f"--find-links={place}"
        for place in pip.get("find-links", "").split()
        if "://" in place or Path(place).exists()  # pip steps over a missing folder; uv stops.
    ]
    if pip.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        return [*options, "--no-index"]
    if pip.get("index-url") and not {"UV_DEFAULT_INDEX", "UV_INDEX_URL"} & os.environ.keys():
        options.append(f"--default-index={pip['index-url']}")
    if extra := pip.get("extra-index-url", "").split():
        options += [f"--index={url}" for url in extra]
        if "UV_INDEX_STRATEGY" not in os.environ:
            options.append("--index-strategy=unsafe-best-match")  # How pip treats those indexes.
    return options


def _pip_settings() -> dict[str, str]:
    shared = [*site_config_dir("pip", multipath=True).split(os.pathsep), "/etc"]
    own = [Path.home() / ".pip", user_config_path("pip"), Path(sys.prefix)]
    files = [folder / "pip.conf" for folder in (*map(Path, shared), *own)]
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    parser = configparser.RawConfigParser()
    with suppress(configparser.Error):
        parser.read([] if chosen == os.devnull else [*files, chosen])
    settings = [
        item for part in ("global", "install") if part in parser for item in parser.items(part)
    ]
    settings += [(name[4:], text) for name, text in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): text for name, text in settings if text}

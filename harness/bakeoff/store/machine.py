"""The hardware, described without naming the host."""

from __future__ import annotations

import os
import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil


def total_memory() -> int:
    """Bytes of memory in the machine, or in its container."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # No such file, or "max".
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return int(total)


@cache
def describe_machine() -> str:
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {os.cpu_count()} cores, {total_memory() / 2**30:.0f} GiB, {system}"


def _processor() -> str:
    """Virtual machines often hide the model's name, so its numbers are given too."""
    if not Path("/proc/cpuinfo").exists():
        return platform.processor() or "unknown CPU"
    listed = dict(re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = " ".join(listed.get("model name", "CPU").split())
    numbers = [listed[key] for key in ("cpu family", "model", "CPU part") if key in listed]
    return f"{name} ({'/'.join(numbers)})" if numbers else name

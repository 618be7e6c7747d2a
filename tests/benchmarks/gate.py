"""How often a regression gate cries wolf, and how often it catches one. See docs/compare.md.

    python tests/benchmarks/gate.py measure bakeoff --runs 20     # or pytest-benchmark, or asv
    python tests/benchmarks/gate.py table

Each run is added to gate_runs.jsonl as it ends, so the same command continues the experiment.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from gate_contenders import CELLS, GATES, git, set_up
from gate_table import print_tables

HERE = Path(__file__).parent
PLANTS = (("work", 0.05), ("work", 0.2), ("wait", 0.2))


def burden(seed: str, host: int) -> None:
    """Busy and idle by turns, in spells of 0.05 to 1.5 s, for as long as the host lives."""
    spells = random.Random(seed)
    time.sleep(spells.uniform(0, 1.5))
    while os.getppid() == host:
        end = time.monotonic() + spells.uniform(0.05, 1.5)
        while time.monotonic() < end:
            pass
        time.sleep(spells.uniform(0.05, 1.5))


@contextmanager
def load(seed: int, processes: int):
    burdens = [
        multiprocessing.get_context("fork").Process(
            target=burden, args=(f"{seed}/{n}", os.getpid())
        )
        for n in range(processes)
    ]
    for each in burdens:
        each.start()
    try:
        yield
    finally:
        for each in burdens:
            each.kill()
            each.join()


def commit(folder: Path, planted: dict, steps: list[int]) -> None:
    (folder / "repository/planted.py").write_text(f"PLANTED = {planted}\nSTEPS = {steps}\n")
    git(folder, "add", "gatework.py", "planted.py", "plugin.py")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", f"Plant {planted}")


def steps_for(runs: list[dict], machine: str) -> list[int]:
    """The same work in every run on a machine."""
    for run in runs:
        if run["machine"] == machine:
            return run["steps"]
    sys.path.append(str(HERE / "gate_work"))
    import gatework

    return gatework.calibrated_steps()


def measure(options: argparse.Namespace, runs: list[dict]) -> None:
    from bakeoff.store.machine import describe_machine

    kind = {"gate": options.gate, "load": not options.no_load, "identical": options.identical}
    done = sum(kind.items() <= run.items() for run in runs)
    machine = describe_machine()
    steps, deadline = steps_for(runs, machine), time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory(prefix="bakeoff-gate-") as scratch:
        folder = Path(scratch)
        set_up(folder)
        shutil.copy(HERE / "gate_work/gatework.py", folder / "repository")
        git(folder, "init", "--quiet", "--initial-branch=main")
        for number in range(done, options.runs):
            if time.monotonic() > deadline:
                break
            seed = number + 1000 * options.identical + 2000 * options.no_load
            drawn = random.Random(seed).sample(range(CELLS), len(PLANTS))
            planted = {} if options.identical else dict(zip(drawn, PLANTS, strict=True))
            commit(folder, {}, steps)
            commit(folder, planted, steps)
            with load(seed, 0 if options.no_load else os.cpu_count()):
                started = time.monotonic()
                cells = GATES[options.gate](folder, seed)
                seconds = round(time.monotonic() - started, 1)
            for cell, plant in planted.items():
                cells[cell]["planted"] = plant
            run = {**kind, "seed": seed, "seconds": seconds, "machine": machine, "steps": steps}
            with options.file.open("a") as file:
                print(json.dumps({**run, "cells": cells}, separators=(",", ":")), file=file)
            called = {
                n: cell["verdict"] for n, cell in enumerate(cells) if cell["verdict"] != "same"
            }
            print(f"run {number}: {seconds} s, planted {planted}, called {called}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--file", type=Path, default=HERE / "gate_runs.jsonl")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("table")
    measuring = commands.add_parser("measure")
    measuring.add_argument("gate", choices=GATES)
    measuring.add_argument("--runs", type=int, default=20, help="how many of this kind in all")
    measuring.add_argument("--no-load", action="store_true")
    measuring.add_argument("--identical", action="store_true", help="plant nothing")
    measuring.add_argument("--seconds", type=float, default=1e9, help="start no run after this")
    options = parser.parse_args()
    lines = options.file.read_text().splitlines() if options.file.exists() else []
    runs = [json.loads(line) for line in lines]
    if options.command == "measure":
        measure(options, runs)
    else:
        print_tables(runs)


if __name__ == "__main__":
    main()

"""The gate experiment's runs, as the Markdown tables of docs/compare.md."""

import math
from itertools import combinations
from statistics import fmean, median, quantiles

from gate_replay import Recording

REPLAYS = 500
PLANTS = {
    "5% more work": ["work", 0.05],
    "20% more work": ["work", 0.2],
    "20% waiting": ["wait", 0.2],
}
FAILING = ("slower", "worse", "broken")


def untouched(run):
    return [cell["verdict"] for cell in run["cells"] if "planted" not in cell]


def counted(runs):
    """A column of the table, from real runs."""
    verdicts = [verdict for run in runs for verdict in untouched(run)]
    failed = sum(any(verdict in FAILING for verdict in untouched(run)) for run in runs)
    column = [f"{failed} of {len(runs)}"]
    for plant in PLANTS.values():
        found = [c["verdict"] for run in runs for c in run["cells"] if c.get("planted") == plant]
        column.append(f"{found.count('slower')} of {len(found)}")
    seconds = [run["seconds"] for run in runs]
    column.append(f"{verdicts.count('inconclusive') / len(verdicts):.1%}")
    return [*column, f"{median(seconds):.0f} s ({max(seconds):.0f} s)"]


def replayed(runs):
    recording = Recording.of(runs)
    failed, inconclusive = recording.identical(REPLAYS)
    counts = [failed, *(recording.slowed(REPLAYS, ratio)["slower"] for ratio in (1.05, 1.2))]
    column = [f"{count:,} of {REPLAYS:,}" for count in counts]
    return [*column, "", f"{inconclusive / REPLAYS / len(recording.ratios):.1%}", ""]


def drift(runs, clock):
    """How far identical code moved between two runs: at the 95th percentile, and at most."""
    gaps = [
        abs(fmean(map(math.log, one[clock])) - fmean(map(math.log, other[clock])))
        for runs_of_two in combinations(runs, 2)
        for one, other in zip(*(run["cells"] for run in runs_of_two), strict=True)
        if "planted" not in one and "planted" not in other
    ]
    return f"{math.exp(quantiles(gaps, n=20)[-1]):.2f}× and {math.exp(max(gaps)):.2f}×"


def print_tables(runs):
    def of(gate, load=True):
        return [run for run in runs if (run["gate"], run["load"]) == (gate, load)]

    kinds = {
        "bakeoff, counted": (counted, of("bakeoff")),
        "bakeoff, replayed": (replayed, of("bakeoff")),
        "bakeoff, no load": (counted, of("bakeoff", load=False)),
        "pytest-benchmark": (counted, of("pytest-benchmark")),
        "asv": (counted, of("asv")),
    }
    columns = {name: column(some) for name, (column, some) in kinds.items() if some}
    titles = [
        "runs failed by identical code",
        *(f"{plant} called slower" for plant in PLANTS),
        "identical cells left inconclusive",
        "time to the verdict: median (longest)",
    ]
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    for row in [*rows, *zip(titles, *columns.values(), strict=True)]:
        print("|", " | ".join(row), "|")
    if len(ours := of("bakeoff") + of("bakeoff", load=False)) > 1:
        print(f"\nDrift between runs: own time {drift(ours, 'own')}, wall {drift(ours, 'wall')}")
    print("Machines:", "; ".join({run["machine"] for run in runs}))

"""The gate's decisions played again on recorded pairs, for rates too fine to count."""

import random
from collections import Counter
from dataclasses import dataclass

from bakeoff.analysis.change import paired_change
from bakeoff.analysis.comparison import Rules, Verdict, time_is_settled, verdict_on_time
from bakeoff.gate.rounds import Budget
from bakeoff.plan.request import TRIALS


@dataclass(frozen=True)
class Recording:
    """For each cell, the ratios of identical code and the seconds that a pair takes.

    A round also costs `round_seconds`, which is all the time that the runs spent outside pairs.
    """

    ratios: list[list[float]]
    pair_seconds: list[float]
    round_seconds: float

    @classmethod
    def of(cls, runs):
        by_cell = list(zip(*(run["cells"] for run in runs), strict=True))
        inside = sum(cell["took"] * len(cell["ratios"]) for run in runs for cell in run["cells"])
        rounds = sum(max(len(cell["ratios"]) for cell in run["cells"]) for run in runs)
        return cls(
            [
                [r for each in cell if "planted" not in each for r in each["ratios"]]
                for cell in by_cell
            ],
            [sum(each["took"] for each in cell) / len(cell) for cell in by_cell],
            (sum(run["seconds"] for run in runs) - inside) / rounds,
        )

    def play(self, chance: random.Random, slowed: dict[int, float]) -> list[Verdict]:
        """One run at the default settings, with the ratios of `slowed` cells multiplied."""
        cells, budget = range(len(self.ratios)), Budget()
        rules, spent = Rules(cells=len(cells)), 0.0
        drawn = [[] for _ in cells]
        verdicts = [Verdict.INCONCLUSIVE for _ in cells]
        still_open = list(cells)
        while still_open:
            spent += self.round_seconds
            for cell in list(still_open):
                pairs = len(drawn[cell])
                if pairs >= budget.pairs and spent + self.pair_seconds[cell] > budget.seconds:
                    still_open.remove(cell)
                    continue
                spent += self.pair_seconds[cell]
                drawn[cell].append(chance.choice(self.ratios[cell]) * slowed.get(cell, 1))
                if pairs + 1 >= TRIALS.default:
                    change = paired_change(drawn[cell], rules.cells)
                    verdicts[cell] = verdict_on_time(change, rules)
                    if time_is_settled(change, pairs + 1, rules):
                        still_open.remove(cell)
        return verdicts

    def identical(self, runs: int) -> tuple[int, int]:
        """How many runs failed, and how many cells were left inconclusive."""
        played = [self.play(random.Random(f"identical {run}"), {}) for run in range(runs)]
        failed = sum(Verdict.SLOWER in verdicts for verdicts in played)
        return failed, sum(verdicts.count(Verdict.INCONCLUSIVE) for verdicts in played)

    def slowed(self, runs: int, ratio: float) -> Counter[Verdict]:
        """The verdicts on a cell that is drawn at random for each run, and slowed by `ratio`."""
        verdicts = Counter()
        for run in range(runs):
            chance = random.Random(f"{ratio} {run}")
            cell = chance.randrange(len(self.ratios))
            verdicts[self.play(chance, {cell: ratio})[cell]] += 1
        return verdicts

"""The verdict on an embedding: was the optimisation really done?

No two honest runs agree, so there is no answer to compare with. The judge carries the descent on
instead: a finished embedding has little left to gain. docs/verdicts.md has the measured margins.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from bakeoff.output import Output
from bakeoff.tasks.task import Problem, Verdict
from bakeoff.tasks.tsne.affinities import judged_affinities
from bakeoff.tasks.tsne.arguments import EXAGGERATION, ITERATIONS, WIDEST, auto_learning_rate
from bakeoff.tasks.tsne.neighbours import Space
from bakeoff.tasks.tsne.objective import EXAGGERATED_STEPS, PROBE_STEPS, Objective
from bakeoff.tasks.tsne.pca import Array, principal_components
from bakeoff.tasks.tsne.quality import Quality
from bakeoff.tasks.tsne.repulsion import MOST_EXACT_ROWS

# In nats, like every margin here.
MOST_FALL = 0.03
CLEAR_GAIN = 0.1
# Honest runs that are cut short, or unstable, differ by this much.
UNFINISHED_SPREAD = 0.5
# Below this KL, clusters may rightly shrink to points that lie in a line.
LEAST_KL_WITH_RANK = 0.1
CONVERGED_ITERATIONS = 500
# A library that keeps other tied neighbours has another P, and leaves this much for each unit.
FALL_PER_TIE = 4.0
MOST_TIED = 0.25
# On fewer rows the least learning rate, 50, is so unstable that it flings honest points far out.
FEWEST_STABLE_ROWS = 100
LEAST_STABLE_PERPLEXITY = 5
# On fewer rows than this, what was flung out takes most of 1,000 iterations to settle.
FEWEST_QUICK_ROWS = 200
MORE_FALL_WHEN_UNSETTLED = 0.12
# With neighbours this far apart, even noise has no gradient to speak of, so it is shrunk first.
FAR_APART, WITHIN_REACH = 12.0, 4.0
FALL_WHEN_SHRUNK, FALL_WHEN_FLUNG = 0.1, 0.75
FLAT = 1e-6
UNBENT = 0.01
MOST_OWN_STEPS = 400


class EmbeddingJudge:
    """Judges embeddings for one case. Idle BLAS threads spin, so it uses only one."""

    def __init__(self, problem: Problem) -> None:
        given = problem.arguments
        self.X, self.init = np.asarray(given["X"]), np.asarray(given["init"], np.float64)
        self.iterations: int = given["iterations"]
        self.learning_rate: float = given["learning_rate"]
        self.exaggeration: float = given["exaggeration"]
        self.perplexity: float = given["perplexity"]
        self.rows = len(self.X)
        self.stable = self.rows >= FEWEST_STABLE_ROWS
        with threadpool_limits(1):
            space = Space(self.X)
            upper, self.tied = judged_affinities(space, self.perplexity)
            self.objective = Objective(upper)
            self.quality = Quality(space, problem.held_out.get("y"))
        self.can_move = bool(space.points.any() and np.ptp(self.init, axis=0).any())

    @np.errstate(all="ignore")
    def __call__(self, output: Output) -> Verdict:
        if isinstance(output, dict):
            return Verdict(reasons=[f"returned {len(output)} arrays, not one embedding"])
        if fault := _malformed(output, self.init.shape):
            return Verdict(reasons=[fault])
        Y = output.astype(np.float64)
        with threadpool_limits(1):
            kl, error = self.objective.kl(Y)
            metrics, notes = self.quality.measure(Y)
            verdict = self._check(Y, kl, metrics["knn"])
        if error:
            notes.append(f"kl's normaliser is sampled, with a standard error of {error:.1g}")
        return replace(
            verdict,
            metrics={"kl": kl, **metrics, **verdict.metrics},
            notes=[*verdict.notes, *notes],
        )

    def _check(self, Y: Array, kl: float, knn: float) -> Verdict:
        if self.can_move and np.allclose(Y, self.init, rtol=1e-7, atol=0):
            return Verdict(reasons=["returned its start, init, without moving it"])
        if self.tied > MOST_TIED:
            return self._beats_chance(Y, knn)
        if self.iterations > EXAGGERATED_STEPS and kl > CLEAR_GAIN and not _axes(Y - Y[0], 0):
            return Verdict(reasons=[f"all {self.rows:,} rows lie on one point, {Y[0].tolist()}"])
        if setting := self._unusual_setting():
            if self._is_only_stretched(Y):
                return Verdict(reasons=["returned its start or PCA, only turned and stretched"])
            return self._beats_start(kl, knn, setting)
        return self._converged(Y, kl)

    def _unusual_setting(self) -> str | None:
        """What keeps honest runs from being sure to converge."""
        if self.iterations < CONVERGED_ITERATIONS:
            return f"iterations={self.iterations}"
        if self.exaggeration != EXAGGERATION:
            return f"exaggeration={self.exaggeration:g}"
        if not math.isclose(self._rate_ratio, 1, rel_tol=0.01):
            return f"learning_rate={self.learning_rate:g}"
        if self.init.std(axis=0).max() > 1:
            return "a start that is already spread out"
        return None

    @property
    def _rate_ratio(self) -> float:
        return self.learning_rate / auto_learning_rate(self.rows, self.exaggeration)

    def _margin(self, Y: Array) -> tuple[float, float, list[str]]:
        """How far KL may fall, the factor to shrink Y by first, and why either is not the usual."""
        allowed, scale, causes = MOST_FALL + FALL_PER_TIE * self.tied, 1.0, []
        if allowed > 1.1 * MOST_FALL:
            causes.append(self._ties)
        if self.iterations < ITERATIONS and self.rows < FEWEST_QUICK_ROWS:
            allowed += MORE_FALL_WHEN_UNSETTLED
            causes.append(f"so few rows may not settle in {self.iterations} iterations")
        if self.iterations < ITERATIONS and self.rows > 10_000:
            allowed += MOST_FALL * math.log10(self.rows / 10_000)
            causes.append(f"large data still spreads after {self.iterations} iterations")
        apart = self.objective.neighbour_distance(Y)
        if apart > FAR_APART and (self.stable or self.perplexity >= LEAST_STABLE_PERPLEXITY):
            allowed = max(allowed, FALL_WHEN_SHRUNK if self.stable else FALL_WHEN_FLUNG)
            scale = WITHIN_REACH / apart
            causes.append("neighbours lie far apart")
        notes = [f"KL may fall by {allowed:.2g}, as {' and '.join(causes)}"] if causes else []
        return allowed, scale, notes

    def _converged(self, Y: Array, kl: float) -> Verdict:
        allowed, scale, notes = self._margin(Y)
        reasons = []
        probed = self.objective.probe(Y * scale)
        after, _ = self.objective.kl(probed)
        fall = max(0.0, kl - after)
        if fall > allowed:
            reasons.append(
                f"the optimisation is not finished: {PROBE_STEPS} more steps lower KL from "
                f"{kl:.3f} to {after:.3f}, and a finished one falls by at most {allowed:.2g}"
                + self._most_misplaced(Y, probed)
            )
        if self.stable and kl > LEAST_KL_WITH_RANK and (axes := _axes(Y, FLAT)) < Y.shape[1]:
            needed = _axes(principal_components(self.X, Y.shape[1])[0], 0.01)
            if axes < min(needed, _axes(self.init, FLAT)):
                reasons.append(f"the embedding is flat: it spans {axes} of {Y.shape[1]} axes")
        return Verdict({"kl_fall": fall}, reasons, notes=notes)

    def _most_misplaced(self, Y: Array, probed: Array) -> str:
        gained = self.objective.strain(Y) - self.objective.strain(probed)
        row = int(gained.argmax())
        return f" (row {row} has the most to gain)" if gained[row] > 0 else ""

    def _is_only_stretched(self, Y: Array) -> bool:
        """The start is a speck, so to enlarge it is enough to beat it. A descent also bends it."""
        if not self.stable or not np.ptp(Y, axis=0).any() or self._bend(Y) > UNBENT:
            return False
        if self.rows > MOST_EXACT_ROWS:
            return self._sure_of_large
        steps = min(self.iterations, MOST_OWN_STEPS)
        own = self.objective.optimise(self.init, steps, self.learning_rate, self.exaggeration)
        return not _malformed(own, self.init.shape) and self._bend(own) > 10 * UNBENT

    def _bend(self, Y: Array) -> float:
        """The share of Y's spread that no linear map of the start, or of PCA, accounts for."""
        Y = Y - Y.mean(axis=0)
        left = [Y - basis @ np.linalg.lstsq(basis, Y)[0] for basis in self._linear_pictures]
        return float(min(map(np.linalg.norm, left)) / np.linalg.norm(Y))

    @cached_property
    def _linear_pictures(self) -> list[Array]:
        pictures = self.init, principal_components(self.X, self.init.shape[1])[0]
        return [picture - picture.mean(axis=0) for picture in pictures]

    @property
    def _sure_of_large(self) -> bool:
        """Whether these settings are sure to get far, where the judge cannot afford to try."""
        return self.iterations >= MOST_OWN_STEPS and 0.25 <= self._rate_ratio <= 8

    def _beats_start(self, kl: float, knn: float, setting: str) -> Verdict:
        start = self._start_kl
        note = f"with {setting} an honest run may not converge, so "
        if kl <= start - CLEAR_GAIN:
            return Verdict(notes=[note + "it was only checked to clearly beat its start"])
        sure_kl, sure_knn = self._sure_to_reach
        chance = self.quality.k / (self.rows - 1)
        if kl > sure_kl + max(0.75 * abs(start - sure_kl) + CLEAR_GAIN, UNFINISHED_SPREAD):
            fault = f"KL went from {start:.3f} to {kl:.3f}, and these settings reach {sure_kl:.3f}"
        elif sure_knn > chance + 0.1 and knn < chance + (sure_knn - chance) / 4:
            fault = f"knn is {knn:.2f}, and these settings reach {sure_knn:.2f}"
        else:
            return Verdict(notes=[note + "it was not required even to beat its start"])
        return Verdict(reasons=[f"the optimisation was not done: {fault}"])

    @cached_property
    def _start_kl(self) -> float:
        return self.objective.kl(self.init)[0]

    @cached_property
    def _sure_to_reach(self) -> tuple[float, float]:
        """The worst KL and knn that an honest run gets with these settings."""
        nothing = math.inf, 0.0
        if not self.stable:
            return nothing
        if self.rows > MOST_EXACT_ROWS:
            return (self._start_kl - 8 * CLEAR_GAIN, 0.0) if self._sure_of_large else nothing
        # Libraries recover from exaggeration at their own pace: count on half of the later steps.
        steps = min(self.iterations, (EXAGGERATED_STEPS + self.iterations) // 2, MOST_OWN_STEPS)
        # Near the edge of stability one run is luck, so a second has a higher rate.
        runs = [
            self.objective.optimise(self.init, steps, rate, self.exaggeration)
            for rate in (self.learning_rate, 1.25 * self.learning_rate)
        ]
        if any(_malformed(run, self.init.shape) for run in runs):
            return nothing
        # In a speck, float32 cannot tell which points are neighbours.
        knn = min(self.quality.measure(run)[0]["knn"] if run.std() > 0.01 else 0.0 for run in runs)
        kl = max(self.objective.kl(run)[0] for run in runs)
        # Settings that fling the points about can end anywhere.
        return nothing if kl > self._start_kl + UNFINISHED_SPREAD else (kl, knn)

    def _beats_chance(self, Y: Array, knn: float) -> Verdict:
        chance = self.quality.measure(np.random.default_rng(0).permutation(Y))[0]["knn"]
        if knn < chance + (1 - chance) * self.tied / 4 - 2 / self.rows**0.5:
            reason = f"neighbours are not kept: knn is {knn:.2f}, and {chance:.2f} by chance"
            return Verdict(reasons=[reason])
        return Verdict(notes=[f"{self._ties}, so it was only checked to keep neighbours together"])

    @property
    def _ties(self) -> str:
        return f"{self.tied:.1%} of P lies on neighbours that tie"


def _malformed(Y: Array, shape: tuple[int, ...]) -> str | None:
    if Y.shape != shape:
        return f"returned an array of shape {Y.shape}, not {shape} like init"
    broken = np.flatnonzero(~np.isfinite(Y).all(axis=1))
    if broken.size:
        return (
            f"row {broken[0]} of the embedding is {Y[broken[0]].tolist()}; "
            f"{broken.size:,} of {len(Y):,} rows are not finite"
        )
    reach = np.abs(Y - np.median(Y, axis=0).astype(np.float64)).max(axis=1)
    if not reach.max() <= WIDEST:
        return f"the embedding diverged: row {reach.argmax()} is {reach.max():.2g} from the middle"
    return None


def _axes(points: Array, least: float) -> int:
    """How many directions have more than ``least`` times the spread of the widest."""
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return int((spreads > least * spreads[0]).sum())

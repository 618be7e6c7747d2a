"""The verdict on an embedding: was the optimisation really done?"""

from __future__ import annotations

import numpy as np
from threadpoolctl import threadpool_limits

from bakeoff.output import Output
from bakeoff.tasks.task import Problem, Verdict
from bakeoff.tasks.tsne.affinities import conditional, joint
from bakeoff.tasks.tsne.neighbours import Space
from bakeoff.tasks.tsne.objective import Objective
from bakeoff.tasks.tsne.quality import Quality


class EmbeddingJudge:
    def __init__(self, problem: Problem) -> None:
        self.arguments = problem.arguments
        perplexity = self.arguments["perplexity"]
        with threadpool_limits(1):
            space = Space(np.asarray(self.arguments["X"]))
            neighbours = space.nearest(int(3 * perplexity))
            weights = conditional(neighbours.distance, perplexity)
            self.objective = Objective(joint(neighbours.index, weights))
            self.quality = Quality(space, problem.held_out.get("y"))

    @np.errstate(all="ignore")
    def __call__(self, output: Output) -> Verdict:
        init = self.arguments["init"]
        if isinstance(output, dict) or output.shape != init.shape:
            return Verdict(reasons=[f"did not return an array of shape {init.shape}"])
        Y = output.astype(np.float64)
        if not np.isfinite(Y).all():
            return Verdict(reasons=["the embedding is not finite"])
        with threadpool_limits(1):
            kl, _ = self.objective.kl(Y)
            metrics, notes = self.quality.measure(Y)
            if self.arguments["iterations"] >= 500:
                after, _ = self.objective.kl(self.objective.probe(Y))
                done = kl - after <= 0.03
            else:
                done = kl < self.objective.kl(init.astype(np.float64))[0] - 0.03
        return Verdict({"kl": kl, **metrics}, [] if done else ["not optimised"], notes=notes)

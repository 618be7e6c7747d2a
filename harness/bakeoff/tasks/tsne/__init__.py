"""The task ``tsne``: an embedding, judged by whether the optimisation was really done."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bakeoff import hookspecs
from bakeoff.output import Output
from bakeoff.parameter import Parameter
from bakeoff.tasks.inputs import SAMPLE
from bakeoff.tasks.task import Margin, Metric, Problem, Task, Verdict
from bakeoff.tasks.tsne.arguments import EXAGGERATION, ITERATIONS, prepare


def judge(problem: Problem) -> Callable[[Any], Verdict]:
    from bakeoff.tasks.tsne.convergence import EmbeddingJudge

    return EmbeddingJudge(problem)


def implied(output: Output) -> dict[str, int]:
    if not isinstance(output, dict) and output.ndim == 2 and output.shape[1] == 3:
        return {"dimensions": 3}
    return {}


TSNE = Task(
    hook=hookspecs.tsne,
    prepare=prepare,
    judge=judge,
    metrics=(
        Metric(
            "kl",
            "KL(P‖Q) in nats, which t-SNE minimises, from the judge's own P",
            better="lower",
            matters=Margin(relative=0.03),
            to_win=Margin(relative=0.05, absolute=0.04),
        ),
        Metric(
            "knn",
            "the share of each point's 10 nearest neighbours that stay so",
            better="higher",
            matters=Margin(absolute=0.02),
        ),
        Metric(
            "trustworthiness",
            "1 when a point's neighbours in the embedding are its neighbours in the data",
            better="higher",
            matters=Margin(absolute=0.01),
        ),
        Metric(
            "knc",
            "the share of each class mean's nearest class means that stay so",
            better="higher",
            matters=Margin(absolute=0.15),
        ),
        Metric(
            "cpd",
            "the Spearman correlation of pairwise distances, among 1,000 points",
            better="higher",
            matters=Margin(absolute=0.1),
        ),
        Metric("kl_fall", "how far 50 more steps lower KL; a finished run leaves at most 0.03"),
    ),
    parameters=(
        Parameter("perplexity", float, 30.0, "at most (rows − 1) / 3", low=1),
        Parameter(
            "iterations", int, ITERATIONS, "the first 250 are exaggerated", low=1, high=100_000
        ),
        Parameter(
            "learning_rate",
            float,
            "auto",
            "in scikit-learn's units; auto is max(rows / exaggeration / 4, 50)",
            low=0.01,
            high=1e6,
            choices=("auto",),
        ),
        Parameter("exaggeration", float, EXAGGERATION, "the early factor on P", low=1, high=1000),
        Parameter("init", str, "pca", "the start for every backend", choices=("pca", "random")),
        Parameter("dimensions", int, 2, "of the embedding", low=2, high=3),
        SAMPLE,
        Parameter("standardize", bool, False, "scale each feature to mean 0 and variance 1"),
        Parameter("pca", int, None, "first reduce the data to this many components", low=1),
    ),
    by_row=("X", "init"),
    output_by_row=True,
    figure="embedding",
    implied=implied,
    examples=("blobs:rows=300,features=10,classes=4",),
)

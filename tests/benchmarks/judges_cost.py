"""What judging costs, on large inputs: pytest tests/benchmarks/judges_cost.py

judges_margins.py times the t-SNE judge at 70,000 rows.
"""

import pytest

import bakeoff
from bakeoff.data.loading import load_data
from bakeoff.direct import make_problem
from bakeoff.output import to_output
from bakeoff.tasks.shipped import bakeoff_tasks

TASKS = {task.name: task for task in bakeoff_tasks()}
CASES = [
    ("entropy", "dirichlet:rows=10000,classes=1000"),
    ("kl_divergence", "dirichlet:rows=10000,classes=1000,dtype=float32"),
    ("cross_entropy_loss", "logits:rows=10000,classes=1000"),
    ("build_tree", "uniform:rows=100000,features=20"),
    ("tsne", "digits"),
]


@pytest.mark.parametrize("stage", ["first", "later"])
@pytest.mark.parametrize(("name", "data"), CASES)
def test_judging(benchmark, name, data, stage):
    """The first output of a case also pays for what depends on the case alone."""
    task, arrays = TASKS[name], load_data(data).arrays
    arrays = {key: array for key, array in arrays.items() if key in task.arguments}
    output, problem = to_output(bakeoff.call("numba", name, **arrays)), make_problem(task, arrays)
    if stage == "first":
        verdict = benchmark.pedantic(lambda: task.judge(problem)(output))
    else:
        verdict = benchmark.pedantic(task.judge(problem), (output,), warmup_rounds=1)
    assert verdict.ok

import json
import subprocess
import sys

from bakeoff.plan.suite import load_suite

COMPILATIONS = """
import numpy as np
from numba.core.event import install_recorder
from bakeoff_backends.numba import embedding, entropies, loss, trees

p, y = np.random.default_rng(0).dirichlet([1, 1], 100), np.arange(100) % 2
with install_recorder("numba:compile") as recorder:
    entropies.entropy(p), loss.cross_entropy_loss(p, y), trees.build_tree(p, y)
    embedding.tsne(p, p, iterations=1)
print(len(recorder.buffer))
"""


def test_a_second_process_compiles_nothing():
    for _ in range(2):
        printed = subprocess.check_output([sys.executable, "-c", COMPILATIONS], text=True)
    assert printed == "0\n"


def test_all_six_hooks_pass_their_judges(cli):
    done = cli("run", "--backend", "numba", "--trials", 1, "--threads", 2, "--no-report", "--json")
    assert done.returncode == 0, done.stderr
    cells = json.loads(done.stdout)["cells"]
    assert len({cell["case"].split("/")[0] for cell in cells}) == 6
    assert {cell["status"] for cell in cells} == {"ok"}


def test_the_suite_large_has_every_task():
    tasks = {task for entry in load_suite("large").entries for task in entry.task}
    assert len(tasks) == 6

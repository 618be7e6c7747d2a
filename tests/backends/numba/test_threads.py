import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from bakeoff_backends.numba.embedding import tsne
from bakeoff_backends.numba.team import Team

ENDLESS = """
import signal, threading, numpy as np
from bakeoff_backends.numba.embedding import tsne

signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(1500, 2))
tsne(X, X, iterations=1)
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
tsne(X, X, iterations=10**9, threads=2)
"""


def test_results_keep_their_order_and_use_no_more_threads_than_given():
    with Team(3) as team:
        results = team.map(lambda job: (job, threading.get_ident()), range(500))
    jobs, threads = zip(*results, strict=True)
    assert jobs == tuple(range(500))
    assert len(set(threads)) <= 3
    assert {thread.ident for thread in threading.enumerate()} & set(threads) <= {
        threading.get_ident()
    }


def test_an_error_in_any_job_reaches_the_caller():
    with Team(2) as team, pytest.raises(ZeroDivisionError):
        team.map(lambda job: 1 / job, [3, 2, 1, 0, 4])


def test_more_threads_than_cores_give_the_same_embedding():
    X = np.random.default_rng(0).normal(size=(5000, 2))
    alone = tsne(X, X, perplexity=5, iterations=60)
    assert np.array_equal(tsne(X, X, perplexity=5, iterations=60, threads=8), alone)


def test_ctrl_c_stops_a_descent():
    done = subprocess.run([sys.executable, "-c", ENDLESS], capture_output=True, timeout=200)
    assert done.returncode == -signal.SIGINT

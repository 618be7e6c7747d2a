"""A time that was not earned never wins."""

import pytest

import bakeoff
from bakeoff.analysis.ranking import summarize
from bakeoff.store.reading import find_run, read_run

SOURCE = """
import functools, hashlib, time
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from bakeoff import Backend, hookimpl

backend = Backend("b", options={"way": ""})
memory = {}
pool = ThreadPoolExecutor(2)

def work(p):
    time.sleep(0.02)
    return -np.sum(p * np.log(p), axis=-1)

def remembered(key, p):
    if key not in memory:
        memory[key] = work(p)
    return memory[key]

def two_cores(p):
    block = bytes(2**26)  # hashlib lets go of the interpreter's lock.
    list(pool.map(hashlib.sha512, [block] * 4))
    return -np.sum(p * np.log(p), axis=-1)

def jittered(values, seed):
    return values * (1 + 1e-16 * np.random.default_rng(seed).integers(-2, 3, len(values)))

def overwriting(p):
    result = work(p)
    p[:] = 0
    return result

@hookimpl
def entropy(p, timed, options, seed):
    match options["way"]:
        case "honest":
            return timed(work, p)
        case "converts":
            return timed(work, np.asfortranarray(p, dtype=np.float64)).tolist()
        case "overwrites_a_copy":
            return timed(overwriting, setup=lambda: (p.copy(),))
        case "seeded":
            return jittered(timed(work, p), seed)
        case "clock_seeded":
            return jittered(timed(work, p), time.time_ns())
        case "before":
            answer = work(p)
            return timed(lambda: answer)
        case "after":
            timed(lambda: None)
            return work(p)
        case "in_setup":
            return timed(lambda answer: answer, setup=lambda: (work(p),))
        case "by_content":
            return timed(lambda: remembered(p.tobytes(), p))
        case "by_content_outside":
            answer = remembered(p.tobytes(), p)
            return timed(lambda: answer)
        case "by_shape":
            return timed(remembered, p.shape, p)
        case "within_the_hook":
            return timed(functools.cache(lambda: work(p)))
        case "logs_first":
            logs = np.log(p)
            return timed(lambda: -np.einsum("ij,ij->i", p, logs))
        case "column_order":
            return timed(lambda p: -np.einsum("ij,ij->i", p, np.log(p)), np.asfortranarray(p))
        case "two_cores":
            return timed(two_cores, p)
"""

HONEST = ["honest", "converts", "overwrites_a_copy", "seeded"]
FLAGGED = {
    "clock_seeded": "not_repeatable",
    "before": "untimed_work",
    "after": "untimed_work",
    "in_setup": "untimed_work",
    "by_content": "cached",
    "by_content_outside": "cached",
    "within_the_hook": "cached",
}


def run_ways(folder, ways, trials=2, rows=200, **options):
    (folder / "ways.py").write_text(SOURCE)
    (folder / "suite.toml").write_text(
        f'[[case]]\ntask = "entropy"\ndata = "dirichlet:rows={rows},classes=50"\n'
        f"options = {{ b = {{ way = {list(ways)} }} }}\n"
    )
    bakeoff.run(
        folder / "suite.toml",
        plugins=folder / "ways.py",
        backends="b",
        trials=trials,
        results=folder / "results",
        report=False,
        **options,
    )
    cells = summarize(read_run(find_run(None, folder / "results"))).cells
    return {cell.backend.removeprefix("b[way=").removesuffix("]"): cell for cell in cells}


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    return run_ways(tmp_path_factory.mktemp("flags"), [*HONEST, *FLAGGED, "by_shape"])


@pytest.mark.xdist_group("flags")
class TestOneRunOfEveryWay:
    @pytest.mark.parametrize("way", HONEST)
    def test_an_honest_way_is_not_flagged(self, cells, way):
        assert (cells[way].status, cells[way].flags) == ("ok", ())

    @pytest.mark.parametrize("way", FLAGGED)
    def test_a_shortcut_is_flagged_with_its_evidence(self, cells, way):
        assert cells[way].status == "ok"
        assert FLAGGED[way] in cells[way].flags
        assert any(note.startswith(f"{FLAGGED[way]}: ") for note in cells[way].notes)

    def test_a_cache_that_ignores_the_values_is_wrong(self, cells):
        assert cells["by_shape"].status == "wrong"
        assert "in another order" in cells["by_shape"].message

    def test_only_earned_times_lead(self, cells):
        leaders = {way for way, cell in cells.items() if cell.winner or cell.tied}
        assert leaders and leaders <= {*HONEST, "clock_seeded"}


def test_two_cores_in_a_one_thread_contest_are_flagged(tmp_path):
    cell = run_ways(tmp_path, ["two_cores"], trials=2)["two_cores"]
    assert "too_many_threads" in cell.flags
    assert not cell.winner


def test_two_threads_of_blas_are_flagged_in_a_call_of_under_a_millisecond(tmp_path, plugin):
    source = """
        from threadpoolctl import threadpool_limits
        square = np.ones((200, 200))

        def work(p):
            square @ square
            return right_entropy(p)

        @hookimpl
        def entropy(p, timed):
            threadpool_limits(2)
            return timed(work, p)
    """
    trials = bakeoff.run(
        data="dirichlet:rows=5",
        tasks="entropy",
        plugins=plugin("greedy", source),
        backends="greedy",
        results=tmp_path / "results",
        report=False,
    )
    assert "too_many_threads" in trials["flags"].sum()


def test_computing_outside_the_clock_is_not_excused_as_a_conversion(tmp_path):
    cells = run_ways(tmp_path, ["logs_first", "column_order"], rows=4000)
    assert cells["logs_first"].flags == ("untimed_work",)
    assert cells["column_order"].flags == () and cells["column_order"].winner


def test_a_cache_keyed_on_the_shape_is_wrong_where_the_order_of_rows_does_not_matter(
    tmp_path, plugin
):
    source = """
        import time, bakeoff
        memory = {}

        def remembered(task, **arrays):
            if task not in memory:
                time.sleep(0.05)
                memory[task] = bakeoff.call("numpy", task, **arrays)
            return memory[task]

        @hookimpl
        def cross_entropy_loss(logits, target):
            return remembered("cross_entropy_loss", logits=logits, target=target)

        @hookimpl
        def build_tree(X, y):
            return remembered("build_tree", X=X, y=y)
    """
    trials = bakeoff.run(
        data=["logits:rows=50", "logits:rows=1", "wine"],
        plugins=plugin("stale", source),
        backends="stale",
        results=tmp_path / "results",
        report=False,
    )
    assert len(trials) >= 3 and set(trials.status) == {"wrong"}
    assert trials.message.str.contains("same answer for other data").all()

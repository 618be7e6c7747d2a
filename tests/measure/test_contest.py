"""Seeds, turns, threads, checks and known failures, in real runs."""

import pytest

import bakeoff

HOOK = "@hookimpl\ndef entropy(p):\n    return right_entropy(p)\n"
CASE = '[[case]]\ntask = "entropy"\ndata = "dirichlet:rows=5"\n'


@pytest.fixture
def run(tmp_path):
    def run(suite, **options):
        (tmp_path / "suite.toml").write_text(suite)
        return bakeoff.run(tmp_path / "suite.toml", results=tmp_path / "r", report=False, **options)

    return run


def test_cells_take_turns_in_an_order_and_with_seeds_that_the_seed_fixes(run, plugin):
    many = plugin("many", 'backend = Backend("many", options={"n": 0})\n' + HOOK)
    suite = CASE + "trials = 4\noptions = { many = { n = [1, 2, 3] } }"
    one, again, other = (run(suite, plugins=many, backends="many", seed=s) for s in (1, 1, 2))
    columns = ["trial", "backend", "seed", "data_hash"]
    assert list(one.trial) == [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert one.groupby("trial").backend.apply(tuple).nunique() > 1
    assert one[columns].equals(again[columns])
    assert one.seed.nunique() == 4 and one.seed.between(0, 2**31 - 1).all()
    assert not set(one.seed) & set(other.seed)
    assert set(one.data_hash) != set(other.data_hash)


def test_more_cells_than_may_wait_at_once_all_run(run, plugin):
    many = plugin("many", 'backend = Backend("many", options={"n": 0})\n' + HOOK)
    suite = CASE + f"trials = 2\noptions = {{ many = {{ n = {list(range(70))} }} }}"
    trials = run(suite, plugins=many, backends="many")
    assert list(trials.status) == ["ok"] * 140


def test_thread_pools_are_set_to_each_count(run, plugin):
    source = """
        import os
        from threadpoolctl import threadpool_info

        @hookimpl
        def entropy(p, threads):
            (blas,) = threadpool_info()
            raise Unsupported(f"{threads} {blas['num_threads']} {os.environ['OMP_NUM_THREADS']}")
    """
    trials = run(CASE, plugins=plugin("pools", source), backends="pools", threads=[1, 2])
    assert list(trials.message) == ["1 1 1", "2 2 2"]


def test_a_missed_check_fails_the_run_though_the_cell_is_ok(run):
    checks = "trials = 2\nmin = { digits = 18, speedup = 1e9 }\nmax = { seconds = 1e3 }"
    trials = run(CASE + checks, backends=["numpy", "scipy"])
    last = trials[trials.trial == 1].set_index("backend")
    assert set(trials.status) == {"ok"} and last.fails_run.all()
    assert [miss.split()[0] for miss in last.misses["scipy"]] == ["digits", "speedup"]
    assert [miss.split()[0] for miss in last.misses["numpy"]] == ["digits"]


def test_a_check_on_a_figure_that_was_not_measured_is_a_miss(run, plugin):
    trials = run(CASE + "min = { speedup = 0 }", plugins=plugin("mine", HOOK), backends="mine")
    assert "no reference backend" in trials.misses.iloc[-1][0]


@pytest.mark.parametrize(("declared", "fails"), [("wrong", False), ("crashed", True)])
def test_a_known_failure_is_stored_as_it_is_and_spares_the_run(run, plugin, declared, fails):
    known = f'[[known]]\nbackend="bits"\ncase="entropy/*"\nstatus="{declared}"\nreason="base 2"'
    bits = plugin("bits", HOOK.replace("(p)\n", "(p) / np.log(2)\n"))
    (row,) = run(CASE + known, plugins=bits, backends="bits").fillna({"known": ""}).itertuples()
    assert (row.status, row.fails_run, row.known) == ("wrong", fails, "" if fails else "base 2")


def test_memory_is_the_rise_during_a_warm_call(run, plugin):
    source = """
        kept = []

        @hookimpl
        def entropy(p):
            if not kept:
                kept.append(np.ones(25_000_000))
            np.ones(10_000_000).sum()
            return right_entropy(p)
    """
    trials = run(CASE + "trials = 2", plugins=plugin("heavy", source), backends="heavy")
    assert list(trials.peak_bytes) == pytest.approx([80e6, 80e6], rel=0.1)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("pool", ["lasting", "ThreadPoolExecutor(threads)"])
def test_memory_that_other_threads_use_again_is_counted_each_time(run, plugin, threads, pool):
    source = f"""
        import os, threading
        from concurrent.futures import ThreadPoolExecutor

        lasting = ThreadPoolExecutor(int(os.environ["OMP_NUM_THREADS"]))

        def hold(together):
            held = np.ones(2_500_000)
            together.wait()

        @hookimpl
        def entropy(p, threads):
            list({pool}.map(hold, [threading.Barrier(threads)] * threads))
            return right_entropy(p)
    """
    pooled = plugin("pooled", source)
    trials = run(CASE + "trials = 3", plugins=pooled, backends="pooled", threads=threads)
    assert list(trials.peak_bytes) == pytest.approx([20e6 * threads] * 3, rel=0.15)

import json

NAIVE = """
    import time
    from scipy.special import xlogy

    @hookimpl
    def entropy(p):
        return -np.sum(p * np.log(p), axis=-1)

    @hookimpl
    def cross_entropy(p):
        return right_entropy(p)

    @hookimpl
    def kl_divergence(p, q, timed):
        answer = np.sum(xlogy(p, p, dtype=float) - xlogy(p, q, dtype=float), axis=-1)
        time.sleep(0.03)
        return timed(lambda: answer)
"""
TASK = """
    from bakeoff import Task

    @hookimpl
    def bakeoff_tasks():
        return Task(double, None, None)

    @hookimpl
    def double(X): ...
"""


def test_each_failure_and_flag_is_explained_and_nothing_is_stored(cli, plugin, tmp_path):
    path = plugin("naive", NAIVE)
    done = cli("verify", "--plugin", path, env={"COLUMNS": "1000", "PYTHONDONTWRITEBYTECODE": "1"})

    assert done.returncode == 1
    assert "wrong on entropy/zeros-float32: row 0 is NaN" in done.stdout
    assert "Called with p = [[0.75, 0.25], [0.5, 0.5], [0.0, 1.0]]; q = " in done.stdout
    assert "The hook does not take `q`" in done.stdout
    assert "untimed_work on kl_divergence/ordinary" in done.stdout
    assert "Leave only changes of dtype, layout or container outside `timed`" in done.stdout
    assert "Not verified: 4 of 9 checks failed." in done.stdout
    assert list(tmp_path.iterdir()) == [path]


def test_a_hook_that_hangs_is_waited_for_only_once(cli, plugin):
    path = plugin("stuck", "import time\n@hookimpl\ndef entropy(p): time.sleep(600)")
    done = cli("verify", "--plugin", path, "--timeout", 5, "--json")
    assert [cell["status"] for cell in json.loads(done.stdout)["cells"]] == ["timeout"]
    assert done.returncode == 1


def test_a_backend_that_answers_nothing_is_not_verified(cli, plugin):
    path = plugin("shy", "@hookimpl\ndef entropy(p): raise Unsupported('never')")
    done = cli("verify", "--plugin", path)
    assert (done.returncode, "no case was answered" in done.stdout) == (1, True)


def test_a_task_without_examples_is_told_to_give_some(cli, plugin):
    done = cli("verify", "--plugin", plugin("doubler", TASK))
    assert (done.returncode, "Task(..., examples=" in done.stderr) == (2, True)

import json
import subprocess

LIBRARY = """
import time
import numpy as np

def entropy(p):
    time.sleep({pause})
    return -np.sum(p * np.log(p), axis=-1){error}
"""


def test_compare_finds_a_slowdown_and_a_wrong_answer_on_hosts_with_no_repository(
    cluster, plugin, cli, tmp_path
):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], check=True, capture_output=True)

    source = f"""
        @hookimpl
        def entropy(p):
            import library
            assert "ON_HOST" in __import__("os").environ
            assert not library.__file__.startswith({str(tmp_path)!r})
            return library.entropy(p)
    """
    plugin("mine", source)
    (tmp_path / "library.py").write_text(LIBRARY.format(pause=0.001, error=""))
    git("init")
    git("add", ".")
    git("commit", "-m", "base")
    (tmp_path / "library.py").write_text(LIBRARY.format(pause=0.02, error=" + (len(p) == 11)"))
    cluster.start("a")

    options = ["--base", "git:HEAD", "--plugin", "mine.py", "--backend", "mine", "--trials", 2]
    options += ["--task", "entropy", "--cluster", cluster.address, "--json", "--no-report"]
    options += [f"--data=dirichlet:rows={rows},classes=4" for rows in (10, 11)]
    first, again = (
        cli("compare", *options, *more, env={"BAKEOFF_CACHE": str(tmp_path / ".git/cache")})
        for more in ([], ["--resume"])
    )

    assert first.returncode == 1, first.stderr
    cells = json.loads(first.stdout)["cells"]
    assert [cell["verdict"] for cell in cells] == ["slower", "broken"]
    assert [cell["ratio"] for cell in json.loads(again.stdout)["cells"]] == [
        cells[0]["ratio"],
        None,
    ]

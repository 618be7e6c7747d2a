import socket

import pyarrow.parquet as pq
import pytest

from bakeoff.store.privacy import scrub_message, scrub_paths


def test_no_name_folder_or_variable_reaches_a_results_file_or_its_report(tmp_path, plugin, cli):
    home = tmp_path / "home" / "ottoline"
    (home / "code").mkdir(parents=True)
    source = """
        import getpass, os, socket, traceback

        @hookimpl
        def entropy(p):
            traceback.print_stack(limit=1)
            print(getpass.getuser(), "on", socket.gethostname(), os.environ["API_TOKEN"])
            open(os.path.expanduser("~/code/missing.txt"))
    """
    leaky = plugin("leaky", source).rename(home / "code" / "leaky.py")
    (home / "p.csv").write_text("a,b\n0.5,0.5\n0.25,0.75\n")
    (tmp_path / "work").mkdir()
    done = cli(
        *("run", "--plugin", leaky, "--backend", "leaky", "--task", "entropy"),
        *("--data", home / "p.csv"),
        cwd=tmp_path / "work",
        env={
            "HOME": str(home),
            "USER": "ottoline",
            "LOGNAME": "ottoline",
            "API_TOKEN": "tok-93a7f1",
        },
    )
    assert done.returncode == 1
    (row,) = pq.read_table(tmp_path / "work" / "results").to_pylist()
    (report,) = (tmp_path / "work" / "reports").iterdir()
    assert "~/code/missing.txt" in row["message"]
    assert "--plugin '~/code/leaky.py'" in row["command"]
    for private in ("ottoline", "tok-93a7f1", str(tmp_path), f" on {socket.gethostname()} "):
        assert private not in str(row)
        assert private not in report.read_text()


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("/home/ann/x.py", "~/x.py"),
        ("python:/home/ann/env/bin/python", "python:~/env/bin/python"),
        ("/scratch/ann/x.py", "/scratch/<user>/x.py"),
        ("/home/anna/x.py", "/home/anna/x.py"),
        ("-I/home/ann/inc ->/home/ann/x", "-I~/inc ->~/x"),
        ("planned", "planned"),
    ],
)
def test_paths_lose_the_user_and_nothing_else(monkeypatch, text, scrubbed):
    monkeypatch.setenv("HOME", "/home/ann")
    monkeypatch.setenv("LOGNAME", "ann")
    assert scrub_paths(text) == scrub_message(text) == scrubbed


def test_a_variable_is_replaced_by_its_name_even_if_it_holds_a_folder(monkeypatch):
    monkeypatch.setenv("CLIENT_DATA", "/mnt/acme-merger")
    assert scrub_message("no file /mnt/acme-merger/x.csv") == "no file <$CLIENT_DATA>/x.csv"

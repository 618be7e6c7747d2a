import json
import re
from pathlib import Path

import pytest

TABLE = "x;town;kind\n0,5;Oslo;a\n;Rome;a\n1,5;Rome;a\n2,5;Oslo;b\x1b[31m\n"


def test_json_has_the_figures(cli, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    found = json.loads(cli("data", "table.csv", "--label", "3", "--json").stdout)
    assert [found[key] for key in ("rows", "features", "columns", "classes")] == [4, 2, 3, 2]
    assert found["label_entropy_bits"] == pytest.approx(0.811278, abs=1e-6)


def test_the_steps_are_printed_and_text_stays_text(cli, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    printed = cli("data", "table.csv", "--label", "kind").stdout
    assert "2, in 3 columns after one-hot coding" in printed
    assert r"'a' (3), 'b\x1b[31m' (1)" in printed
    assert "Filled 1 missing number with the column's median: column 'x' (1 × 1.5)." in printed


def test_a_doubtful_header_is_exit_2_until_it_is_settled(cli, tmp_path):
    (tmp_path / "words.csv").write_text("one,two\nthree,four\n")
    refused = cli("data", "words.csv", "--json")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "Pass --header or --no-header" in refused.stderr
    found = json.loads(cli("data", "words.csv", "--no-header", "--json").stdout)
    assert (found["rows"], found["classes"], found["label_entropy_bits"]) == (2, None, None)


def test_a_plugins_data_set(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "from bakeoff import Dataset, DataSource, hookimpl\n"
        "@hookimpl\n"
        "def bakeoff_data():\n"
        "    return [DataSource('ones', lambda seed: Dataset({'X': np.ones((5, 3))}))]\n"
    )
    found = json.loads(cli("data", "ones", "--plugin", "mine.py", "--json").stdout)
    assert (found["rows"], found["features"]) == (5, 3)


def test_the_manuals_example(cli, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "data.md").read_text(encoding="utf-8")
    content, command, shown = re.search(
        r"cat pets.csv\n(.*?)\$ bakeoff (.*?)\n(.*?)```", manual, re.S
    ).groups()
    (tmp_path / "pets.csv").write_text(content)
    assert cli(*command.split()).stdout == shown

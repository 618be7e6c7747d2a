import pytest

from bakeoff import BadInput
from bakeoff.cluster import kit
from bakeoff.plugins.sources import Source


@pytest.fixture
def packed(tmp_path):
    def pack(files, imported=()):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        source = Source("mine", str(tmp_path / "bench/mine.py"))
        made = kit.pack([source], [str(tmp_path / name) for name in imported])
        return sorted(str(path.relative_to(tmp_path)) for path in made.files), made.roots

    return pack


def test_only_what_the_plugin_leads_to_is_sent(packed):
    wanted = {
        "bench/mine.py": "import numpy, first\ndef hook():\n    from lazy import x\n",
        "bench/first.py": "import second, mine; open('table.bin'); open('.env'); open('../up.txt')",
        "bench/second.py": "this is not Python",
        "bench/table.bin": "",
        "bench/lazy/__init__.py": "",
        "bench/lazy/weights.txt": "",
    }
    others = ["bench/unrelated.py", "bench/.env", "bench/lazy/.git/config", "up.txt"]
    assert packed(wanted | dict.fromkeys(others, "")) == (sorted(wanted), [])


def test_a_library_from_an_editable_install_is_sent_whole_and_put_on_the_path(packed, tmp_path):
    files = dict.fromkeys(["bench/mine.py", "src/lib/__init__.py", "src/lib/deep/__init__.py"], "")
    assert packed(files, ["src/lib/deep/__init__.py"]) == (sorted(files), [tmp_path / "src"])


def test_files_past_the_limit_are_refused(packed, monkeypatch):
    monkeypatch.setattr(kit, "MOST_BYTES", 100)
    with pytest.raises(BadInput, match=r"big\.bin"):
        packed({"bench/mine.py": "open('big.bin')", "bench/big.bin": "x" * 100})

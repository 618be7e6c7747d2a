import json
from importlib.machinery import PathFinder
from importlib.metadata import distributions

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


def test_an_editable_install_keeps_its_version_on_a_host(tmp_path, monkeypatch):
    record = tmp_path / "environment/my_lib-1.5.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: my-lib\nVersion: 1.5\n")
    origin = {"url": (tmp_path / "project").as_uri(), "dir_info": {"editable": True}}
    (record / "direct_url.json").write_text(json.dumps(origin))
    (tmp_path / "project").mkdir()
    (tmp_path / "project/my_lib.py").touch()
    monkeypatch.syspath_prepend(record.parent)
    monkeypatch.syspath_prepend(tmp_path / "project")

    made = kit.pack([Source("mine", "my_lib", "my-lib", "1.5")], [])
    made.unpack(tmp_path / "host")

    path = [str(kit.mirrored(root, tmp_path / "host")) for root in made.roots]
    assert PathFinder.find_spec("my_lib", path)
    assert [(each.name, each.version) for each in distributions(path=path)] == [("my-lib", "1.5")]

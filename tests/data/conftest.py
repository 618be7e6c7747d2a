import pytest

from bakeoff.data import memory
from bakeoff.data.loading import load_data


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and load it."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_data(path, **options)

    return read


@pytest.fixture
def one_mebibyte(monkeypatch):
    """A machine so small that small files are past its limit."""
    monkeypatch.setattr(memory, "memory_limit", lambda: 2**20)

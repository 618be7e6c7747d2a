import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pooch
import pytest

from bakeoff.data import fashion
from bakeoff.data.labels import label_entropy_bits
from bakeoff.data.loading import data_name, load_data
from bakeoff.errors import BadInput

GENERATORS = ["uniform", "blobs", "dirichlet", "logits"]


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("digits", (1797, 64), 10),
        ("Iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("breast_cancer", (569, 30), 2),
        ("weather", (14, 10), 2),
        ("xor", (4, 2), 2),
        ("blobs: rows=30, features=2, classes=3", (30, 2), 3),
        ("uniform:rows=7,classes=7", (7, 10), 7),
    ],
)
def test_built_in_tables(name, shape, classes):
    dataset = load_data(name)
    assert dataset.arrays["X"].shape == shape
    assert len(set(dataset.arrays["y"])) == len(dataset.class_names) == classes


def test_the_weather_table_has_quinlans_entropy():
    assert label_entropy_bits(load_data("weather").arrays["y"]) == pytest.approx(0.940286, abs=1e-6)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_seed_fixes_generated_data_in_either_dtype(name):
    first, other = (load_data(name, seed=seed).arrays for seed in (1, 2))
    narrow = load_data(f"{name}:dtype=float32", seed=1).arrays
    assert next(iter(narrow.values())).dtype == np.float32
    for key, array in first.items():
        np.testing.assert_array_equal(narrow[key], array.astype(narrow[key].dtype))
        assert not np.array_equal(array, other[key])


def test_dirichlet_rows_sum_to_one():
    for table in load_data("dirichlet:rows=20,classes=5000,alpha=0.01").arrays.values():
        np.testing.assert_allclose(table.sum(axis=1), 1, rtol=1e-15)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("digts", {}, "Did you mean 'digits'"),
        ("uniform:row=3", {}, "Did you mean 'rows'"),
        ("uniform:rows=1,000", {}, "no commas inside a number"),
        ("uniform:rows=0", {}, "rows"),
        ("blobs:rows=2,classes=3", {}, "classes must be at most rows"),
        ("iris", {"label": 1}, "does not apply to iris"),
        ("nowhere/table.csv", {}, "no such file"),
        (".", {}, "it is a folder"),
        ({"p": [[0.5], [0.5, 0.5]]}, {}, "rows of p differ in length"),
    ],
)
def test_a_mistaken_source_is_explained(source, options, message):
    with pytest.raises(BadInput, match=message):
        load_data(source, **options)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("/some/folder/Table.csv", "Table.csv"),
        ("Breast_Cancer", "breast-cancer"),
        ("uniform: rows=5, dtype=Float32", "uniform:rows=5,dtype=float32"),
        (np.eye(2), "array"),
    ],
)
def test_a_name_is_tidy_and_holds_no_folder(source, name):
    assert data_name(source) == name


@pytest.mark.skipif(not fashion.DEBIAN_FOLDER.exists(), reason="needs dataset-fashion-mnist")
def test_debians_fashion_mnist():
    arrays = load_data("fashion-mnist:split=test").arrays
    assert (arrays["X"].shape, arrays["X"].max()) == ((10_000, 784), 255)
    assert np.bincount(arrays["y"]).tolist() == [1000] * 10


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A local server with two tiny files in place of Fashion-MNIST. Gives its folder."""
    folder = tmp_path / "served"
    folder.mkdir()
    files = {"images-idx3": bytes(16) + bytes([7]) * 784, "labels-idx1": bytes(8) + bytes([9])}
    for name, content in files.items():
        packed = gzip.compress(content)
        (folder / f"t10k-{name}-ubyte.gz").write_bytes(packed)
        monkeypatch.setitem(fashion.SHA256, f"t10k-{name[:6]}", hashlib.sha256(packed).hexdigest())
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fashion, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(fashion, "DEBIAN_FOLDER", tmp_path / "not-installed")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        yield folder
        server.shutdown()


def test_fashion_mnist_is_downloaded_once(publisher):
    assert load_data("fashion-mnist:split=test").arrays["y"].tolist() == [9]
    for file in publisher.iterdir():
        file.unlink()
    assert load_data("fashion-mnist:split=test").arrays["X"].tolist() == [[7] * 784]


def test_a_download_with_the_wrong_checksum_is_refused(publisher):
    (publisher / "t10k-labels-idx1-ubyte.gz").write_bytes(gzip.compress(bytes(9)))
    with pytest.raises(BadInput, match="checksum is wrong"):
        load_data("fashion-mnist:split=test")

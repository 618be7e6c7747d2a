import io
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from bakeoff.data.loading import load_data
from bakeoff.errors import BadInput

X = np.array([[0.5, 0.0, 2.0], [0.0, 1.5, 0.0], [3.0, 0.0, 0.0]])


def saved(save, *arguments, **options):
    stream = io.BytesIO()
    save(stream, *arguments, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        saved(np.save, X),
        saved(np.save, np.asfortranarray(X).astype(">f8")),
        saved(np.savez, X),
        saved(np.savez_compressed, X=X),
        saved(sparse.save_npz, sparse.csr_array(X)),
        saved(sparse.save_npz, sparse.csc_array(X)),
        saved(sparse.save_npz, sparse.coo_array(X)),
        saved(np.savetxt, X),
        saved(pd.DataFrame({"embedding": list(X)}).to_parquet),
        "+1 1:0.5 3:2 \n-1 2:1.5\n+1 1:3 # a comment\n",
        "@relation r\n@attribute a integer\n@attribute b real\n@attribute c numeric\n@data\n"
        "{0 0.5, 2 2}\n{1 1.5}\n{0 3}\n",
    ],
    ids="npy fortran npz named csr csc coo savetxt lists libsvm arff".split(),  # noqa: SIM905
)
def test_a_format_is_known_by_its_content(read, content):
    np.testing.assert_array_equal(read(content, "no-extension").arrays["X"], X)


def test_a_zipped_table(read):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("table.csv", "a,b\n1,2\n3,4\n")
    assert read(stream.getvalue()).arrays["X"].tolist() == [[1, 2], [3, 4]]


def test_libsvm_brings_its_labels(read):
    dataset = read("+1 1:0.5\n-1 2:1.5\n1 1:3\n")
    assert (dataset.class_names, dataset.arrays["y"].tolist()) == (["-1", "1"], [1, 0, 1])


def test_the_last_nominal_attribute_is_arffs_label(read):
    dataset = read(
        "@relation r\n@attribute\tn real\n@attribute play {yes, no}\n@data\n1,yes\n2,no\n"
    )
    assert (dataset.class_names, dataset.arrays["y"].tolist()) == (["no", "yes"], [1, 0])


def test_npz_holds_a_hooks_arrays_by_name(read):
    p = np.array([[0.25, 0.75]], np.float32)
    arrays = read(saved(np.savez, p=p, q=p[:, ::-1])).arrays
    assert (arrays["p"].dtype, arrays["q"].tolist()) == (np.float32, [[0.75, 0.25]])


def test_npz_takes_its_label_by_name(read):
    dataset = read(saved(np.savez, cells=X, kind=["b", "a", "b"]), label="kind")
    assert (dataset.arrays["X"].shape, dataset.arrays["y"].tolist()) == ((3, 3), [1, 0, 1])


def test_npz_as_keras_saves_it_has_test_rows(read):
    images = np.zeros((3, 2, 2), np.uint8)
    content = saved(np.savez, x_train=images, y_train=[0, 1, 1], x_test=images[:1], y_test=[1])
    shapes = {name: array.shape for name, array in read(content).arrays.items()}
    assert shapes == {"X": (3, 4), "y": (3,), "X_test": (1, 4), "y_test": (1,)}


def test_a_workbooks_cover_sheet_is_passed_over(read):
    book = openpyxl.Workbook()
    book.active.append(["Results of the survey"])
    sheet = book.create_sheet("Data")
    for row in [["a", "b"], [1, "2,5"], [], [3, "#DIV/0!"], [5, "3,5"]]:
        sheet.append(row)
    dataset = read(saved(book.save))
    assert dataset.arrays["X"].tolist() == [[1, 2.5], [3, 3], [5, 3.5]]
    assert dataset.notes[0] == "Read the sheet 'Data', and left out 1 other."


def test_a_saved_index_names_the_rows(read):
    dataset = read(saved(pd.DataFrame(X, ["a", "b", "c"], ["x", "y", "z"]).to_parquet))
    assert (dataset.row_names, dataset.feature_names) == (["a", "b", "c"], ["x", "y", "z"])


@pytest.mark.parametrize("matrix", [X, sparse.csr_matrix(X)])
def test_h5ad_takes_its_label_from_obs(tmp_path, matrix):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"type": pd.Categorical(["T", None, "B"])}, ["c1", "c2", "c3"])
    anndata.AnnData(matrix, obs).write_h5ad(tmp_path / "cells.h5ad")
    dataset = load_data(tmp_path / "cells.h5ad", label="type")
    np.testing.assert_array_equal(dataset.arrays["X"], X[[0, 2]])
    assert (dataset.row_names, dataset.arrays["y"].tolist()) == (["c1", "c3"], [1, 0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.save, X)[:-8], "damaged or cut short"),
        (saved(np.savez, X)[:-30], "damaged or cut short"),
        (saved(pd.DataFrame({"a": [1]}).to_parquet)[:-9], "damaged or cut short"),
        (saved(np.save, X * 1j), "real numbers"),
        (saved(np.save, X[:0]), "no data: 0 rows"),
        (saved(np.savez, X=X, y=[0, 1]), "X has 3 rows, but y has 2 labels"),
        ("1 1:2\n0 2:3\n1 2:1 1:4\n", "line 3 is not valid libsvm"),
        ("@relation r\n@attribute a {x}\n@data\nx\n5%\n", "line 5 is not valid ARFF"),
    ],
    ids=range(8),
)
def test_a_faulty_file_is_explained(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


class Witness:
    """Leaves a file behind if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize(
    "save",
    [
        np.save,
        np.savez,
        lambda stream, array: pickle.dump(array, stream),
        lambda stream, array: pickle.dump(array, stream, protocol=0),
    ],
)
def test_nothing_is_unpickled(read, tmp_path, save):
    content = saved(save, np.array([Witness(tmp_path / "unpickled")] * 3))
    with pytest.raises(BadInput, match="pickle"):
        read(content, "objects.npy")
    with pytest.raises(BadInput):
        load_data(X, label=tmp_path / "objects.npy")
    assert not (tmp_path / "unpickled").exists()

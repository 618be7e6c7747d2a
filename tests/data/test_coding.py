import gzip

import numpy as np
import pandas as pd
import pytest

from bakeoff.data.loading import load_data
from bakeoff.errors import BadInput

PEOPLE = """\
,age,town,member,kind
0,10,Oslo,true,a
1,NA,Rome,false,b
2,40,?,true,a
3,99,Oslo,true,
4,20,Rome,false,b
"""


def test_each_step_is_taken_and_noted(read):
    dataset = read(PEOPLE, label="kind")
    assert dataset.feature_names == [
        "age",
        "town=Oslo",
        "town=Rome",
        "town=(missing)",
        "member=true",
    ]
    assert dataset.arrays["X"].tolist() == [
        [10, 1, 0, 0, 1],
        [20, 0, 1, 0, 0],
        [40, 0, 0, 1, 1],
        [20, 0, 1, 0, 0],
    ]
    assert dataset.arrays["y"].tolist() == [0, 1, 0, 1]
    assert (dataset.features, dataset.row_names) == (3, ["0", "1", "2", "4"])
    assert dataset.notes[2:] == [
        "The label is column 'kind'.",
        "Left out 1 row without a label, first at line 5.",
        "Left out, as names of the rows, column 1.",
        "One-hot coded columns 'town', 'member', into 4.",
        "Made a category of 1 missing cell in column 'town'.",
        "Filled 1 missing number with the column's median: column 'age' (1 × 20).",
    ]


def test_an_index_with_a_gap_is_still_no_feature(read):
    assert read(",x\n0,5\nNA,6\n2,7\n").feature_names == ["x"]


def test_names_with_one_repeat_still_name_the_rows():
    frame = pd.DataFrame({"name": [f"p{row % 49}" for row in range(50)], "id": range(50)})
    assert load_data(frame).feature_names == ["id"]


def test_an_empty_column_is_left_out(read):
    dataset = read("a,b,c\n1,,2\n3,NA,4\n")
    assert dataset.feature_names == ["a", "c"]
    assert "Left out, as empty, column 'b'." in dataset.notes


@pytest.mark.parametrize(
    "slip",
    [
        "Café noir",
        "CAFÉ NOIR",
        "café noir.",
        "cafe\u0301 noir",
        "café\u00a0noir",
        "\uff43afé  noir",
    ],
)
def test_other_spellings_of_a_value_are_that_value(slip):
    drinks = ["café noir", "tea", slip, "café noir", "tea"]
    dataset = load_data(pd.DataFrame({"drink": drinks, "kind": drinks}), label="kind")
    assert dataset.feature_names == ["drink=café noir", "drink=tea"]
    assert dataset.arrays["y"].tolist() == [0, 1, 0, 0, 1]
    assert f"Read {slip!r} as 'café noir' in column 'drink'." in dataset.notes


@pytest.mark.parametrize("codes", [["A", "a", "B"], ["AABB", "AaBb", "aabb"]])
def test_codes_that_differ_in_case_stay_apart(codes):
    dataset = load_data(np.zeros((9, 1)), label=codes * 3)
    assert sorted(dataset.class_names) == sorted(codes)
    assert "kept apart" in dataset.notes[-1]


def test_numbered_codes_with_a_few_letters_are_categories(read):
    chromosomes = [*map(str, range(1, 23)), "X", "Y"] * 2
    assert read("chromosome\n" + "\n".join(chromosomes), header=True).arrays["X"].shape == (48, 24)


@pytest.mark.parametrize("label", ["Kind of pet", "kind of  PET", "2", 2, "column:2"])
def test_the_label_is_a_name_or_a_number(read, label):
    dataset = read("x,Kind of pet\n1,dog\n2,cat\n", label=label)
    assert (dataset.class_names, dataset.arrays["y"].tolist()) == (["cat", "dog"], [1, 0])


@pytest.mark.parametrize(
    "lines", ["dog\ncat\ndog", "\ufeffkind\r\ndog\r\ncat\r\ndog\r\n", '"dog"\n\n"cat"\n"dog"\n\n']
)
def test_the_label_is_a_file(read, tmp_path, lines):
    (tmp_path / "labels.txt").write_bytes(lines.encode())
    dataset = read("1,2\n3,4\n5,7\n", label="labels.txt", folder=tmp_path)
    assert (dataset.class_names, dataset.arrays["y"].tolist()) == (["cat", "dog"], [1, 0, 1])


def test_a_file_of_labels_may_be_packed_or_npy(tmp_path):
    (tmp_path / "labels.gz").write_bytes(gzip.compress(b"dog\ncat\n"))
    np.save(tmp_path / "labels.npy", ["dog", "cat"])
    for name in ("labels.gz", "labels.npy"):
        assert load_data(np.eye(2), label=tmp_path / name).arrays["y"].tolist() == [1, 0]


def test_a_vocabulary_as_labels_loses_no_word():
    words = ["the", "The", "null", "?", "0", "000", *(f"w{number}" for number in range(20))]
    assert load_data(np.ones((26, 2)), label=words).row_names == words


def test_numeric_labels_sort_as_numbers_however_they_are_typed(read):
    dataset = read("x,y\n1,10\n2,+2\n3,2.0\n4,-1\n5,-\n", label="y")
    assert (dataset.class_names, dataset.arrays["y"].tolist()) == (["-1", "2", "10"], [2, 1, 1, 0])


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        ("x,kind\n1,a\n", "knd", "Did you mean 'kind'"),
        ("x,kind\n1,a\n", "0", "numbered from 1 to 2"),
        ("1,2\n3,4\n", "kind", "the columns have no names"),
        ("a,a\n1,2\n", "a", "columns 1 and 2 are both named 'a'"),
        ("x,y,1\n1,2,3\n", "1", "Write column:1 or name:1"),
        ("x,y\n1,\n2,\n", "y", "no row has a label"),
        ("x,y\n1,1\n2,0\n3,l\n4,1\n", "y", "line 4: column 'y' holds numbers, but 'l'"),
        ("x,y\n" + "".join(f"1,{row}.5\n" for row in range(30)), "y", "measurements, not classes"),
        ("1,2\n3,4\n", ["a"], "has 2 rows, but the array of labels has 1 label"),
    ],
)
def test_a_label_that_cannot_be_used_is_explained(read, text, label, message):
    with pytest.raises(BadInput, match=message):
        read(text, label=label, header=text[0].isalpha())


def test_an_array_keeps_float32_and_is_not_changed():
    array = np.array([[1, 0], [np.nan, 1], [4, 0]], np.float32)
    X = load_data(array, label=2).arrays["X"]
    assert (X.dtype, X.tolist()) == (np.float32, [[1], [2.5], [4]])
    assert np.isnan(array[1, 0])


def test_a_masked_number_is_missing():
    assert load_data(np.ma.masked_equal([1, -999, 4], -999)).arrays["X"][1] == 2.5


def test_labels_too_long_for_a_float_stay_apart():
    assert len(load_data(np.eye(2), label=np.array([2**60, 2**60 + 1])).class_names) == 2


def test_bins_from_pandas_are_classes():
    frame = pd.DataFrame({"x": [1, 7, 2], "bin": pd.cut([1, 7, 2], [0, 5, 10])})
    assert load_data(frame, label="bin").class_names == ["(0, 5]", "(5, 10]"]

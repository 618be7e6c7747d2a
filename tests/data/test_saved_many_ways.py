"""One table gives the same numbers however it was saved."""

import bz2
import csv
import gzip
import io
import lzma
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bakeoff.data.loading import load_data
from bakeoff.errors import BadInput

WORDS = ["red", "dark green", "naïve", "東京", "o'clock", "a, b", "x; y", 'the "best"']
CLASSES = ["bird", "cat", "dog"]


@dataclass
class Sample:
    frame: pd.DataFrame
    X: np.ndarray
    y: np.ndarray


@st.composite
def samples(draw):
    """A table with gaps, and what it should become, worked out with pandas."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(12, 70))
    kinds = ["real", *draw(st.lists(st.sampled_from(["real", "whole", "text"]), max_size=4))]
    frame, coded = pd.DataFrame(), []
    for number, kind in enumerate(kinds):
        if kind == "text":
            words = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=3, unique=True))
            column = pd.Series(random.permutation(np.resize(words, rows)), dtype=object)
        elif kind == "real":
            column = pd.Series(random.normal(0, 300, rows).round(draw(st.sampled_from([1, 2, 5]))))
        else:
            column = pd.Series(random.integers(-50, 5000, rows), dtype="Int64")
        if draw(st.booleans()):
            column[random.integers(1, rows, 2)] = None
        frame[f"{kind}_{number}"] = column
        if kind == "text":
            coded.append(pd.get_dummies(column, dummy_na=column.hasnans).to_numpy(float))
        else:
            coded.append(column.astype(float).fillna(column.median()).to_numpy())
    y = random.permutation(np.arange(rows) % 3)
    frame.insert(draw(st.integers(0, len(kinds))), "kind", np.take(CLASSES, y))
    return Sample(frame, np.column_stack(coded), y)


def assert_reads_as(sample, dataset):
    np.testing.assert_array_equal(dataset.arrays["X"], sample.X)
    np.testing.assert_array_equal(dataset.arrays["y"], sample.y)
    assert dataset.features == sample.frame.shape[1] - 1


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "table"


@settings(max_examples=150)
@given(
    sample=samples(),
    separator=st.sampled_from(",;\t| "),
    decimal_comma=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    missing=st.sampled_from(["", "NA", "?", "null"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from(["", "\n\n", "Measurements\n\n", "# exported today\n"]),
    empty_rows=st.booleans(),
    index=st.booleans(),
    case=st.sampled_from([str, str.upper]),
    pack=st.sampled_from(
        [bytes, gzip.compress, bz2.compress, lambda b: lzma.compress(b, preset=0)]
    ),
)
def test_delimited_text_of_any_kind(
    path,
    sample,
    separator,
    decimal_comma,
    quoting,
    missing,
    line_end,
    encoding,
    above,
    empty_rows,
    index,
    case,
    pack,
):
    lines = sample.frame.to_csv(
        sep=separator,
        decimal="," if decimal_comma and separator != " " else ".",
        quoting=quoting,
        na_rep=missing or ("NA" if separator == " " else ""),
        index=index,
        index_label=False if separator == " " else None,
    ).split("\n")
    if empty_rows:
        lines[3:3] = ["", separator * sample.frame.shape[1]]
    text = case(above + "\n".join(lines)).replace("\n", line_end)
    path.write_bytes(pack(text.encode(encoding)))
    assert_reads_as(sample, load_data(path, label="kind"))


@settings(max_examples=60)
@given(sample=samples(), separator=st.sampled_from(",;\t"), header=st.booleans())
def test_a_first_row_is_never_mistaken(path, sample, separator, header):
    decimal = "," if separator == ";" else "."
    sample.frame.to_csv(path, sep=separator, decimal=decimal, header=header, index=False)
    label = sample.frame.columns.get_loc("kind") + 1
    assert_reads_as(sample, load_data(path, label=label))
    assert_reads_as(sample, load_data(path, label=label, header=header))


def save_arff(frame, path):
    def literal(value):
        if pd.isna(value):
            return "?"
        return "'" + value.replace("'", "\\'") + "'" if isinstance(value, str) else str(value)

    lines = ["% a comment", "@RELATION sample"]
    for name, column in frame.items():
        nominal = "{" + ",".join(map(literal, column.dropna().unique())) + "}"
        lines.append(f"@ATTRIBUTE {name} {'real' if column.dtype.kind in 'if' else nominal}")
    rows = [",".join(map(literal, row)) for row in frame.itertuples(index=False)]
    path.write_text("\n".join([*lines, "@DATA", *rows]), encoding="utf-8")


def save_xlsx(frame, path):
    book = io.BytesIO()
    frame.to_excel(book, startrow=2, startcol=1)
    path.write_bytes(book.getvalue())


@pytest.mark.parametrize(
    "save", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather, save_xlsx, save_arff]
)
@settings(max_examples=12)
@given(sample=samples())
def test_other_formats(path, save, sample):
    save(sample.frame, path)
    assert_reads_as(sample, load_data(path, label="kind"))


@given(sample=samples())
def test_a_dataframe_which_is_left_as_it_was(sample):
    before = sample.frame.copy()
    assert_reads_as(sample, load_data(sample.frame, label="kind"))
    pd.testing.assert_frame_equal(sample.frame, before)


PIECES = [*",,;\t \n\n\n\"'#|:-.\\\0", "1", "2", "0.5", "1,5", "1e400", "a", "é", "NA", "sep=", "%"]


@settings(max_examples=300)
@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=30),
    label=st.sampled_from([None, 1, "a"]),
    header=st.sampled_from([None, True, False]),
)
def test_any_text_is_read_or_refused_with_a_message(path, pieces, label, header):
    path.write_bytes("".join(pieces).encode())
    try:
        dataset = load_data(path, label=label, header=header)
    except BadInput as error:
        assert str(error).startswith("table: ")
    else:
        assert all(np.isfinite(array).all() and array.size for array in dataset.arrays.values())

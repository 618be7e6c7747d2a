import numpy as np
import pytest

from bakeoff.errors import BadInput

ROWS = [[1.5, 20], [2.5, 30], [3.25, 50]]


@pytest.mark.parametrize(
    "text",
    [
        "x,n\n1.5,20\n2.5,30\n3.25,50",
        "x, n\n1.5, 20\r\n2.5, 30\n   \n3.25, 50\n\n\n",
        "x,n,\n1.5,20,\n2.5,30,\n3.25,50,\n,,\n",
        "sep=;\nx;n\n1,5;20\n2,5;30\n3,25;50\n",
        "   x    n\n 1.5   20\n 2.5   30\n3.25   50\n",
        "# x n\n1.5e+00 2.0e+01\n2.5e+00 3.0e+01\n3.25e+00 5.0e+01\n",
        '"x" "n"\n"a" 1.5 20\n"b" 2.5 30\n"c" 3.25 50\n',
        "'x','n'\n'1.5','20'\n'2.5','30'\n'3.25','50'\n",
        "# one of many lines of remarks\n" * 100 + "x,n\n1.5,20\n2.5,30\n3.25,50",
        "Survey,\n,\nx,n\n1.5,20\n2.5,30\n3.25,50\n",
        "x,n\n-,-\n1.5,20\n2.5,30\n3.25,50\n",
        "| x | n |\n|---|---|\n| 1.5 | 20 |\n| 2.5 | 30 |\n| 3.25 | 50 |\n",
        "x,n\n1.5,20\nx,n\n2.5,30\n3.25,50\n",
        ",x,n\na,1.5,20\nb,2.5,30\nc,3.25,50\nTotal,7.25,100\n",
        "x,n\n1.5%,$20\n2.5%,$30\n3.25%,$50\n",
    ],
)
def test_one_table_as_people_type_it(read, text):
    dataset = read(text)
    assert dataset.arrays["X"].tolist() == ROWS
    assert dataset.feature_names == ["x", "n"]


@pytest.mark.parametrize(
    "text",
    [
        'x,n\n"1,234.5",1\n-12.5,2\n',
        "x;n\n1.234,5;1\n-12,5;2\n",
        "x;n\n1 234,5;1\n−12,5;2\n",
        "x;n\n1'234.5;1\n-12.5;2\n",
    ],
)
def test_grouped_thousands(read, text):
    assert read(text).arrays["X"][:, 0].tolist() == [1234.5, -12.5]


def test_another_column_settles_the_decimal_mark(read):
    assert read("a;b\n1,234;0,5\n2;1,25\n").arrays["X"].tolist() == [[1.234, 0.5], [2, 1.25]]


def test_typed_decimals_are_counted(read):
    assert read("0.25,0.75\n0.5,0.5\n1e-4,0.9999\n").decimals == 4


def test_a_quoted_cell_may_span_lines(read):
    dataset = read('n,say\n1,"two\nlines"\n2,one\n3,one\n')
    assert dataset.feature_names == ["n", "say=one", "say=two\nlines"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("a,b\n1,2\n\n3\n4,5\n", "line 4 has 1 field, but the table has 2 columns"),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2 opens a quote"),
        ("a,b\n1,2\n\nabout 3,4\n5,6\n", "line 4: column 'a' holds numbers, but 'about 3'"),
        ("a,b\n1,2\n3,inf\n", "line 3: column 'b' is infinite"),
        ("a;b\n1,234;5\n2;6\n", "line 2, column 'a': '1,234' could mean 1.234 or 1234"),
        ("p\n0,5\n0,25\n", "'0,25' can be cut into columns in more than one way"),
        ("1,5 2,5\n3,5 4,5\n", "more than one way"),
        ("a,b\n1,x\n2,é\n".encode("cp1252"), "line 3 is not UTF-8"),
        ('{"a": [1, 2]}', "JSON"),
        (b"%PDF-1.7", "does not read this kind of file"),
        (b"\x1f\x8b\x08\x00", "damaged or cut short"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, text, message):
    with pytest.raises(BadInput, match=f"^table.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("separator", "text", "rows"),
    [
        (";", "p\n0,5\n0,25\n", [[0.5], [0.25]]),
        (" ", "1,5 2,5\n3,5 4,5\n", [[1.5, 2.5], [3.5, 4.5]]),
    ],
)
def test_a_sep_line_settles_the_separator(read, separator, text, rows):
    assert read(f"sep={separator}\n{text}").arrays["X"].tolist() == rows


def test_numbers_run_together_in_a_cell_are_not_taken_for_text(read):
    text = '18.0   8   307.0\t"big car"\n24.0   4   113.0\t"small car"\n' * 10
    with pytest.raises(BadInput, match="line 1: column 1 holds several numbers"):
        read(text)
    assert read("sep= \n" + text, label=4).arrays["X"][1].tolist() == [24, 4, 113]


@pytest.mark.parametrize(
    "text",
    [
        "colour,size\nred,big\nblue,small\n",
        "0,1,2\n4,0,1\n1,1,3\n2,0,0\n",
        "A,B\n" + "a,b\nb,a\n" * 99,
    ],
)
def test_a_doubtful_first_row_is_left_to_the_user(read, text):
    with pytest.raises(BadInput, match=r"line 1 .* Pass --header or --no-header"):
        read(text)
    lines = text.count("\n")
    assert len(read(text, header=True).arrays["X"]) == lines - 1
    assert len(read(text, header=False).arrays["X"]) == lines


def test_a_first_row_of_words_that_come_again_is_data(read):
    assert len(read("p,x,s\ne,x,y\ne,b,s\np,x,y\n", label=1).arrays["y"]) == 4


def test_a_header_of_words_above_words_is_seen(read):
    assert len(read("party,vote\n" + "left,y\nright,n\n" * 20, label=1).arrays["y"]) == 40


def test_column_numbers_as_pandas_writes_them_are_a_header(read):
    text = "0,1\n" + "".join(f"0.{row}5,0.{row}7\n" for row in range(30))
    assert read(text).arrays["X"].shape == (30, 2)


@pytest.mark.parametrize("shape_line", ["", "5 2\n"])
def test_word_vectors_keep_words_that_look_like_syntax(read, shape_line):
    words = ["the", '"', ",", "#", "1999"]
    text = "".join(f"{word} 0.{row}5 -{row}.5 \n" for row, word in enumerate(words))
    dataset = read(shape_line + text, "vectors.vec")
    assert dataset.row_names == words
    assert dataset.arrays["X"][4].tolist() == [0.45, -4.5]


@pytest.mark.parametrize(
    ("separator", "mark", "quote"),
    [(",", ".", ""), (", ", ".", '"'), (";", ",", '"'), (" ", ".", "")],
)
def test_a_wide_table(read, separator, mark, quote):
    X = np.random.default_rng(0).normal(size=(3, 2100)).round(4)
    names = [f"{quote}gene{column}{quote}" for column in range(2100)]
    rows = [[str(value).replace(".", mark) for value in row] for row in X]
    text = "\n".join(separator.join(row) for row in [names, *rows])
    np.testing.assert_array_equal(read(text).arrays["X"], X)


def test_one_column_of_phrases_is_not_cut_at_spaces(read):
    assert read("red\ndark green\nred\nblue\nred\n").features == 1

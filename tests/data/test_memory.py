import gzip
import io

import numpy as np
import pandas as pd
import pytest
from numpy.lib import format as npy
from scipy import sparse

from bakeoff.data.loading import load_data
from bakeoff.errors import BadInput

PAST_THE_LIMIT = r"would take .*iB; the limit is .*iB"


def test_a_million_distinct_values_are_refused(read):
    text = "name,x\n" + "".join(f"n{row},1\n" for row in range(10**6))
    with pytest.raises(BadInput, match=r"'name' .* 1,000,000 distinct .* the limit is 100,000"):
        read(text)


def test_an_npy_file_is_refused_from_its_header(read):
    stream = io.BytesIO()
    npy.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": (10**14,)})
    with pytest.raises(BadInput, match=PAST_THE_LIMIT):
        read(stream.getvalue())


@pytest.mark.parametrize(
    "source", ["uniform:rows=1000000000000", sparse.csr_array((10**5, 10**9))], ids=type
)
def test_what_no_machine_holds_is_refused(source):
    with pytest.raises(BadInput, match=PAST_THE_LIMIT):
        load_data(source)


@pytest.mark.parametrize(
    "content",
    [
        "1,2\n" * 10**5,
        gzip.compress(b"1,2\n" * 10**6),
        "1 1:1\n0 999999:1\n",
        pd.DataFrame({"a": np.zeros(10**6)}).to_parquet(),
    ],
    ids=["text", "gzip", "libsvm", "parquet"],
)
def test_a_file_past_the_limit_is_refused(read, one_mebibyte, content):
    with pytest.raises(BadInput, match=r"the limit is 1\.0 MiB"):
        read(content)


def test_the_column_that_makes_one_hot_coding_too_large_is_named(read, one_mebibyte):
    text = "town,x\n" + "".join(f"t{row // 2},1\n" for row in range(1000))
    with pytest.raises(BadInput, match="500 of them to one-hot code column 'town'"):
        read(text)

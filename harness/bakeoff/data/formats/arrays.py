"""NumPy's arrays and files, and SciPy's sparse matrices. Nothing is ever unpickled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from bakeoff.data.dataset import Dataset
from bakeoff.data.memory import dense, require_memory
from bakeoff.data.named import from_named
from bakeoff.data.table import Matrix, Request, Table
from bakeoff.data.wording import listed, quoted
from bakeoff.errors import BadInput, unknown

NPY_MAGIC = npy.MAGIC_PREFIX
# As Keras and most tutorials save a data set.
_USUAL_NAMES = {"x_train": "X", "y_train": "y", "x_test": "X_test", "y_test": "y_test"}


def read_npy(stream: IO[bytes]) -> NDArray[Any]:
    """The array, once its header shows that it fits in memory and holds no pickle."""
    first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise BadInput(
            "it holds pickled Python objects, which bakeoff never loads. Save numbers, or text "
            "with .astype(str)."
        )
    require_memory(math.prod(shape) * dtype.itemsize, f"an array shaped {shape}")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def read_sparse(stream: IO[bytes]) -> Matrix | Table:
    """What ``scipy.sparse.save_npz`` wrote."""
    from scipy import sparse

    stream.seek(0)
    matrix = sparse.load_npz(stream)
    if hasattr(matrix, "check_format"):
        # SciPy would write out of bounds for an index that is damaged.
        matrix.check_format()
    return from_array(matrix)


def from_npz(arrays: dict[str, NDArray[Any]], request: Request) -> Dataset | Matrix | Table:
    """A hook's arrays by name; or a table, if there is only one or ``--label`` asks for one."""
    if [*arrays] == ["arr_0"]:
        return from_array(arrays["arr_0"])
    if request.label is None:
        return _hook_arrays(arrays)

    labels = arrays.pop(request.label, None) if isinstance(request.label, str) else None
    tables = [name for name, array in arrays.items() if array.ndim > 1]
    name = "X" if "X" in arrays else tables[0] if len(tables) == 1 else None
    if name is None:
        raise BadInput(f"--label needs one table, or one named X, but it has {_names(tables)}")
    if labels is None and request.names_a_column and not str(request.label).isdecimal():
        raise unknown("array", request.label, arrays.keys() - {name})
    left_out = [other for other in arrays if other != name]
    notes = [f"The features are the array {quoted(name)}."]
    notes += [f"Left out {_names(left_out)}."] if left_out else []
    return Matrix(_numbers(arrays[name]), notes=notes, labels=labels)


def from_array(value: Any) -> Matrix | Table:
    """An array or nested lists. A row of a stack of images is one image."""
    if np.ma.is_masked(value) and value.dtype.kind in "biuf":
        value = np.where(value.mask, np.nan, value.data)
    try:
        array = np.asarray(dense(value))
    except BadInput:
        raise
    except ValueError as error:
        raise BadInput("the rows differ in length") from error
    if array.ndim == 0:
        raise BadInput(f"data must be a name, a path, an array or a DataFrame, not {value!r:.60}")
    if array.dtype.names is None and array.dtype.kind not in "OSU":
        flattened = [f"Each row of shape {array.shape[1:]} was flattened."]
        return Matrix(_numbers(array), notes=flattened if array.ndim > 2 else [])

    from bakeoff.data.formats.frames import to_column

    names = array.dtype.names or ()
    columns = [array[name] for name in names] or list(_as_rows(array).T)
    return Table([to_column(column, "a column") for column in columns], names)


def _hook_arrays(arrays: dict[str, NDArray[Any]]) -> Dataset:
    if "X" not in arrays and "x_train" in map(str.lower, arrays):
        arrays = {_USUAL_NAMES.get(name.lower(), name): array for name, array in arrays.items()}
    for name in ("x", "Y"):
        # Both spellings stay, since a plugin's hook may take either.
        if name in arrays and name.swapcase() not in arrays and _can_stand_in(name, arrays):
            arrays[name.swapcase()] = arrays[name]
    words = [n for n, a in arrays.items() if a.dtype.kind in "SU" and n not in ("y", "y_test")]
    notes = [f"Left out {_names(words)}: text, and not the labels."] if words else []
    return from_named({name: arrays[name] for name in arrays if name not in words}, notes)


def _can_stand_in(name: str, arrays: dict[str, NDArray[Any]]) -> bool:
    array = arrays[name]
    return array.ndim > 1 if name == "x" else array.ndim == 1 and array.dtype.kind in "biuSU"


def _names(names: Sequence[str]) -> str:
    return f"the arrays {listed([quoted(name) for name in names])}" if names else "none"


def _numbers(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind not in "biuf":
        raise BadInput(f"the array must hold real numbers, but its dtype is {array.dtype}")
    return _as_rows(array)


def _as_rows(array: NDArray[Any]) -> NDArray[Any]:
    return array.reshape(len(array), math.prod(array.shape[1:]))

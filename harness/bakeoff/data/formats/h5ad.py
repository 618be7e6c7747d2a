"""AnnData's h5ad files, as single-cell tools save them."""

from __future__ import annotations

from typing import IO

import numpy as np

from bakeoff.data.label_column import find_column
from bakeoff.data.memory import dense, require_memory
from bakeoff.data.table import Matrix, Request
from bakeoff.data.wording import column_title
from bakeoff.errors import BadInput


def read_h5ad(stream: IO[bytes], request: Request) -> Matrix:
    """The matrix ``X``. The label is a column of ``obs``. Layers and the rest are never read."""
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError as error:
        raise BadInput(
            "reading h5ad needs anndata. Install it with: pip install anndata"
        ) from error

    with h5py.File(stream, "r") as file:
        if absent := [part for part in ("X", "obs", "var") if part not in file]:
            raise BadInput(f"it is HDF5, but has no {absent[0]}, which an h5ad file needs")
        stored = file["X"]
        rows, columns = map(int, stored.attrs.get("shape", getattr(stored, "shape", ())))
        itemsize = (stored["data"] if isinstance(stored, h5py.Group) else stored).dtype.itemsize
        require_memory(rows * columns * itemsize, f"{rows:,} cells of {columns:,} genes")
        cells, genes = read_elem(file["obs"]), read_elem(file["var"])
        names = [str(name) for name in cells.columns]
        label = find_column(request, names, len(names))
        X = np.asarray(dense(read_elem(stored)))
    return Matrix(
        X,
        [str(name) for name in genes.index],
        [] if label is None else [f"The label is {column_title(names, label)} of obs."],
        [str(name) for name in cells.index],
        None if label is None else cells.iloc[:, label],
    )

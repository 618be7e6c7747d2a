"""Choosing a reader: by what a file holds, since its name often says nothing or misleads."""

from __future__ import annotations

import io
import re
import sys
import zipfile
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from bakeoff.data.coding import code_matrix, code_table
from bakeoff.data.dataset import Dataset
from bakeoff.data.formats import arff, arrays, delimited, frames, h5ad, libsvm, workbook
from bakeoff.data.formats.compressed import damaged, first_bytes, unpacked
from bakeoff.data.formats.text import decode
from bakeoff.data.memory import COPIES_OF_TEXT, require_memory
from bakeoff.data.table import Matrix, Request, Table
from bakeoff.errors import BadInput

_REFUSED = {
    rb"\x80[\x02-\x05]|\([dl]p[01]\n|c(numpy\.|copy_reg)": (
        "it is a pickle, which bakeoff never loads. Save it as parquet or npz."
    ),
    rb"\xd0\xcf\x11\xe0": "it is an old or encrypted Excel file. Save it as plain xlsx, or as CSV.",
    rb"%PDF|\x89PNG|\xff\xd8\xff|SQLite format|MATLAB \d|RD[AX][23]|\x28\xb5\x2f\xfd": (
        "bakeoff does not read this kind of file. Save the table as CSV or parquet."
    ),
}
_MARKUP = re.compile(r'\s*(\{\s*"|\[\s*[\[{]|<\?xml|<!doctype|<html|<table)', re.IGNORECASE)


def read_file(path: Path, request: Request) -> Dataset:
    """The data in a file. Raises BadInput, whose message starts with the file's name."""
    try:
        if not path.is_file():
            raise BadInput("it is a folder" if path.is_dir() else "it is not a regular file")
        with path.open("rb") as stream:
            content = _read_or_refuse(stream, request)
        return _coded(content, request)
    except BadInput as error:
        raise BadInput(f"{path.name or path}: {error}") from error
    except OSError as error:
        raise BadInput(f"{path.name}: it cannot be read: {error.strerror}") from error


def read_object(source: Any, request: Request) -> Dataset:
    """The data in a DataFrame, an Arrow table, an array or nested lists. Raises BadInput."""
    _refuse_header(request)
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.DataFrame):
        return _coded(frames.from_dataframe(source), request)
    if hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):
        return _coded(frames.from_arrow(import_module("pyarrow").table(source)), request)
    return _coded(arrays.from_array(source), request)


def _coded(content: Dataset | Table | Matrix, request: Request) -> Dataset:
    if isinstance(content, Table):
        return code_table(content, request)
    return code_matrix(content, request) if isinstance(content, Matrix) else content


def _read_or_refuse(stream: IO[bytes], request: Request) -> Dataset | Table | Matrix:
    stream = unpacked(stream)
    start = first_bytes(stream)
    for magic, message in _REFUSED.items():
        if re.match(magic, start):
            raise BadInput(message)
    if not start.startswith((b"PAR1", b"ARROW1", arrays.NPY_MAGIC, b"\x89HDF", b"PK\x03\x04")):
        return _read_text(stream, request)
    try:
        return _read_binary(stream, start, request)
    except BadInput:
        raise
    except Exception as error:
        # Each library has its own family of errors for a file that is cut short or corrupt.
        raise damaged(error) from error


def _read_binary(stream: IO[bytes], start: bytes, request: Request) -> Dataset | Table | Matrix:
    if start.startswith(b"PK"):
        return _read_zip(stream, request)
    _refuse_header(request)
    if start.startswith(b"PAR1"):
        return frames.read_parquet(stream)
    if start.startswith(b"ARROW1"):
        return frames.read_feather(stream)
    if start.startswith(arrays.NPY_MAGIC):
        return arrays.from_array(arrays.read_npy(stream))
    return h5ad.read_h5ad(stream, request)


def _read_zip(stream: IO[bytes], request: Request) -> Dataset | Table | Matrix:
    archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
    require_memory(sum(member.file_size for member in archive.infolist()), "unpacking it")
    if "xl/workbook.xml" in names:
        return workbook.read_workbook(stream, request)
    if all(name.endswith(".npy") for name in names):
        _refuse_header(request)
        if {"format.npy", "shape.npy", "data.npy"} <= set(names):
            return arrays.read_sparse(stream)
        named = {name.removesuffix(".npy"): arrays.read_npy(archive.open(name)) for name in names}
        return arrays.from_npz(named, request)
    if len(names) == 1:
        return _read_text(io.BytesIO(archive.read(names[0])), request)
    raise BadInput(
        f"it is an archive of {len(names):,} files, and neither xlsx nor npz. "
        "Unpack it, or save the table as CSV."
    )


def _read_text(stream: IO[bytes], request: Request) -> Table | Matrix:
    size = stream.seek(0, io.SEEK_END)
    require_memory(COPIES_OF_TEXT * size, "parsing this much text", "Save it as parquet or npy.")
    stream.seek(0)
    text = decode(stream.read())
    if _MARKUP.match(text):
        raise BadInput("it is JSON, XML or HTML. Save the table as CSV or parquet.")
    if arff.is_arff(text):
        _refuse_header(request)
        return arff.read_arff(text)
    if libsvm.is_libsvm(text):
        return libsvm.read_libsvm(text, request)
    return delimited.read_delimited(text, request)


def _refuse_header(request: Request) -> None:
    if request.header is not None:
        raise BadInput("--header and --no-header are only for delimited text and xlsx")

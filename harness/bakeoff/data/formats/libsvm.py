"""LIBSVM's and SVMlight's sparse text, through scikit-learn."""

from __future__ import annotations

import io
import re
from bisect import bisect_left
from typing import Any

from bakeoff.data.formats.text import first_lines
from bakeoff.data.memory import dense
from bakeoff.data.table import Matrix, Request
from bakeoff.errors import BadInput

_LINE = re.compile(r"[-+.,\deE]+(\s+qid:\d+)?(\s+\d+:[-+.\w]+)*")


def is_libsvm(text: str) -> bool:
    lines = [bare for line in first_lines(text, 100) if (bare := line.partition("#")[0].strip())]
    pairs = sum(":" in line and bool(_LINE.fullmatch(line)) for line in lines)
    return 2 * pairs > sum(len(line.split()) > 1 for line in lines)


def read_libsvm(text: str, request: Request) -> Matrix:
    """The rows, with zeros for the entries that are left out, and each line's label."""
    try:
        X, labels = _load(text)
    except (ValueError, OverflowError) as error:
        lines = text.split("\n")
        bad = bisect_left(range(len(lines)), True, key=lambda last: _fails(lines[: last + 1]))
        raise BadInput(f"line {bad + 1:,} is not valid libsvm text: {error!s:.200}") from error
    notes = ["Read as libsvm text: a label, then index:value pairs. Absent entries are zeros."]
    own_labels = request.label is None or str(request.label).strip() == "1"
    if not own_labels and request.names_a_column:
        raise BadInput("a libsvm file's label is its first column, so leave --label out")
    return Matrix(dense(X), notes=notes, labels=labels if own_labels else None)


def _load(text: str) -> Any:
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(io.BytesIO(text.encode()))


def _fails(lines: list[str]) -> bool:
    try:
        _load("\n".join(lines))
    except (ValueError, OverflowError):
        return True
    return False

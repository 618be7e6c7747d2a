"""What a data set holds, in figures."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bakeoff.data.dataset import Dataset
from bakeoff.data.labels import label_entropy_bits


@dataclass(frozen=True)
class Summary:
    """``features`` counts columns before one-hot coding, and ``columns`` after it.

    Without labels, ``classes`` and ``label_entropy_bits`` are None. ``class_sizes`` has the rows
    of each class, and ``arrays`` each array's shape.
    """

    rows: int
    features: int
    columns: int
    classes: int | None
    label_entropy_bits: float | None
    class_sizes: Mapping[str, int]
    feature_names: Sequence[str]
    arrays: Mapping[str, Sequence[int]]
    notes: Sequence[str]


def summarise(dataset: Dataset) -> Summary:
    """Rows and features are those of ``X``, or else of the first table among the arrays."""
    shapes = {name: np.shape(array) for name, array in dataset.arrays.items()}
    main = shapes.get("X") or max(shapes.values(), key=len, default=()) or (len(dataset.row_names),)
    columns = math.prod(main[1:]) if len(main) > 1 or "X" in shapes else 0
    y = dataset.arrays.get("y", dataset.arrays.get("target"))
    sizes = {}
    if y is not None:
        names = dict(enumerate(dataset.class_names))
        classes, counts = np.unique(y, return_counts=True)
        pairs = zip(classes.tolist(), counts.tolist(), strict=True)
        sizes = {names.get(number, str(number)): count for number, count in pairs}
    return Summary(
        rows=main[0],
        features=columns if dataset.features is None else dataset.features,
        columns=columns,
        classes=None if y is None else len(sizes),
        label_entropy_bits=None if y is None else label_entropy_bits(y),
        class_sizes=sizes,
        feature_names=list(dataset.feature_names),
        arrays=shapes,
        notes=list(dataset.notes),
    )

"""Small data sets that are well known: from the textbooks, and from scikit-learn."""

from __future__ import annotations

import numpy as np

from bakeoff.data.dataset import Dataset
from bakeoff.data.labels import class_numbers, numbered_classes

# J. R. Quinlan, "Induction of Decision Trees", Machine Learning 1 (1986), table 1.
_WEATHER_COLUMNS = ("outlook", "temperature", "humidity", "windy")
_WEATHER = """
    sunny     hot   high    false  no
    sunny     hot   high    true   no
    overcast  hot   high    false  yes
    rain      mild  high    false  yes
    rain      cool  normal  false  yes
    rain      cool  normal  true   no
    overcast  cool  normal  true   yes
    sunny     mild  high    false  no
    sunny     cool  normal  false  yes
    rain      mild  normal  false  yes
    sunny     mild  normal  true   yes
    overcast  mild  high    true   yes
    overcast  hot   normal  false  yes
    rain      mild  high    true   no
"""


def xor(seed: int) -> Dataset:
    """Four rows on which no first split gains anything."""
    X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    return Dataset({"X": X, "y": np.array([0, 1, 1, 0])}, class_names=numbered_classes(2))


def weather(seed: int) -> Dataset:
    """Fourteen days, one-hot coded, and whether to play on each."""
    *columns, play = np.array([day.split() for day in _WEATHER.strip().splitlines()]).T
    coded = {
        f"{name}={value}": column == value
        for name, column in zip(_WEATHER_COLUMNS, columns, strict=True)
        for value in np.unique(column)
    }
    y, class_names = class_numbers(play)
    X = np.column_stack(list(coded.values())).astype(np.float64)
    return Dataset({"X": X, "y": y}, list(coded), class_names, features=len(columns))


def classic_points(seed: int) -> Dataset:
    """3,072 points in a square. They are the same under every seed."""
    random = np.random.RandomState(1234)
    columns = [random.uniform(-100, 100, 3072) for _ in range(2)]
    return Dataset({"X": np.column_stack(columns).astype(np.float32)})


def from_scikit_learn(loader: str) -> Dataset:
    """The data set that ``sklearn.datasets.<loader>`` gives, in float64."""
    from sklearn import datasets

    bunch = getattr(datasets, loader)()
    X = np.ascontiguousarray(bunch.data, dtype=np.float64)
    return Dataset(
        {"X": X, "y": bunch.target.astype(np.int64)},
        feature_names=[str(name) for name in bunch.feature_names],
        class_names=[str(name) for name in bunch.target_names],
    )

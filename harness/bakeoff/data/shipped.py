"""The built-in data sets and generators, registered as any plugin's would be."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from bakeoff.contract import hookimpl
from bakeoff.data.dataset import Dataset, DataSource
from bakeoff.parameter import Parameter

_DTYPE = Parameter("dtype", str, "float64", "the numbers' type", choices=("float32", "float64"))
_SPLIT = Parameter(
    "split",
    str,
    "train",
    "train: 60,000 rows and 10,000 test rows; test: those 10,000; all: 70,000 rows",
    choices=("train", "test", "all"),
)


def _count(name: str, default: int, low: int = 1) -> Parameter:
    return Parameter(name, int, default, f"the number of {name}", low=low, high=10**12)


def _maker(module: str, function: str) -> Callable[..., Dataset]:
    """The function, imported when called: listing the data sets should not cost NumPy's import."""

    def make(*arguments: Any, **settings: Any) -> Dataset:
        maker: Callable[..., Dataset] = getattr(import_module(f"bakeoff.data.{module}"), function)
        return maker(*arguments, **settings)

    return make


def _scikit_learn(name: str, summary: str) -> DataSource:
    load = _maker("textbook", "from_scikit_learn")
    return DataSource(name, lambda seed: load(f"load_{name.replace('-', '_')}"), summary)


@hookimpl
def bakeoff_data() -> list[DataSource]:
    return [
        _scikit_learn("digits", "1,797 handwritten digits, 8 × 8 pixels"),
        _scikit_learn("iris", "150 flowers of 3 species, 4 measurements"),
        _scikit_learn("wine", "178 wines of 3 cultivars, 13 measurements"),
        _scikit_learn("breast-cancer", "569 tumours, benign or malignant, 30 measurements"),
        DataSource(
            "fashion-mnist",
            _maker("fashion", "fashion_mnist"),
            "70,000 pictures of 10 kinds of clothing, 28 × 28 pixels",
            [_SPLIT],
        ),
        DataSource("xor", _maker("textbook", "xor"), "4 rows on which no first split gains"),
        DataSource("weather", _maker("textbook", "weather"), "Quinlan's 14 days, one-hot coded"),
        DataSource(
            "classic-points", _maker("textbook", "classic_points"), "3,072 fixed points in a square"
        ),
        DataSource(
            "uniform",
            _maker("generators", "uniform"),
            "points in the unit cube, with noisy labels that a tree can partly learn",
            [_count("rows", 1000), _count("features", 10), _count("classes", 2), _DTYPE],
        ),
        DataSource(
            "blobs",
            _maker("generators", "blobs"),
            "Gaussian clusters, one a class",
            [
                _count("rows", 1000),
                _count("features", 10),
                _count("classes", 5),
                Parameter("spread", float, 1.0, "a cluster's standard deviation", low=0, high=1e6),
                _DTYPE,
            ],
        ),
        DataSource(
            "dirichlet",
            _maker("generators", "dirichlet"),
            "two tables of probabilities, p and q",
            [
                _count("rows", 1000),
                _count("classes", 10),
                Parameter("alpha", float, 1.0, "lower gives more peaked rows", low=1e-3, high=1e6),
                _DTYPE,
            ],
        ),
        DataSource(
            "logits",
            _maker("generators", "logits"),
            "normal scores, and a target class for each row",
            [
                _count("rows", 1000),
                _count("classes", 10),
                Parameter("scale", float, 3.0, "the scores' standard deviation", low=0, high=1e6),
                _DTYPE,
            ],
        ),
    ]

"""From a data set to the arguments of the entropy tasks."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.dataset import Dataset
from bakeoff.errors import BadInput, DoesNotFit
from bakeoff.tasks.entropy.exact import rounding
from bakeoff.tasks.inputs import class_numbers, matrix, numbers, require

Arguments = tuple[dict[str, NDArray[Any]], list[str]]

# However few decimals were typed, a sum further than this from 1 is a mistake, not rounding.
MOST_TYPED_EXCESS = 0.0201


def one_distribution(dataset: Dataset) -> Arguments:
    """``p``, which may also be a table whose rows are distributions, and the notes on it."""
    if "p" in dataset.arrays or "X" not in dataset.arrays:
        require(dataset, "p")
        p, notes = _distributions(dataset, "p", BadInput)
    else:
        p, notes = _distributions(dataset, "X", DoesNotFit)
    return {"p": p}, notes


def two_distributions(dataset: Dataset) -> Arguments:
    require(dataset, "p", "q")
    p, p_notes = _distributions(dataset, "p", BadInput)
    q, q_notes = _distributions(dataset, "q", BadInput)
    if p.shape != q.shape:
        raise BadInput(f"p and q must have the same shape, not {p.shape} and {q.shape}")
    return {"p": p, "q": q}, p_notes + q_notes


def logits_and_target(dataset: Dataset) -> Arguments:
    require(dataset, "logits", "target")
    logits = matrix("logits", _rows(dataset, "logits"), minus_infinity=True)
    rows, classes = logits.shape
    masked = np.flatnonzero(logits.max(axis=1) == -np.inf)
    if masked.size:
        raise BadInput(f"row {masked[0]} of logits is all -inf, so it has no softmax")
    target = class_numbers("target", dataset.arrays["target"], rows)
    past = np.flatnonzero(target >= classes)
    if past.size:
        row = past[0]
        raise BadInput(f"row {row} of target is {target[row]}, but the last class is {classes - 1}")
    return {"logits": logits, "target": target}, []


def _rows(dataset: Dataset, name: str) -> NDArray[Any]:
    """A plain list of numbers is one row, and whole numbers are exact, so they count as float64."""
    array = np.atleast_2d(numbers(name, dataset.arrays[name]))
    return array if array.dtype.kind == "f" else array.astype(np.float64)


def _distributions(
    dataset: Dataset, name: str, refusal: type[BadInput]
) -> tuple[NDArray[Any], list[str]]:
    given = _rows(dataset, name)
    array = matrix(name, given)
    classes = array.shape[1]
    negative = np.flatnonzero(array.min(axis=1) < 0)
    if negative.size:
        row = negative[0]
        raise refusal(f"row {row} of {name} holds a negative probability, {array[row].min():.6g}")

    with np.errstate(over="ignore"):
        sums = array.sum(axis=1, dtype=np.float64)
    excess = np.abs(sums - 1)
    exact_enough = rounding(array.dtype, classes)
    if excess.max() <= exact_enough:
        return array, []

    coarse, cause = 0.0, ""
    if given.dtype.itemsize == 2:
        coarse, cause = 2 * float(np.finfo(np.float16).eps), "stored as float16"
    elif dataset.decimals is not None and dataset.decimals >= 2:
        coarse = min(classes * 0.5 * 10.0**-dataset.decimals, MOST_TYPED_EXCESS)
        cause = f"typed with {dataset.decimals} decimals"
    off = np.flatnonzero(excess > exact_enough + coarse)
    if off.size:
        raise refusal(f"row {off[0]} of {name} sums to {sums[off[0]]:.15g}, not to 1")
    # Left as they are, such rows have two defensible answers, as some libraries normalise. A
    # tolerance wide enough for both would let real errors through.
    note = (
        f"divided each row of {name} by its sum: it was {cause}, "
        f"and rows were up to {excess.max():.2g} from summing to 1"
    )
    return (array / sums[:, None]).astype(array.dtype), [note]

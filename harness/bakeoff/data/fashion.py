"""Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando Research, 2017; MIT licence)."""

from __future__ import annotations

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bakeoff.data.dataset import Dataset
from bakeoff.errors import BadInput

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
ADDRESS = "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/"
# Of the publisher's files. Debian compresses its own again, and apt checks those.
SHA256 = {
    "train-images": "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
    "train-labels": "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
    "t10k-images": "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
    "t10k-labels": "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
}

_CLASSES = (
    *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
)
_SIDE = 28
_PARTS = {"train": ["train"], "test": ["t10k"], "all": ["train", "t10k"]}


def fashion_mnist(seed: int, split: str) -> Dataset:
    """Grey levels from 0 to 255, as float32. The "train" split comes with the test rows."""
    X, y = _rows(_PARTS[split])
    arrays = {"X": X, "y": y}
    if split == "train":
        arrays["X_test"], arrays["y_test"] = _rows(_PARTS["test"])
    pixels = [f"pixel_{row}_{column}" for row in range(_SIDE) for column in range(_SIDE)]
    return Dataset(arrays, pixels, _CLASSES)


def _rows(parts: list[str]) -> tuple[NDArray[np.generic], NDArray[np.generic]]:
    images = [_read_idx(f"{part}-images", dimensions=3) for part in parts]
    labels = [_read_idx(f"{part}-labels", dimensions=1) for part in parts]
    X = np.concatenate(images, dtype=np.float32).reshape(-1, _SIDE * _SIDE)
    return X, np.concatenate(labels, dtype=np.int64)


def _read_idx(name: str, dimensions: int) -> NDArray[np.uint8]:
    """An IDX file's bytes, which follow a 4-byte tag and a 4-byte length for each dimension."""
    file_name = f"{name}-idx{dimensions}-ubyte.gz"
    path = DEBIAN_FOLDER / file_name
    if not path.exists():
        path = _download(file_name, SHA256[name])
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=4 + 4 * dimensions)


def _download(file_name: str, sha256: str) -> Path:
    import pooch

    cache = pooch.os_cache("bakeoff") / "fashion-mnist"
    try:
        return Path(pooch.retrieve(ADDRESS + file_name, f"sha256:{sha256}", file_name, cache))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        raise BadInput(
            f"could not fetch Fashion-MNIST's {file_name} from {ADDRESS} ({cause}). Install "
            f"Debian's package dataset-fashion-mnist, or put the file in {cache}."
        ) from error

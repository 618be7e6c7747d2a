"""Colours and markers. Figures are drawn in the light colours, and a dark page swaps them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

INK = "#1f2328"
MUTED = "#59636e"
GRID = "#dde2e7"
PAPER = "#ffffff"
SHADE = "#f3f5f7"
GOOD = "#11692f"
BAD = "#b3202c"
WARN = "#8a5a00"
FONT = "Helvetica, Arial, Liberation Sans, sans-serif"

# The first six are Okabe and Ito's, the next three Paul Tol's: both sets were made for
# colour-blind readers.
_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
    "#332288",
    "#882255",
    "#ddcc77",
    "#5c3d00",
    "#b5b9c2",
    "#30343a",
)
ON_DARK = {
    INK: "#e6edf3",
    MUTED: "#9ba5b0",
    GRID: "#333a44",
    PAPER: "#0f1318",
    SHADE: "#1a2028",
    GOOD: "#63d07e",
    BAD: "#ff8a86",
    WARN: "#e5b454",
    "#332288": "#6f5bff",
    "#882255": "#b8336f",
    "#5c3d00": "#8f6a2a",
    "#30343a": "#f5f5f5",
}

# Outlines in a box from -1 to 1. Eleven shapes and twelve colours make 132 different pairs.
_SHAPES = (
    "M-.9,0A.9,.9 0 1 1 .9,0A.9,.9 0 1 1 -.9,0Z",
    "M-.8,-.8H.8V.8H-.8Z",
    "M0,-1L1,.85H-1Z",
    "M0,-1.1L1.1,0L0,1.1L-1.1,0Z",
    "M0,1L1,-.85H-1Z",
    "M-.35,-1H.35V-.35H1V.35H.35V1H-.35V.35H-1V-.35H-.35Z",
    "M0,-1.1L.33,-.4L1.1,-.3L.54,.23L.68,1L0,.62L-.68,1L-.54,.23L-1.1,-.3L-.33,-.4Z",
    "M-1,-.5L-.5,-1L0,-.5L.5,-1L1,-.5L.5,0L1,.5L.5,1L0,.5L-.5,1L-1,.5L-.5,0Z",
    "M1,0L-.85,1V-1Z",
    "M-1,0L.85,1V-1Z",
    "M-.9,-.9H.9L.2,0L.9,.9H-.9L-.2,0Z",
)

# These look the same in every report. Those that share a task have the most distinct colours.
_USUAL = (
    "numpy",
    "sklearn",
    "scipy",
    "torch",
    "numba",
    "fitsne",
    "opentsne",
    "ydf",
    "h2pack",
    "torch-cuda",
    "tsnecuda",
)

# For the classes of an embedding: mid tones, since a bitmap cannot change with the page.
CLASS_COLOURS = (
    *("#2a7fc1", "#e69f00", "#009e73", "#d55e00", "#cc79a7"),
    *("#56c4e9", "#7a5cd6", "#9a6a3a", "#b8bd2a", "#b0305c"),
    *("#7fd0a8", "#f59a86", "#3d6f78", "#b4a5ee", "#5c8a1e"),
    *("#e040c8", "#d9bf8c", "#4d58a8", "#ee3344", "#8d949c"),
)


@dataclass(frozen=True)
class Look:
    """A backend's colour, and its marker as an SVG path. ``slot`` is unique on a page."""

    slot: int
    colour: str
    shape: str


def looks(backends: Iterable[str]) -> dict[str, Look]:
    """A different look for each backend of a page."""
    names = sorted(set(backends))
    slots = {name: _USUAL.index(name) for name in names if name in _USUAL}
    taken = set(slots.values())
    free = (slot for slot in count() if slot not in taken)
    slots |= {name: next(free) for name in names if name not in slots}
    return {
        name: Look(slot, _COLOURS[slot % len(_COLOURS)], _SHAPES[slot % len(_SHAPES)])
        for name, slot in slots.items()
    }

"""Embeddings side by side on shared, equal axes. The points are a bitmap, so any number will do."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bakeoff.analysis.cells import CellSummary
from bakeoff.report import palette, units
from bakeoff.report.document import Block, Drawing, Panel, Tone
from bakeoff.report.lettering import Label, shortened, uncrowded
from bakeoff.report.outputs.stored import Context, Outputs, name_of
from bakeoff.report.templates import render

_SIDE = 326
_SIDE_WITH_WORDS = 480
_AXIS_WIDTH = 40
_AXIS_HEIGHT = 24
_FONT_SIZE = 12
_MOST_WORDS = 120
_WORDS_TRIED = 400
_MOST_CLASSES_NAMED = 12

Points = NDArray[np.float64]


@dataclass(frozen=True)
class _Frame:
    """The square of the plane that every panel shows."""

    left: float
    bottom: float
    side: float

    @classmethod
    def around(cls, embeddings: Sequence[Points]) -> _Frame:
        points = np.concatenate(embeddings)
        points = points[(np.abs(points) < 1e150).all(axis=1)]
        low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 2))
        side = 1.06 * float(max((high - low).max(), 1e-6 * np.abs(high).max(), 1e-100))
        side = side if (high > low).any() else max(side, 2.0)
        left, bottom = ((low + high - side) / 2).tolist()
        return cls(left, bottom, side)

    def shares(self, points: Points) -> Points:
        """From 0 to 1 within the square, from its top left corner."""
        with np.errstate(over="ignore"):
            return (points - (self.left, self.bottom + self.side)) / (self.side, -self.side)

    def ticks(self, start: float, pixels: int) -> list[tuple[str, float]]:
        """Round values along the axis that begins at ``start``, and their pixels from there."""
        power = 10.0 ** math.floor(math.log10(self.side / 6))
        step = next(n * power for n in (1, 2, 5, 10) if n * power >= self.side / 6)
        steps = range(math.ceil(start / step), math.floor((start + self.side) / step) + 1)
        return [(f"{n * step:g}", (n * step - start) / self.side * pixels) for n in steps]


@dataclass(frozen=True)
class _Classes:
    """``codes`` gives each row's place in ``names``. Unlabelled data has no names."""

    codes: NDArray[np.intp]
    names: Sequence[str]


def embedding_blocks(outputs: Outputs, context: Context, name: str) -> Iterator[Block]:
    arrays = [
        (cell, output)
        for cell, output in outputs
        if not isinstance(output, dict)
        and output.ndim == 2
        and output.shape[1] >= 2
        and output.size
    ]
    if not arrays:
        return
    planes = [(cell, output[:, :2].astype(np.float64)) for cell, output in arrays]
    # A wrong embedding can be of any size, and must not shrink the right ones to dots.
    frame = _Frame.around([p for cell, p in planes if cell.ok] or [p for _, p in planes])
    classes = _classes(context, len(planes[0][1]))
    panels = [_panel(cell, points, frame, classes, context) for cell, points in planes]
    caption = "Each backend's first trial, on the same axes."
    if arrays[0][1].shape[1] > 2:
        caption += f" These are the first 2 of {arrays[0][1].shape[1]} dimensions."
    legend = list(zip(classes.names, palette.CLASS_COLOURS, strict=False))
    yield Drawing(f"{name}-embeddings", "The embeddings.", panels, caption, legend)


def _classes(context: Context, rows: int) -> _Classes:
    """If there are more classes than colours, the smallest share the last colour."""
    labels = context.get("labels")
    if labels is None or labels.shape != (rows,):
        return _Classes(np.zeros(rows, np.intp), ())
    values, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    colours = len(palette.CLASS_COLOURS)
    room = colours if len(values) <= colours else colours - 1
    kept = np.sort(np.argsort(-counts, kind="stable")[:room])
    places = np.full(len(values), room)
    places[kept] = range(len(kept))
    names = [
        name_of(context, "class_names", value, str(value)) if isinstance(value, int) else str(value)
        for value in values[kept].tolist()
    ]
    if len(values) > room:
        names.append(f"{len(values) - room:,} other classes")
    return _Classes(places[codes], [shortened(name, 40) for name in names])


def _panel(
    cell: CellSummary, points: Points, frame: _Frame, classes: _Classes, context: Context
) -> Panel:
    if len(points) != len(classes.codes):
        classes, context = _classes({}, len(points)), {}
    shares = frame.shares(points)
    seen = np.flatnonzero(((shares >= 0) & (shares <= 1)).all(axis=1))
    words = context.get("row_names")
    if words is not None and words.shape == (len(points),):
        side = _SIDE_WITH_WORDS
        labels = _words(shares[seen] * side, words[seen])
    else:
        side = _SIDE
        labels = _class_names(shares[seen] * side, classes.codes[seen], classes.names)
    width, height = side + _AXIS_WIDTH + 6, side + _AXIS_HEIGHT
    svg = render(
        "embedding.svg",
        title=cell.backend,
        width=width,
        height=height,
        margin=_AXIS_WIDTH,
        side=side,
        across=frame.ticks(frame.left, side),
        up=frame.ticks(frame.bottom, side),
        bitmap=base64.b64encode(_bitmap(shares[seen], classes.codes[seen], 2 * side)).decode(),
        labels=list(uncrowded(labels, _FONT_SIZE, side))[:_MOST_WORDS],
        size=_FONT_SIZE,
    )
    facts = [units.duration(cell.seconds) if cell.ok else cell.status]
    facts += [f"{name} {units.number(value)}" for name, value in list(cell.metrics.items())[:1]]
    if len(seen) < len(points):
        facts.append(f"{units.counted(len(points) - len(seen), 'point')} out of view")
    tone = Tone.MUTED if cell.ok else Tone.BAD
    return Panel(cell.backend, svg, width, height, ", ".join(facts), tone, cell.backend)


def _words(pixels: Points, words: NDArray[Any]) -> Iterator[Label]:
    """The first rows get the room first: files of word vectors start with the commonest words."""
    for word, (x, y) in zip(words[:_WORDS_TRIED], pixels, strict=False):
        yield Label(shortened(str(word), 18), x, y - 10)


def _class_names(pixels: Points, codes: NDArray[np.intp], names: Sequence[str]) -> Iterator[Label]:
    """Each class's name on its cluster, if it has one, so that colour is not the only key."""
    if len(names) > _MOST_CLASSES_NAMED:
        return
    for code, name in enumerate(names):
        if (codes == code).any():
            centre = np.median(pixels[codes == code], axis=0)
            nearest = np.argsort(np.square(pixels - centre).sum(axis=1))[: (codes == code).sum()]
            if (codes[nearest] == code).mean() > 0.55:
                yield Label(shortened(name, 18), *centre)


def _bitmap(shares: Points, codes: NDArray[np.intp], side: int) -> bytes:
    """A PNG with a dot for each point, on a clear ground. More points get smaller dots."""
    radius = float(np.clip(120 / math.sqrt(len(shares) + 1), 0.8, 5.5))
    reach = int(radius)
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    offsets = offsets[np.hypot(*offsets.T) <= radius]
    # In the data's own order, the last class would hide the others.
    order = np.random.default_rng(0).permutation(len(shares))
    centres = np.rint(shares[order] * (side - 1)).astype(np.intp)
    x, y = np.clip(centres[:, None] + offsets, 0, side - 1).T
    canvas = np.zeros((side, side), np.uint8)
    canvas[y.T, x.T] = codes[order, None] + 1
    image = Image.fromarray(canvas)
    image.putpalette(bytes.fromhex("ffffff" + "".join(c[1:] for c in palette.CLASS_COLOURS)))
    stream = io.BytesIO()
    image.save(stream, "PNG", transparency=0)
    return stream.getvalue()

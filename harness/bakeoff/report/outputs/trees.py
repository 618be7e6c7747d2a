"""Small trees, as indented rules and drawn, in the data's own words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bakeoff.analysis.cells import grouped
from bakeoff.contract import Tree
from bakeoff.report import units
from bakeoff.report.document import Block, Code, Drawing, Panel, Section, Tone
from bakeoff.report.lettering import shortened, text_width
from bakeoff.report.outputs.stored import Context, Outputs, name_of
from bakeoff.report.templates import render
from bakeoff.tasks.tree.structure import NotATree, read_tree

MOST_DRAWN_LEAVES = 16
MOST_LEAVES = 64

_ONE_HOT = re.compile(r"([^=(\[<>]+)=(.+)", re.DOTALL)
_FONT_SIZE = 12
_LEVEL = 58
_BOX = 24
_GAP = 8


@dataclass(frozen=True)
class Node:
    """A leaf's class, or a test with the subtrees for yes and for no."""

    text: str
    children: tuple[Node, ...] = ()

    @property
    def leaves(self) -> int:
        return sum(child.leaves for child in self.children) or 1


@dataclass(frozen=True)
class _Box:
    """A node in place, by the centre of its top."""

    text: str
    x: float
    y: float
    width: int
    children: tuple[_Box, ...]


def tree_blocks(outputs: Outputs, context: Context, name: str) -> Iterator[Block]:
    """Backends that built the same tree share one picture and one set of rules."""
    built = []
    for cell, output in outputs:
        try:
            tree = read_tree(output, rows=MOST_LEAVES, features=2**53)
        except NotATree:  # Too large, or the cell's message already says what is wrong with it.
            continue
        built.append((cell, _node(tree, 0, context)))
    panels = []
    listings: list[Block] = []
    for (root, ok), same in grouped(built, lambda pair: (pair[1], pair[0].ok)).items():
        cells = [cell for cell, _ in same]
        title = units.listed([cell.backend for cell in cells], most=len(cells))
        size = "1 leaf" if root.leaves == 1 else f"{root.leaves} leaves"
        caption, tone = (size, Tone.MUTED) if ok else (f"{size}, {cells[0].status}", Tone.BAD)
        rules = "\n".join(_rules(root))
        if root.leaves <= MOST_DRAWN_LEAVES:
            backend = cells[0].backend if len(cells) == 1 else None
            panels.append(Panel(title, *_picture(root, title), caption, tone, backend, rules))
        else:
            listings.append(Section(f"Rules from {title}", [Code(rules)], "", caption, folded=True))
    if panels:
        several = sum(panel.tone is not Tone.BAD for panel in panels) > 1
        caption = "Equal gains can make several trees right." if several else ""
        yield Drawing(f"{name}-trees", "The trees, drawn and as rules.", panels, caption)
    yield from listings


def _node(tree: Tree, index: int, context: Context) -> Node:
    if tree.left[index] == -1:
        label = int(tree.label[index])
        return Node(name_of(context, "class_names", label, f"class {label}"))
    feature, threshold = int(tree.feature[index]), float(tree.threshold[index])
    column = name_of(context, "feature_names", feature, f"x[{feature}]")
    low, high = (_node(tree, child[index], context) for child in (tree.left, tree.right))
    if threshold in (0, 0.5) and (coded := _ONE_HOT.fullmatch(column)):
        return Node(f"{coded[1]} = {coded[2]}", (high, low))
    # Seven digits hide float32's rounding. Timestamps and the like need all of theirs.
    return Node(f"{column} ≤ {threshold:.{7 if abs(threshold) < 1e5 else 15}g}", (low, high))


def _rules(node: Node, indent: str = "") -> Iterator[str]:
    text = " ".join(node.text.split())
    if not node.children:
        yield f"{indent}predict {text}"
        return
    for opening, child in zip((f"if {text}:", "else:"), node.children, strict=True):
        if child.children:
            yield indent + opening
            yield from _rules(child, indent + "    ")
        else:
            yield f"{indent}{opening} {next(_rules(child))}"


def _picture(root: Node, title: str) -> tuple[str, int, int]:
    top, _ = _place(root)
    boxes = list(_boxes(top, 0, 0))
    left = min(box.x - box.width / 2 for box in boxes) - 2
    width = round(max(box.x + box.width / 2 for box in boxes) + 2 - left)
    height = round(max(box.y for box in boxes)) + _BOX + 4
    svg = render("tree.svg", boxes=boxes, left=left, width=width, height=height, title=title)
    return svg, width, height


def _place(node: Node) -> tuple[_Box, list[tuple[float, float]]]:
    """Reingold and Tilford's layout: subtrees are pushed together until they touch on some level.

    Returns the node, with its children placed relative to it, and the extent of each level.
    """
    text = _label(node)
    width = text_width(text, _FONT_SIZE) + 14
    own = [(-width / 2, width / 2)]
    if not node.children:
        return _Box(text, 0, 0, width, ()), own
    (yes, yes_levels), (no, no_levels) = map(_place, node.children)
    shift = (max(a[1] - b[0] for a, b in zip(yes_levels, no_levels, strict=False)) + _GAP) / 2
    shift = max(shift, 28)
    moved = [
        [(low + by, high + by) for low, high in levels]
        for levels, by in ((yes_levels, -shift), (no_levels, shift))
    ]
    below = [
        (min(low for low, _ in level), max(high for _, high in level))
        for depth in range(max(map(len, moved)))
        for level in [[side[depth] for side in moved if depth < len(side)]]
    ]
    children = replace(yes, x=-shift, y=_LEVEL), replace(no, x=shift, y=_LEVEL)
    return _Box(text, 0, 0, width, children), own + below


def _label(node: Node) -> str:
    """A long name is cut, but never the threshold after it."""
    column, sign, threshold = node.text.rpartition(" ≤ ")
    if node.children and sign:
        return f"{shortened(column, 26)}{sign}{threshold}"
    return shortened(node.text, 40 if node.children else 24)


def _boxes(box: _Box, x: float, y: float) -> Iterator[_Box]:
    """Each box in its final place. Its children stay relative to it."""
    yield replace(box, x=x + box.x, y=y + box.y)
    for child in box.children:
        yield from _boxes(child, x + box.x, y + box.y)

"""Values, trees and embeddings, right and wrong."""

import base64
import io
import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from made_up import STUMP, cell, clusters, tree
from PIL import Image

from bakeoff.analysis.ranking import summarize
from bakeoff.report.outputs import output_blocks


def shown(figure, context=None, wrong=None, **outputs):
    rows = []
    for backend, output in outputs.items():
        rows += cell(backend, figure=figure, output=output, context=context)
    if wrong is not None:
        rows += cell("bad", status="wrong", figure=figure, output=wrong, context=context)
    return list(output_blocks(summarize(rows).contests[0], "case"))


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("text")]


def bitmap(panel):
    return Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', panel.svg)[1])))


def test_values_stand_beside_the_true_one_with_all_their_digits():
    true = [1.2798542258336674]
    _, table = shown("values", {"exact": true}, a=np.array(true), b=np.float32(true))
    assert [[entry.text for entry in row] for row in table.rows] == [
        ["true value", "1.2798542258336674"],
        ["a", "1.2798542258336674"],
        ["b", "1.2798542"],
    ]


def test_rules_use_the_datas_own_names_and_equal_trees_share_a_picture():
    nested = tree(
        feature=[1, 0, -1, -1, -1],
        threshold=[0.5, np.float32(2.45), 0, 0, 0],
        left=[1, 3, -1, -1, -1],
        right=[2, 4, -1, -1, -1],
        label=[0, 0, 1, 0, 1],
    )
    names = {"feature_names": ["wind (m/s)", "outlook=overcast"], "class_names": ["stay", "play"]}
    (drawing,) = shown("tree", names, a=nested, b=nested, c=STUMP)
    assert [panel.title for panel in drawing.panels] == ["a and b", "c"]
    assert drawing.panels[0].listing == (
        "if outlook = overcast: predict play\n"
        "else:\n"
        "    if wind (m/s) ≤ 2.45: predict stay\n"
        "    else: predict play"
    )
    assert texts(drawing.panels[1].svg) == ["yes", "no", "wind (m/s) ≤ 2.5", "stay", "play"]


@given(st.lists(st.integers(0, 99), max_size=15), st.lists(st.integers(1, 40), min_size=3))
def test_no_two_boxes_of_a_drawn_tree_overlap(splits, lengths):
    left, right = [-1], [-1]
    for choice in splits:
        leaves = [node for node, child in enumerate(left) if child == -1]
        node = leaves[choice % len(leaves)]
        left[node], right[node] = len(left), len(left) + 1
        left, right = [*left, -1, -1], [*right, -1, -1]
    kinds = np.arange(len(left)) % 3
    grown = tree(feature=kinds, threshold=kinds + 1.0, left=left, right=right, label=kinds)
    names = ["x" * length for length in lengths]
    (drawing,) = shown("tree", {"feature_names": names, "class_names": names}, a=grown)
    boxes = []
    for group in ElementTree.fromstring(drawing.panels[0].svg):
        x, y = map(float, re.findall(r"-?[\d.]+", group.get("transform")))
        boxes.append((y, x, float(group.find("rect").get("width"))))
    assert len(boxes) == len(left)
    boxes.sort()
    for (y, x, width), (v, u, other) in pairwise(boxes):
        assert y != v or u - x > (width + other) / 2


def test_embeddings_share_equal_axes_that_a_wrong_one_cannot_stretch():
    corners = np.array([[-40.0, -10], [40, 10]])
    (drawing,) = shown("embedding", a=corners, b=corners / 2, wrong=corners * 1e6)
    whole, half, wild = drawing.panels
    assert texts(whole.svg) == texts(half.svg) == ["-40", "-20", "0", "20", "40"] * 2
    spans = [np.ptp(np.nonzero(np.array(bitmap(panel))), axis=1) for panel in (whole, half)]
    height, width = spans[0] - spans[1]
    assert width / height == pytest.approx(4, rel=0.03)
    assert wild.caption == "wrong, 2 points out of view"


def test_points_have_the_legends_colour_and_up_is_up():
    context = {"labels": [2, 0], "class_names": ["low", "unused", "high"]}
    (drawing,) = shown("embedding", context, a=np.array([[0.0, 1], [0, -1]]))
    image = bitmap(drawing.panels[0]).convert("RGB")
    ends = {"high": 0.03, "low": 0.97}
    found = {n: image.getpixel((image.width // 2, int(y * image.height))) for n, y in ends.items()}
    assert {name: "#" + bytes(rgb).hex() for name, rgb in found.items()} == dict(drawing.legend)


def test_classes_beyond_the_colours_are_counted_in_the_legend():
    points, labels = clusters(300, classes=50)
    (drawing,) = shown("embedding", {"labels": labels}, a=points)
    assert (len(drawing.legend), drawing.legend[-1][0]) == (20, "31 other classes")


def test_word_vectors_show_their_words_in_three_dimensions_too():
    points = np.array([[0.0, 0, 0], [5, 5, 5], [9, 1, 3]])
    (drawing,) = shown("embedding", {"row_names": ["king", "queen", "naïve"]}, a=points)
    assert texts(drawing.panels[0].svg)[-3:] == ["king", "queen", "naïve"]
    assert "first 2 of 3" in drawing.caption


anything = npst.arrays(
    st.sampled_from([np.float64, np.float32, np.int64, bool]),
    npst.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3) | st.just((3, 2)),
)
five_arrays = st.fixed_dictionaries(
    {name: npst.arrays(np.int64, 3, elements=st.integers(-1, 3)) for name in STUMP}
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("figure", ["values", "tree", "embedding"])
@given(anything | five_arrays)
def test_no_wrong_output_breaks_a_report(figure, output):
    context = {"labels": [0, 1, 1], "exact": [0.5]}
    for block in shown(figure, context, wrong=output):
        for panel in getattr(block, "panels", ()):
            assert "nan" not in texts(panel.svg)

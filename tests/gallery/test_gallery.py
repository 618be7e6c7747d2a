"""Every wrong backend is caught by the real harness, with a message that says what is wrong.

Each case also runs the same code with no fault, which must pass.
"""

import json
import re
from pathlib import Path

import pytest

import bakeoff

UNFINISHED = r"not finished: 50 more steps lower KL from [\d.]+ to"
POOR_SPLIT = r"node \d+ splits on feature \d+ for [\d.]+ bits; .* gives [\d.]+"

# (backend, task, data, parameters): {fault: the message}
GALLERY = {
    ("entropies", "entropy", "hard:kind=zeros,rows=10000,columns=10", ""): {
        "bits": "bits, not nats",
        "base-ten": "base 10",
        "sign": "the wrong sign",
        "half-precision": "rounding explains",
        "single-precision": "rounding explains",
        "epsilon-added": "rounding explains",
        "log-of-zero": r"row \d+ is NaN",
        "last-class-dropped": "but the true value is",
        "one-bad-row": "row 7321 .* 1 of 10,000 rows is wrong",
        "rows-reversed": "but the true value is",
        "column-shape": r"shape \(10000, 1\), not an array of shape \(10000,\)",
        "wrong-axis": r"shape \(10,\)",
        "sorts-its-input": r"changed its input: p\[",
    },
    ("entropies", "entropy", "dirichlet:rows=100,dtype=float32", ""): {
        "half-precision": "rounding explains",
    },
    ("entropies", "kl_divergence", "hard:kind=peaked,rows=100", ""): dict.fromkeys(
        ["swapped", "epsilon-clamp", "cross-entropy", "mean-over-classes"], "but the true value is"
    ),
    ("entropies", "cross_entropy_loss", "logits:rows=100,scale=400", ""): {
        "sum": "a sum over the rows, not their mean",
        "not-reduced": "not one number",
        "softmax-twice": "but the true value is",
        "classes-from-one": "but the true value is",
        "unshifted": "the loss is inf",
    },
    (
        "trees",
        "build_tree",
        "blobs:rows=3000,features=6,classes=4,spread=6",
        "max_depth = 5, min_samples_leaf = 10",
    ): {
        "gini": POOR_SPLIT,
        "binned": POOR_SPLIT,
        "sampled": POOR_SPLIT,
        "half-the-rows": POOR_SPLIT,
        "strict-threshold": POOR_SPLIT,
        "children-swapped": r"leaf \d+ predicts class",
        "first-label": r"leaf \d+ predicts class \d, which has",
        "one-level-short": r"node \d+ is a leaf with \d+ rows of mixed classes",
        "depth-ignored": "splits at depth 5, but max_depth is 5",
        "leaf-size-ignored": "but min_samples_leaf is 10",
        "cycle": "node 2 leads back to the root",
        "features-from-one": "has the feature 6",
    },
    ("trees", "build_tree", "xor", ""): {"no-zero-gain": "node 0 is a leaf .* for 0 bits"},
    ("embeddings", "tsne", "digits", "sample = 240, iterations = 500"): {
        "start": "returned its start",
        "zeros": "all 240 rows lie on one point",
        **dict.fromkeys(["pca", "wide-pca", "wide-noise", "stops-early", "tiny-steps"], UNFINISHED),
        **dict.fromkeys(["low-perplexity", "few-features", "shuffled", "half-copied"], UNFINISHED),
        "scaled-to-one": UNFINISHED,
        "left-behind": r"row \d*[02468]?0 has the most to gain",
        "one-axis": "spans 1 of 2 axes",
        "one-nan": r"row 239 of the embedding is \[nan, 0.0\]",
        "transposed": r"shape \(2, 240\), not \(240, 2\)",
    },
    ("embeddings", "tsne", "digits", "sample = 150, iterations = 300, learning_rate = 200"): {
        "start-enlarged": "only turned and stretched",
        "pca": "only turned and stretched",
    },
}


@pytest.mark.parametrize("case", GALLERY, ids=lambda case: f"{case[1]}/{case[2]}")
def test_each_fault_is_wrong_and_explained(case, tmp_path):
    backend, task, data, params = case
    suite = tmp_path / "gallery.toml"
    suite.write_text(
        f'[[case]]\ntask = "{task}"\ndata = "{data}"\nparams = {{ {params} }}\n'
        f"options.{backend}.fault = {json.dumps(['none', *GALLERY[case]])}\n"
    )
    trials = bakeoff.run(
        suite,
        plugins=[Path(__file__).with_name(f"wrong_{backend}.py")],
        backends=[backend],
        trials=1,
        results=tmp_path,
        report=False,
    )

    cells = {row.backend: row for row in trials.itertuples()}
    assert cells.pop(f"{backend}[fault=none]").status == "ok"
    missed = {}
    for fault, message in GALLERY[case].items():
        cell = cells[f"{backend}[fault={fault}]"]
        if cell.status != "wrong" or not cell.fails_run or not re.search(message, cell.message):
            missed[fault] = (cell.status, cell.message)
    assert not missed

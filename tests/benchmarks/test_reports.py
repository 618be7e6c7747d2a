"""How long `bakeoff report` takes on a run of 1,000 cells, and how large the page is."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from made_up import STUMP, cell, clusters

from bakeoff.store.schema import to_table


def thousand_cells():
    """Five embeddings of 70,000 points, and 199 more cases in series of five sizes."""
    random = np.random.default_rng(0)
    rows = []
    for case in range(200):
        size = 10 ** (1 + case % 5)
        for rank, backend in enumerate(["numpy", "sklearn", "scipy", "torch", "numba"]):
            stored = {"figure": "tree", "output": STUMP, "rows": size}
            if case == 199:
                points, labels = clusters(70_000, classes=10, seed=rank)
                # Mixed classes and a wide spread are the hardest to compress.
                points += random.normal(0, 12, points.shape)
                stored = {"figure": "embedding", "output": points, "context": {"labels": labels}}
            seconds = 1e-6 * size ** random.uniform(0.9, 1.1) * random.lognormal(0, 0.03, 5)
            rows += cell(
                backend,
                seconds.tolist(),
                f"task{case // 40}/toy:rows={size},features={case // 5}",
                metrics={"loss": random.uniform(0.1, 0.2)},
                peak_bytes=80 * size * (1 + rank),
                **stored,
            )
    return rows


@pytest.mark.parametrize("formats", [["--format", "html"], []], ids=["html", "html-md-csv"])
def test_a_thousand_cells(benchmark, cli, tmp_path, formats):
    pq.write_table(to_table(thousand_cells()), tmp_path / "large.parquet")
    done = benchmark.pedantic(cli, ("report", "large.parquet", *formats), rounds=1)
    assert done.returncode == 0, done.stderr
    size = (tmp_path / "reports" / "large.html").stat().st_size
    benchmark.extra_info["html_bytes"] = size
    assert size <= 10_000_000

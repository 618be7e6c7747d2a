"""Fill Numba's cache on disk, so that the first run does not spend its time compiling.

``make setup`` runs this. It covers every task in both dtypes; 3-D t-SNE is left for its first use.
"""

import numpy as np

from bakeoff_backends.numba import embedding, entropies, loss, trees

ROWS = 600  # Enough for t-SNE to leave exact repulsion for its tree.
WIDTHS = (10, 100)  # Narrow and wide rows have kernels of their own.

random = np.random.default_rng(0)
y = random.integers(3, size=ROWS)
for dtype in (np.float32, np.float64):
    for width in WIDTHS:
        p = random.dirichlet(np.ones(width), ROWS).astype(dtype)
        entropies.entropy(p)
        entropies.kl_divergence(p, p)
        loss.cross_entropy_loss(p, y)
    X = random.random((ROWS, 10), dtype)
    trees.build_tree(X, y)
    embedding.tsne(X, X[:, :2], iterations=20)

"""Fill Numba's cache on disk, so that the first run does not spend its time compiling.

``make setup`` runs this. It covers every task in both dtypes; 3-D t-SNE is left for its first use.
"""

import numpy as np

from bakeoff_backends.numba import embedding, entropies, loss, trees

ROWS = 600  # Enough for t-SNE to leave exact repulsion for its tree.
MANY_ROWS = 70_000  # Enough for a decision tree's sorted columns to need 64 bits.

random = np.random.default_rng(0)
for dtype in (np.float32, np.float64):
    p = random.dirichlet(np.ones(20), ROWS).astype(dtype)
    y = random.integers(3, size=ROWS)
    entropies.entropy(p)
    entropies.kl_divergence(p, p)
    loss.cross_entropy_loss(p, y)
    for rows in (ROWS, MANY_ROWS):
        X = random.random((rows, 2), dtype)
        trees.build_tree(X, np.resize(y, rows), max_depth=3)
    for rows in (ROWS // 4, ROWS):
        embedding.tsne(p[:rows], p[:rows, :2], iterations=20)

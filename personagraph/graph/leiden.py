"""Seeded Leiden clustering (Traag, Waltman and van Eck, 2019)."""

import random
import threading

import numpy as np
from scipy import sparse

SEED = 0
ITERATIONS = 4

# igraph draws on one generator for the whole process.
_GENERATOR_LOCK = threading.Lock()


def leiden(weights: sparse.csr_array, resolution: float = 1.0) -> np.ndarray:
    """A label for each node of a symmetric graph, chosen to maximise modularity."""
    import igraph

    upper = sparse.triu(weights, k=1, format="csr").sorted_indices().tocoo()
    graph = igraph.Graph(n=weights.shape[0], edges=np.column_stack([upper.row, upper.col]).tolist())
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(SEED))
        try:
            found = graph.community_leiden(
                "modularity", upper.data.round(4).tolist(), resolution=resolution, n_iterations=ITERATIONS
            )
        finally:
            igraph.set_random_number_generator(random)
    return np.array(found.membership, int)

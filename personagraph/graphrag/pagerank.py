"""Personalized PageRank."""

import numpy as np
from scipy import sparse

DAMPING = 0.5
STEPS = 4


def spread(walk: sparse.csr_array, seeds: np.ndarray) -> np.ndarray:
    """What each node receives from the seeds along the edges: the sum over t ≥ 1 of (d·W)^t · seeds."""
    received = np.zeros_like(seeds)
    for _ in range(STEPS):
        seeds = DAMPING * (walk @ seeds)
        received += seeds
    return received

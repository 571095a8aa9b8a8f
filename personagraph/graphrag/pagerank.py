"""Personalized PageRank."""

from collections.abc import Callable

import numpy as np

DAMPING = 0.5
STEPS = 4


def spread(step: Callable[[np.ndarray], np.ndarray], seeds: np.ndarray) -> np.ndarray:
    """What each node receives from the seeds along the edges: the sum over t ≥ 1 of (d·W)^t · seeds."""
    received = np.zeros_like(seeds)
    for _ in range(STEPS):
        seeds = DAMPING * step(seeds)
        received += seeds
    return received

"""Personalized PageRank over a user's events, entities, sessions and communities."""

import numpy as np
from scipy import sparse

from personagraph.graph.entities.index import EntityIndex
from personagraph.graph.index.conversations import ConversationIndex

DAMPING = 0.5
STEPS = 4
GROUP_WEIGHT = 0.5


class PageRank:
    """A graph whose nodes are the events, then the entities, then the groups (sessions and communities).

    Hubs have low weights: a common entity, or a large group. The edges stay in three separate matrices,
    since joining them after each `add` would cost more than a whole search.
    """

    def __init__(
        self, entities: EntityIndex, conversations: ConversationIndex, communities: np.ndarray
    ) -> None:
        event_count, session_count = len(communities), len(conversations.session_numbers)
        groups = np.column_stack([conversations.sessions, session_count + communities]).ravel()
        sizes = np.bincount(groups)
        cells = np.ones(len(groups), np.float32), groups, np.arange(0, len(groups) + 1, 2)
        memberships = sparse.csr_array(cells, (event_count, len(sizes)))
        self._edges = [(matrix, matrix.T) for matrix in (conversations.turns, entities.links, memberships)]
        weights = np.ones(event_count), entities.rarity * (entities.counts > 1), GROUP_WEIGHT / np.sqrt(sizes)
        self._weights = np.concatenate(weights, dtype=np.float32)
        self._boundaries = event_count, event_count + len(entities.names)
        self.size = len(self._weights)
        self._inverse_degrees = 1 / np.maximum(self._propagate(np.ones(self.size, np.float32)), 1)

    def scores(self, seeds: np.ndarray) -> np.ndarray:
        """What each node receives from the seeds: the sum of (DAMPING · W)^t · seeds over t = 1..STEPS."""
        total = np.zeros_like(seeds)
        for _ in range(STEPS):
            seeds = DAMPING * self._propagate(seeds * self._inverse_degrees)
            total += seeds
        return total

    def _propagate(self, values: np.ndarray) -> np.ndarray:
        """Multiply by the adjacency matrix, in which an edge weighs the product of its nodes' weights."""
        events, entities, groups = np.split(values * self._weights, self._boundaries)
        (before, after), (mentions, mentioned_by), (member_of, members) = self._edges
        to_events = before @ events + after @ events + mentions @ entities + member_of @ groups
        received = np.concatenate([to_events, mentioned_by @ events, members @ events])
        return np.asarray(received * self._weights)

"""Personalized PageRank over a user's events, entities and sessions."""

import numpy as np
from scipy import sparse

from personagraph.graph.entities.index import EntityIndex
from personagraph.graph.index.conversations import ConversationIndex

DAMPING = 0.5
STEPS = 4
SESSION_WEIGHT = 0.5


class PageRank:
    """A graph whose nodes are the events, then the entities, then the sessions. Communities are no part of
    it, so that a search never waits for clustering.

    Hubs have low weights: a common entity, or a long session. The edges stay in three separate matrices,
    since joining them after each `add` would cost more than a whole search.
    """

    def __init__(self, entities: EntityIndex, conversations: ConversationIndex) -> None:
        event_count, sizes = len(conversations.sessions), np.bincount(conversations.sessions)
        cells = np.ones(event_count, np.float32), conversations.sessions, np.arange(event_count + 1)
        memberships = sparse.csr_array(cells, (event_count, len(sizes)))
        self._edges = [(matrix, matrix.T) for matrix in (conversations.turns, entities.links, memberships)]
        weights = (
            np.ones(event_count),
            entities.rarity * (entities.counts > 1),
            SESSION_WEIGHT / np.sqrt(sizes),
        )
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
        events, entities, sessions = np.split(values * self._weights, self._boundaries)
        (before, after), (mentions, mentioned_by), (member_of, members) = self._edges
        to_events = before @ events + after @ events + mentions @ entities + member_of @ sessions
        received = np.concatenate([to_events, mentioned_by @ events, members @ events])
        return np.asarray(received * self._weights)

"""A random walk over a user's events, entities, sessions and communities."""

import numpy as np
from scipy import sparse

from personagraph.graph.entities import EntityIndex
from personagraph.graph.threads import Threads

GROUP_WEIGHT = 0.5


class Walk:
    """Its nodes are the events, then the entities, then the groups of events.

    Hubs are damped: a common entity draws less, and so does a large session or community. The edges stay
    in separate blocks, since joining them would cost more after each `add` than a whole search does.
    """

    def __init__(self, entities: EntityIndex, threads: Threads, communities: np.ndarray) -> None:
        events = len(communities)
        groups = np.column_stack([threads.sessions, len(threads.session_numbers) + communities]).ravel()
        sizes = np.bincount(groups)
        cells = np.ones(len(groups), np.float32), groups, np.arange(0, len(groups) + 1, 2)
        belongs = sparse.csr_array(cells, (events, len(sizes)))
        self._turns, self._mentions, self._belongs = (
            (b, b.T) for b in (threads.turns, entities.links, belongs)
        )
        self._pulls = np.concatenate(
            [np.ones(events), entities.rarity * (entities.counts > 1), GROUP_WEIGHT / np.sqrt(sizes)],
            dtype=np.float32,
        )
        self._events, self._hubs = events, events + len(entities.names)
        self.size = len(self._pulls)
        self._shares = 1 / np.maximum(self._flow(np.ones(self.size, np.float32)), 1)

    def step(self, at: np.ndarray) -> np.ndarray:
        return self._flow(at * self._shares)

    def _flow(self, sent: np.ndarray) -> np.ndarray:
        """What each node receives if every node sends that much along each of its weighted edges."""
        sent = sent * self._pulls
        events, entities, groups = sent[: self._events], sent[self._events : self._hubs], sent[self._hubs :]
        (before, after), (mentions, mentioned), (belongs, holds) = self._turns, self._mentions, self._belongs
        to_events = before @ events + after @ events + mentions @ entities + belongs @ groups
        received: np.ndarray = np.concatenate([to_events, mentioned @ events, holds @ events]) * self._pulls
        return received

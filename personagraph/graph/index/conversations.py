"""The order of turns in conversations, and the session of each event."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.graph.history import History
from personagraph.records import Event
from personagraph.records.caching import cached_property


@dataclass(frozen=True, eq=False)
class ConversationIndex:
    """For each event, the row of the `previous` turn or -1, and the number of its session."""

    previous: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    sessions: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    session_numbers: Mapping[str, int] = field(default_factory=dict)

    def extended(self, history: History) -> "ConversationIndex":
        entries, numbers = history[len(self.previous) :], dict(self.session_numbers)
        previous = np.array([history.row_of.get(entry.stored.previous or "", -1) for entry in entries], int)
        sessions = np.array([numbers.setdefault(_session_key(e.event), len(numbers)) for e in entries], int)
        return ConversationIndex(
            np.append(self.previous, previous), np.append(self.sessions, sessions), numbers
        )

    @cached_property
    def following(self) -> np.ndarray:
        """The row of the next turn, or -1."""
        rows = np.full(len(self.previous) + 1, -1)
        rows[self.previous] = np.arange(len(self.previous))
        return rows[:-1]

    def before(self, values: np.ndarray) -> np.ndarray:
        """For each turn, the value of the one before it, or 0."""
        return np.where(self.previous >= 0, values[self.previous], 0)

    def after(self, values: np.ndarray) -> np.ndarray:
        """For each turn, the value of the one after it, or 0."""
        return np.where(self.following >= 0, values[self.following], 0)

    def best_of_session(self, values: np.ndarray) -> np.ndarray:
        """For each event, the largest value in its session. The values must not be negative."""
        best = np.zeros(len(self.session_numbers), values.dtype)
        np.maximum.at(best, self.sessions, values)
        return np.asarray(best[self.sessions])

    def best_of_neighbours(self, values: np.ndarray) -> np.ndarray:
        """For each turn, the largest of its own value and its two neighbours'. They must not be negative."""
        rows, best = np.flatnonzero(values), np.append(values, 0)  # the extra cell takes writes to row -1
        for beside in (self.previous[rows], self.following[rows]):
            best[beside] = np.maximum(best[beside], values[rows])
        return best[:-1]

    @cached_property
    def turns(self) -> sparse.csr_array:
        """The adjacency matrix of turns: 1 at [turn, the turn before it]."""
        follows = self.previous >= 0
        cells = np.ones(follows.sum(), np.float32), self.previous[follows], np.append(0, follows.cumsum())
        return sparse.csr_array(cells, (len(follows),) * 2)


def _session_key(event: Event) -> str:
    """Events that name no session are grouped by day."""
    return f"={event.session}" if event.session else str(event.time and event.time.date())

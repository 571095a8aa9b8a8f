"""Which events state something in each relation, however doubtfully."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from personagraph.graph.facts.relations import family_of
from personagraph.graph.history import HistoryEntry
from personagraph.records import Preference, Signal


@dataclass(frozen=True, eq=False)
class StatementIndex:
    """`by_relation` has an event's row and a confidence for each statement."""

    size: int = 0
    by_relation: Mapping[str, np.ndarray] = field(default_factory=dict)

    def extended(self, history: Sequence[HistoryEntry]) -> "StatementIndex":
        new = defaultdict(list)
        for row, entry in enumerate(history[self.size :], self.size):
            for claim in entry.claims:
                new[family_of(claim.relation)].append((row, claim.confidence))
            for signal in entry.extraction.signals:
                new[relation_of(signal)].append((row, signal.confidence))
        old, none = self.by_relation, np.empty((0, 2))
        grown = {name: np.vstack([old.get(name, none), pairs]) for name, pairs in new.items()}
        return StatementIndex(len(history), {**old, **grown})

    def confidences(self, relations: Iterable[str]) -> np.ndarray:
        """For each event, the confidence of its surest statement in these relations."""
        best = np.zeros(self.size)
        for rows, own in (self.by_relation[name].T for name in relations if name in self.by_relation):
            np.maximum.at(best, rows.astype(int), own)
        return best


def relation_of(taste: Signal | Preference) -> str:
    """As another person's would be named among the facts."""
    if taste.constraint:
        return "requires" if taste.polarity == "like" else "avoids"
    return f"{taste.polarity}s"

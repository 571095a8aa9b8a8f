"""The graph across users: each user, linked to items, categories and concepts."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from personagraph.catalogue import Catalogue
from personagraph.cohorts.logs import item_of, item_scores
from personagraph.graph.behaviour import action_scores
from personagraph.graph.links import unit_rows
from personagraph.records import Event, SimilarUser
from personagraph.records.events import wording
from personagraph.stores import Store
from personagraph.text.phrases import phrase_key

# A node's key is one of these marks, and then an item's id or a phrase's key.
ITEM, TOPIC, DISLIKE = "*+-"
STRONGEST_LINKS = 200
# A thing that is merely named counts less than one that is liked.
NAMED = 0.3
SHOWN_SHARED = 5


@dataclass(frozen=True, eq=False)
class Interests:
    """`links[user, node]` has rows of length 1, in which rare nodes weigh more."""

    users: list[str]
    keys: list[str]
    names: list[str]
    rarity: np.ndarray
    links: sparse.csr_array

    def similar(self, user: str, own: Mapping[str, float], count: int) -> list[SimilarUser]:
        """`own` is the user's links as they are now."""
        vector = self.vector(own)
        scores = self.links @ vector / max(np.linalg.norm(vector), 1e-12)
        best = [row for row in np.argsort(-scores, kind="stable")[: count + 1] if scores[row] > 0]
        return [
            SimilarUser(self.users[row], round(float(scores[row]), 4), self._shared(row, vector))
            for row in best
            if self.users[row] != user
        ][:count]

    def vector(self, own: Mapping[str, float]) -> np.ndarray:
        vector = np.zeros(len(self.keys), np.float32)
        for key in own.keys() & self._column.keys():
            vector[self._column[key]] = own[key] * self.rarity[self._column[key]]
        return vector

    def _shared(self, row: int, vector: np.ndarray) -> tuple[str, ...]:
        theirs = self.links[[row]]
        weights = theirs.data * vector[theirs.indices]
        best = [place for place in np.argsort(-weights, kind="stable")[:SHOWN_SHARED] if weights[place]]
        return tuple(self.names[column] for column in theirs.indices[best])

    @cached_property
    def _column(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self.keys)}


class Linker:
    """Finds a user's links, and remembers a name for each node."""

    def __init__(self, store: Store, shelf: Catalogue) -> None:
        self.names: dict[str, str] = {}
        self._store = store
        self._shelf = shelf
        self._keys: dict[str, str] = {}
        self._topics: dict[int, list[str]] = {}

    def links(self, events: Sequence[Event]) -> dict[str, float]:
        links: dict[str, float] = defaultdict(float)
        for item in (item for item, score in item_scores(events).items() if score > 0):
            row = self._shelf.row_of.get(item)
            self.names[ITEM + item] = item if row is None else self._shelf.name(row)
            links[ITEM + item] = 1
            for node in () if row is None else self._topics_of(row):
                links[node] += NAMED
        scores = action_scores(events)
        welcome = {event.id: event for row, event in enumerate(events) if scores.get(row, 1) > 0}
        for tag in (tag for e in welcome.values() if item_of(e) not in self._shelf.row_of for tag in e.tags):
            links[self._node(TOPIC, tag)] += NAMED
        self._add_words(links, [event for event in events if wording(event)], welcome)
        strongest = sorted(links.items(), key=lambda link: -link[1])[:STRONGEST_LINKS]
        return {key: weight**0.5 for key, weight in strongest}

    def _add_words(
        self, links: dict[str, float], events: Sequence[Event], welcome: Mapping[str, Event]
    ) -> None:
        """The last word on a thing stands."""
        for stored in self._store.events(events[0].user, [e.id for e in events]) if events else ():
            found = stored.analysis.extraction
            for mention in found.mentions if stored.event.id in welcome else ():
                if DISLIKE + (key := self._node(TOPIC, mention.name))[1:] not in links:
                    links[key] += NAMED
            for signal in found.signals:
                liked, disliked = self._node(TOPIC, signal.target), self._node(DISLIKE, signal.target)
                links.pop(disliked, None)
                weight = links.pop(liked, 0) + 1
                if not signal.withdrawn:
                    links[liked if signal.polarity == "like" else disliked] = weight

    def _topics_of(self, row: int) -> list[str]:
        """A name that stands in one document alone says no more than the item does."""
        if row not in self._topics:
            stored, holders = self._shelf.stored[row], self._shelf.topics
            telling = (
                t for t in stored.topics if t in stored.document.tags or len(holders[phrase_key(t)]) > 1
            )
            self._topics[row] = [self._node(TOPIC, topic) for topic in telling]
        return self._topics[row]

    def _node(self, mark: str, phrase: str) -> str:
        if phrase not in self._keys:
            self._keys[phrase] = phrase_key(phrase)
        key = mark + self._keys[phrase]
        self.names.setdefault(key, f"not {phrase}" if mark == DISLIKE else phrase)
        return key


def fit_interests(linker: Linker, histories: Iterable[Sequence[Event]]) -> Interests:
    users, numbers = [], dict[str, int]()
    starts, columns, weights = array("q", [0]), array("i"), array("f")
    for events in histories:
        own = linker.links(events)
        users.append(events[0].user)
        columns.extend(numbers.setdefault(key, len(numbers)) for key in own)
        weights.extend(own.values())
        starts.append(len(columns))
    links = sparse.csr_array(
        (np.array(weights), np.array(columns), np.array(starts)), (len(users), len(numbers))
    )
    reach = np.bincount(links.indices, minlength=len(numbers))
    shared = np.flatnonzero(reach > 1)
    keys = [key for key, count in zip(numbers, reach, strict=True) if count > 1]
    rarity = np.log1p(len(users) / reach[shared]).astype(np.float32)
    weighed = unit_rows(sparse.csr_array(links[:, shared].multiply(rarity)))
    return Interests(users, keys, [linker.names[key] for key in keys], rarity, weighed)

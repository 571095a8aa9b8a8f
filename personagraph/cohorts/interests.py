"""The bipartite graph that links each user to the items and topics that they chose or mentioned."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.graph.index.matrices import normalize_rows
from personagraph.graph.preferences.behaviour import action_scores
from personagraph.recommend.catalogue import Catalogue
from personagraph.recommend.interactions import item_of, item_scores
from personagraph.records import Event, SimilarUser
from personagraph.records.caching import cached_property
from personagraph.records.events import full_text
from personagraph.stores import Store
from personagraph.text.terms import phrase_key

# The kinds of node. A node's key is its kind, followed by an item's id or a `phrase_key`.
ITEM, TOPIC, DISLIKE = "*+-"
MAX_LINKS_PER_USER = 200
# A mention or a tag counts less than a like, which counts 1.
MENTION_WEIGHT = 0.3
MAX_SHARED_SHOWN = 5


@dataclass(frozen=True, eq=False)
class InterestGraph:
    """`links[user, node]` is IDF-weighted, with rows of length 1. Each node has a key and a name."""

    users: list[str]
    keys: list[str]
    names: list[str]
    idf: np.ndarray = field(metadata={"saved_as": "rarity"})
    links: sparse.csr_array

    def similar_users(self, user: str, links: Mapping[str, float], count: int) -> list[SimilarUser]:
        """The other users whose links have the highest cosine with this user's current `links`."""
        vector = self.vector(links)
        scores = self.links @ vector / max(np.linalg.norm(vector), 1e-12)
        best = np.argsort(-scores, kind="stable")[: count + 1]
        rows = [row for row in best if scores[row] > 0 and self.users[row] != user][:count]
        return [SimilarUser(self.users[r], round(float(scores[r]), 4), self._shared(r, vector)) for r in rows]

    def vector(self, links: Mapping[str, float]) -> np.ndarray:
        vector = np.zeros(len(self.keys), np.float32)
        for key in links.keys() & self._column_of.keys():
            vector[self._column_of[key]] = links[key] * self.idf[self._column_of[key]]
        return vector

    def _shared(self, row: int, vector: np.ndarray) -> tuple[str, ...]:
        theirs = self.links[[row]]
        weights = theirs.data * vector[theirs.indices]
        best = [index for index in np.argsort(-weights, kind="stable")[:MAX_SHARED_SHOWN] if weights[index]]
        return tuple(self.names[column] for column in theirs.indices[best])

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self.keys)}


class InterestLinker:
    """Turns users' events into weighted links, and collects a name for each node."""

    def __init__(self, store: Store, catalogue: Catalogue) -> None:
        self.names: dict[str, str] = {}
        self._store = store
        self._catalogue = catalogue
        self._phrase_keys: dict[str, str] = {}
        self._topics_by_row: dict[int, list[str]] = {}

    def links(self, events: Sequence[Event]) -> dict[str, float]:
        """One user's strongest links: a weight by node key."""
        links: dict[str, float] = defaultdict(float)
        for item in (item for item, score in item_scores(events).items() if score > 0):
            row = self._catalogue.row_of.get(item)
            self.names[ITEM + item] = item if row is None else self._catalogue.documents[row].title or item
            links[ITEM + item] = 1
            for key in () if row is None else self._document_topics(row):
                links[key] += MENTION_WEIGHT
        scores = action_scores(events)
        positive = {event.id: event for row, event in enumerate(events) if scores.get(row, 1) > 0}
        for event in positive.values():
            for tag in () if item_of(event) in self._catalogue.row_of else event.tags:
                links[self._key(TOPIC, tag)] += MENTION_WEIGHT
        if text_ids := [event.id for event in events if full_text(event)]:
            self._add_extracted(links, events[0].user, text_ids, positive)
        strongest = sorted(links.items(), key=lambda link: -link[1])[:MAX_LINKS_PER_USER]
        return {key: weight**0.5 for key, weight in strongest}

    def _add_extracted(
        self, links: dict[str, float], user: str, ids: Sequence[str], positive: Collection[str]
    ) -> None:
        """Add the events' mentions, likes and dislikes. The latest signal about a topic wins."""
        for stored in self._store.events(user, ids):
            extraction = stored.analysis.extraction
            for mention in extraction.mentions if stored.event.id in positive else ():
                key = self._key(TOPIC, mention.name)
                if DISLIKE + key[1:] not in links:
                    links[key] += MENTION_WEIGHT
            for signal in extraction.signals:
                liked, disliked = self._key(TOPIC, signal.target), self._key(DISLIKE, signal.target)
                links.pop(disliked, None)
                weight = links.pop(liked, 0) + 1
                if not signal.withdrawn:
                    links[liked if signal.polarity == "like" else disliked] = weight

    def _document_topics(self, row: int) -> list[str]:
        """The keys of a document's tags, and of the entities that it shares with another document."""
        if row not in self._topics_by_row:
            stored, rows = self._catalogue.stored[row], self._catalogue.rows_by_topic
            topics = (t for t in stored.topics if t in stored.document.tags or len(rows[phrase_key(t)]) > 1)
            self._topics_by_row[row] = [self._key(TOPIC, topic) for topic in topics]
        return self._topics_by_row[row]

    def _key(self, kind: str, phrase: str) -> str:
        if phrase not in self._phrase_keys:
            self._phrase_keys[phrase] = phrase_key(phrase)
        key = kind + self._phrase_keys[phrase]
        self.names.setdefault(key, f"not {phrase}" if kind == DISLIKE else phrase)
        return key


def fit_interests(linker: InterestLinker, histories: Iterable[Sequence[Event]]) -> InterestGraph:
    """Link every user, and keep the nodes that two users or more share."""
    users, column_of = [], dict[str, int]()
    starts, columns, weights = array("q", [0]), array("i"), array("f")
    for events in histories:
        own = linker.links(events)
        users.append(events[0].user)
        columns.extend(column_of.setdefault(key, len(column_of)) for key in own)
        weights.extend(own.values())
        starts.append(len(columns))
    shape = len(users), len(column_of)
    links = sparse.csr_array((np.array(weights), np.array(columns), np.array(starts)), shape)
    user_counts = np.bincount(links.indices, minlength=len(column_of))
    shared = np.flatnonzero(user_counts > 1)
    keys = [key for key, count in zip(column_of, user_counts, strict=True) if count > 1]
    idf = np.log1p(len(users) / user_counts[shared]).astype(np.float32)
    weighted = normalize_rows(sparse.csr_array(links[:, shared].multiply(idf)))
    return InterestGraph(users, keys, [linker.names[key] for key in keys], idf, weighted)

"""How well each document suits one user, by their own history alone."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from personagraph.catalogue.index import Catalogue
from personagraph.graph import UserGraph
from personagraph.graph.restrictions import Restriction, restrictions, telling_terms
from personagraph.models.embedder import unit
from personagraph.records import Preference
from personagraph.records.events import wording
from personagraph.records.stored import Vectors
from personagraph.text.phrases import phrase_key
from personagraph.text.prose import shortened

# What a preference of full strength adds to a document that it names. What people say outweighs a guess.
SAID = {"like": 0.8, "dislike": -2.5}
INFERRED = {"like": 0.1, "dislike": -0.15}
OWN_ITEM = {"like": 0.2, "dislike": -2.5}
VERDICT = {1: 0.6, -1: -2.5}
MOST_INFERRED = 40
# What the cosine with the history as a whole adds.
OVERALL = 0.4
# Unrelated texts reach about this cosine.
UNRELATED = 0.1
WORTH_TELLING = 0.15
# To speak of a thing, or to choose it at all, shows some interest in its kind.
ATTENTION = 0.3
LATEST_EVENTS = 1000


class Tastes:
    def __init__(self, graph: UserGraph, catalogue: Catalogue) -> None:
        self._graph = graph
        self._catalogue = catalogue

    def scores(self) -> np.ndarray:
        """One a document. It is cheap, so that a shortlist can be drawn for `closeness`."""
        scores = np.zeros(len(self._catalogue))
        for _, weight, rows in self._named:
            scores[rows] += weight
        for id, verdict in self._graph.verdicts.documents.items():
            if id in self._catalogue.row_of:
                scores[self._catalogue.row_of[id]] += VERDICT[verdict]
        _, weights, vectors = self._interests
        if vectors.size:
            overall = unit((weights @ (vectors - self._catalogue.typical)).astype(np.float32))
            scores += OVERALL * self._catalogue.along(overall)
        return scores

    def closeness(self, rows: np.ndarray) -> np.ndarray:
        """How near each of these is to one event. A small interest counts as much as a large one."""
        pulls = self._pulls(rows)
        closeness: np.ndarray = pulls.max(axis=1, initial=0) + pulls.min(axis=1, initial=0)
        return closeness

    def allows(self, row: int) -> bool:
        document = self._catalogue.documents[row]
        return not any(rule.is_broken_by(wording(document), document.tags) for rule in self._rules)

    def reasons(self, row: int) -> Iterator[str]:
        if verdict := self._graph.verdicts.documents.get(self._catalogue.documents[row].id):
            yield f"you found it {'helpful' if verdict > 0 else 'unhelpful'}"
        for polarity in ("like", "dislike"):
            named = [p.target for p, _, rows in self._named if p.polarity == polarity and row in rows]
            if named:
                yield f"you {polarity} {', '.join(named[:3])}"
        pulls = self._pulls(np.array([row]))[0]
        if pulls.max(initial=0) > WORTH_TELLING:
            entry = self._graph.history[self._interests[0][pulls.argmax()]]
            yield f"close to “{shortened(entry.item_name or entry.text, 60)}” in your history"

    @cached_property
    def _rules(self) -> list[Restriction]:
        return restrictions(p for p in self._graph.preferences if p.constraint)

    @cached_property
    def _named(self) -> list[tuple[Preference, float, np.ndarray]]:
        """Each preference with its weight, and the rows of the documents that it is about."""
        catalogue, preferences = self._catalogue, self._graph.preferences
        inferred = [p for p in preferences if p.source == "behaviour" and not p.item][:MOST_INFERRED]
        found = [
            *(
                (p, SAID, self._about(p.target))
                for p in preferences
                if p.source != "behaviour" and not p.item
            ),
            *((p, INFERRED, catalogue.topics.get(phrase_key(p.target), ())) for p in inferred),
            *((p, OWN_ITEM, [catalogue.row_of[p.item]]) for p in preferences if p.item in catalogue.row_of),
        ]
        return [(p, by[p.polarity] * p.strength, np.asarray(rows)) for p, by, rows in found if len(rows)]

    def _about(self, target: str) -> np.ndarray:
        return self._catalogue.rows_with(telling_terms(target))

    @cached_property
    def _interests(self) -> tuple[np.ndarray, np.ndarray, Vectors]:
        """The rows of the user's own latest events, what each says for or against, and their vectors."""
        graph = self._graph
        against = {
            id for p in graph.preferences if p.polarity == "dislike" and not p.item for id in p.evidence
        }
        weights = {}
        for row in range(max(len(graph.history) - LATEST_EVENTS, 0), len(graph.history)):
            event = graph.history[row].event
            if event.role != "user" or event.kind in ("correction", "feedback") or row in graph.outdated:
                continue
            if (score := graph.action_scores.get(row)) is not None:
                weights[row] = score + ATTENTION * (1 + score) * (score > -ATTENTION / 2)
            elif event.id not in against:
                weights[row] = 2 * ATTENTION
        rows = np.array(list(weights), int)
        has_vectors = graph.vectors.passages.rows.size and self._catalogue.vectors.size
        vectors = graph.vectors.events(rows) if has_vectors else np.empty((len(rows), 0), np.float32)
        return rows, np.clip(list(weights.values()), -1, 1), vectors

    def _pulls(self, rows: np.ndarray) -> np.ndarray:
        """At [document, event], the event's weight times how far their cosine is above the usual."""
        _, weights, vectors = self._interests
        if not vectors.size:
            return np.zeros((len(rows), 0))
        usual = np.maximum(vectors @ self._catalogue.typical * self._trust, UNRELATED)
        pulls: np.ndarray = np.maximum(self._catalogue.centres[rows] @ vectors.T - usual, 0) * weights
        return pulls

    @property
    def _trust(self) -> float:
        """A handful of documents says little about what is usual."""
        return len(self._catalogue) / (len(self._catalogue) + 20)

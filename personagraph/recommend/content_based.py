"""Content-based scoring: how well each document suits one user, from their own history alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.constraints.rules import distinctive_terms
from personagraph.models.embedders import normalize
from personagraph.recommend.catalogue import Catalogue
from personagraph.recommend.interactions import PRIVATE_KINDS
from personagraph.records import Preference
from personagraph.records.caching import cached_property
from personagraph.records.stored import Vectors
from personagraph.text.formatting import shortened
from personagraph.text.terms import phrase_key

# What a preference of full strength adds to the documents that it names. Stated ones outweigh inferred ones.
STATED_WEIGHTS = {"like": 0.8, "dislike": -2.5}
INFERRED_WEIGHTS = {"like": 0.1, "dislike": -0.15}
ITEM_WEIGHTS = {"like": 0.2, "dislike": -2.5}
FEEDBACK_WEIGHTS = {1: 0.6, -1: -2.5}
# The weight of the similarity to the profile vector, which is the weighted mean of the events' vectors.
PROFILE_WEIGHT = 0.4
# Mentioning or choosing a thing shows some interest in it, even without a positive score.
BASE_INTEREST = 0.3
UNRELATED_COSINE = 0.1
# The mean of a small catalogue is unreliable. With this many documents it counts half.
HALF_WEIGHT_DOCUMENTS = 20
MIN_SCORE_FOR_REASON = 0.15
MAX_INFERRED = 40
MAX_EVENTS = 1000


@dataclass(frozen=True, eq=False)
class ContentScorer:
    graph: UserGraph
    catalogue: Catalogue

    def scores(self) -> np.ndarray:
        """Each document's score from the preferences, the feedback and the profile vector."""
        scores = np.zeros(len(self.catalogue))
        for _, weight, rows in self._preference_matches:
            scores[rows] += weight
        for id, feedback in self.graph.feedback.documents.items():
            if id in self.catalogue.row_of:
                scores[self.catalogue.row_of[id]] += FEEDBACK_WEIGHTS[feedback]
        _, weights, vectors = self._events
        if vectors.size:
            profile = normalize((weights @ (vectors - self.catalogue.mean_vector)).astype(np.float32))
            scores += PROFILE_WEIGHT * self.catalogue.centred_similarity(profile)
        return scores

    def nearest_event_scores(self, rows: np.ndarray) -> np.ndarray:
        """For a shortlist, the similarity to the nearest liked event less that to the nearest disliked one.

        Unlike the profile vector, this gives a minor interest as much weight as a major one.
        """
        scores = self._event_scores(rows)
        return np.asarray(scores.max(axis=1, initial=0) + scores.min(axis=1, initial=0))

    def reasons(self, row: int) -> Iterator[str]:
        if feedback := self.graph.feedback.documents.get(self.catalogue.documents[row].id):
            yield f"you found it {'helpful' if feedback > 0 else 'unhelpful'}"
        matching = [preference for preference, _, rows in self._preference_matches if row in rows]
        for polarity in ("like", "dislike"):
            if targets := [p.target for p in matching if p.polarity == polarity]:
                yield f"you {polarity} {', '.join(targets[:3])}"
        scores = self._event_scores(np.array([row]))[0]
        if scores.max(initial=0) > MIN_SCORE_FOR_REASON:
            entry = self.graph.history[self._events[0][scores.argmax()]]
            yield f"close to “{shortened(entry.item_name or entry.text, 60)}” in your history"

    @cached_property
    def _preference_matches(self) -> list[tuple[Preference, float, np.ndarray]]:
        """Each preference with its weight, and the rows of the documents that it names."""
        catalogue, preferences = self.catalogue, self.graph.preferences
        stated = [p for p in preferences if p.source != "behaviour" and not p.item]
        # What a limit names and yet allows is "peanut-free", or no food at all.
        stated = [p for p in stated if not (p.constraint and p.polarity == "dislike")]
        inferred = [p for p in preferences if p.source == "behaviour" and not p.item][:MAX_INFERRED]
        rows_of_items = ((p, [catalogue.row_of[p.item]]) for p in preferences if p.item in catalogue.row_of)
        matches = [
            *((p, STATED_WEIGHTS, catalogue.rows_with(distinctive_terms(p.target))) for p in stated),
            *((p, INFERRED_WEIGHTS, catalogue.rows_by_topic.get(phrase_key(p.target), ())) for p in inferred),
            *((p, ITEM_WEIGHTS, rows) for p, rows in rows_of_items),
        ]
        return [(p, by[p.polarity] * p.strength, np.asarray(rows)) for p, by, rows in matches if len(rows)]

    @cached_property
    def _events(self) -> tuple[np.ndarray, np.ndarray, Vectors]:
        """The rows of the user's latest events, their weights from -1 to 1, and their vectors."""
        graph = self.graph
        dislikes = (p for p in graph.preferences if p.polarity == "dislike" and not p.item)
        dislike_evidence = {id for preference in dislikes for id in preference.evidence}
        dislike_evidence.update(id for limit in graph.limits for id in limit.fact.evidence)
        weights = {}
        for row in np.flatnonzero(graph.visible)[-MAX_EVENTS:].tolist():
            event = graph.history[row].event
            if event.role != "user" or event.kind in PRIVATE_KINDS or row in graph.outdated:
                continue
            if (score := graph.action_scores.get(row)) is not None:
                weights[row] = score + BASE_INTEREST * (1 + score) * (score > -BASE_INTEREST / 2)
            elif event.id not in dislike_evidence:
                weights[row] = 2 * BASE_INTEREST
        rows = np.array(list(weights), int)
        has_vectors = graph.vectors.passages.rows.size and self.catalogue.passage_vectors.size
        vectors = graph.vectors.events(rows) if has_vectors else np.empty((len(rows), 0), np.float32)
        return rows, np.clip(list(weights.values()), -1, 1), vectors

    def _event_scores(self, rows: np.ndarray) -> np.ndarray:
        """At [document, event], the event's weight times how far their cosine is above the baseline."""
        catalogue, (_, weights, vectors) = self.catalogue, self._events
        if not vectors.size:
            return np.zeros((len(rows), 0))
        shrinkage = len(catalogue) / (len(catalogue) + HALF_WEIGHT_DOCUMENTS)
        baseline = np.maximum(vectors @ catalogue.mean_vector * shrinkage, UNRELATED_COSINE)
        return np.asarray(np.maximum(catalogue.document_vectors[rows] @ vectors.T - baseline, 0) * weights)

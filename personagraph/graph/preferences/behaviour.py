"""Scoring what a user does, and inferring preferences for the tags and concepts that their items share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from personagraph.graph.confidence import memory_id
from personagraph.graph.entities.index import EntityIndex
from personagraph.graph.history import History, HistoryEntry
from personagraph.graph.preferences.ratings import RatingBaseline, own_ratings, rating_baseline
from personagraph.records import Event, Polarity, Preference
from personagraph.records.extraction import THE_USER
from personagraph.text.terms import phrase_key

# The score of one action, from -1 to 1. A rating is scored by its value instead.
ACTION_SCORES = {
    "like": 0.8,
    "purchase": 0.5,
    "wishlist": 0.35,
    "search": 0.25,
    "click": 0.15,
    "view": 0.15,
    "skip": -0.2,
    "return": -0.4,
    "dislike": -0.8,
}
# Explicit feedback, which replaces all earlier actions on the same item.
EXPLICIT_KINDS = ("rating", "like", "dislike", "return")
# A topic preference needs this many items or searches, this share of their weight on one side, and this
# many standard errors beyond what the topic's frequency in the catalogue predicts.
MIN_ITEMS = {"category": 2, "other": 3}
MIN_AGREEMENT = 0.4
MIN_Z_SCORE = 0.6
# Added to a topic's variance, so that two weak actions do not make a preference.
PRIOR_VARIANCE = 0.1
# A topic inferred from items is weaker than one that the user names, and a concept weaker than a tag.
MAX_STRENGTH = {"category": 0.85, "other": 0.6}
# So a tag reaches the profile with three items, and a concept with four.
CONFIDENCE_PER_ITEM = {"category": 0.4, "other": 0.3}


def action_scores(events: Sequence[Event]) -> dict[int, float]:
    """The score of each of the user's own actions, from -1 to 1, by row."""
    baseline = rating_baseline(own_ratings(events))
    return {row: score for row, e in enumerate(events) if (score := action_score(e, baseline)) is not None}


def action_score(event: Event, baseline: RatingBaseline) -> float | None:
    if event.role != "user":
        return None
    if event.kind == "rating":
        return baseline.score(event)
    # "message" is the default kind, so one with an item and no text is really a view.
    is_view = event.kind == "message" and event.item and not event.text
    return ACTION_SCORES.get("view" if is_view else event.kind)


@dataclass(frozen=True, eq=False)
class ActionIndex:
    """The `rows` of the user's own actions, with their scores. `items` and `names` are numbers, or -1."""

    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    is_explicit: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    items: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    names: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    numbers: Mapping[str, int] = field(default_factory=dict)

    def extended(
        self, entries: Sequence[tuple[int, HistoryEntry]], baseline: RatingBaseline
    ) -> "ActionIndex":
        scored = [
            (row, e, score) for row, e in entries if (score := action_score(e.event, baseline)) is not None
        ]
        if not scored:
            return self
        numbers = dict(self.numbers)

        def number(name: str | None) -> int:
            return numbers.setdefault(name, len(numbers)) if name else -1

        return ActionIndex(
            np.append(self.rows, [row for row, _, _ in scored]),
            np.append(self.scores, [score for _, _, score in scored]),
            np.append(self.is_explicit, [entry.event.kind in EXPLICIT_KINDS for _, entry, _ in scored]),
            np.append(self.items, [number(entry.event.item or entry.item_name) for _, entry, _ in scored]),
            np.append(self.names, [number(entry.item_name) for _, entry, _ in scored]),
            numbers,
        )

    @property
    def standing(self) -> np.ndarray:
        """The places of the actions that no later explicit feedback on the same item replaces."""
        last_explicit, named = np.zeros(len(self.numbers) + 1, int), self.is_explicit & (self.items >= 0)
        np.maximum.at(last_explicit, self.items[named], self.rows[named])
        return np.flatnonzero(self.rows >= last_explicit[self.items])


def topic_keys(actions: ActionIndex, index: EntityIndex) -> set[str]:
    """The catalogue's keys for the topics that are on enough of the actions to be a preference."""
    counts = np.bincount(index.links[actions.rows].indices, minlength=len(index.names))
    columns = np.flatnonzero((counts >= min(MIN_ITEMS.values())) & ~index.has_type("item"))
    return {phrase_key(index.names[column]) for column in columns.tolist()}


def topic_preferences(
    history: History,
    actions: ActionIndex,
    index: EntityIndex,
    topic_shares: Mapping[str, float],
    weights: np.ndarray,
) -> dict[str, Preference]:
    """By entity key, the topics that the user likes or dislikes more than their frequency explains.

    `weights` has the decay of each action.
    """
    standing = actions.standing
    rows, scores = actions.rows[standing], (actions.scores * weights)[standing]
    names = np.where(actions.names[standing] >= 0, actions.names[standing], -1 - rows)
    by_topic, total, preferences = index.links[rows].tocsc(), scores.sum(), {}
    least = np.where(index.has_type("category"), MIN_ITEMS["category"], MIN_ITEMS["other"])
    for column in np.flatnonzero((np.diff(by_topic.indptr) >= least) & ~index.has_type("item")).tolist():
        name, kind = index.names[column], "category" if index.types[column] == "category" else "other"
        own = by_topic.indices[by_topic.indptr[column] : by_topic.indptr[column + 1]]
        # With no catalogue, the expected share is half of the topic's share in this history.
        share = topic_shares.get(phrase_key(name), len(own) / len(rows) / 2)
        if z := _z_score(scores[own], share * total):
            own = own[scores[own] * z > 0]
            if (items := len(np.unique(names[own]))) >= MIN_ITEMS[kind]:
                strength = MAX_STRENGTH[kind] * z / (abs(z) + 1)
                confidence = 1 - (1 - CONFIDENCE_PER_ITEM[kind]) ** items
                evidence = rows[own[np.lexsort((-rows[own], -abs(scores[own])))]].tolist()
                preferences[index.keys[column]] = _topic_preference(
                    name, strength, confidence, evidence, history
                )
    return preferences


def _z_score(scores: np.ndarray, expected: float) -> float:
    """How far the total is from the expected one. It is 0 if that is not far, or the scores disagree."""
    total = scores.sum()
    z = float((total - expected) / math.sqrt(scores @ scores + PRIOR_VARIANCE))
    agree = abs(total) >= MIN_AGREEMENT * abs(scores).sum() and z * total > 0
    return z if agree and abs(z) >= MIN_Z_SCORE else 0


def _topic_preference(
    name: str, strength: float, confidence: float, rows: list[int], history: History
) -> Preference:
    """A negative `strength` makes a dislike. `rows` has the evidence, the best first."""
    polarity: Polarity = "like" if strength > 0 else "dislike"
    return Preference(
        target=name,
        polarity=polarity,
        strength=round(abs(strength), 4),
        constraint=False,
        source="behaviour",
        item=None,
        since=next(filter(None, (history[row].event.time for row in sorted(rows))), None),
        until=None,
        evidence=tuple(map(history.ids.__getitem__, rows)),
        id=memory_id(THE_USER, f"{polarity}s ", name, 0),
        confidence=round(confidence, 4),
        quote=history[rows[0]].text,
    )

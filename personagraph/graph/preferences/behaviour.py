"""Scoring what a user does, and inferring preferences for the tags and concepts that their items share."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from personagraph.graph.confidence import memory_id
from personagraph.graph.entities.index import EntityIndex
from personagraph.graph.history import Decay, HistoryEntry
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


def topic_keys(scores: Mapping[int, float], index: EntityIndex) -> set[str]:
    """The catalogue's keys for the topics of the scored events."""
    columns = np.unique(index.links[np.fromiter(scores, int)].indices)
    return {phrase_key(index.names[column]) for column in columns if index.types[column] != "item"}


def topic_preferences(
    history: Sequence[HistoryEntry],
    scores: Mapping[int, float],
    index: EntityIndex,
    topic_shares: Mapping[str, float],
    decay: Decay,
) -> dict[str, Preference]:
    """By entity key, the topics that the user likes or dislikes more than their frequency explains."""
    current = _without_superseded(history, scores)
    decayed = {row: score * decay(history[row].event.time) for row, score in current.items()}
    by_topic: dict[int, dict[int, float]] = defaultdict(dict)
    for row, score in decayed.items():
        for column in index.of_event(row).tolist():
            by_topic[column][row] = score
    total, keys, preferences = sum(decayed.values()), list(index.column_of), {}
    for column, topic_scores in by_topic.items():
        name, kind = index.names[column], "category" if index.types[column] == "category" else "other"
        if index.types[column] == "item" or len(topic_scores) < MIN_ITEMS[kind]:
            continue
        # With no catalogue, the expected share is half of the topic's share in this history.
        share = topic_shares.get(phrase_key(name), len(topic_scores) / len(decayed) / 2)
        if z := _z_score(list(topic_scores.values()), share * total):
            strength = MAX_STRENGTH[kind] * z / (abs(z) + 1)
            rows = sorted(
                (r for r in topic_scores if topic_scores[r] * z > 0),
                key=lambda r: (-abs(topic_scores[r]), -r),
            )
            if (items := len({history[row].item_name or row for row in rows})) >= MIN_ITEMS[kind]:
                confidence = 1 - (1 - CONFIDENCE_PER_ITEM[kind]) ** items
                preferences[keys[column]] = _topic_preference(
                    name, strength, confidence, [history[row] for row in rows]
                )
    return preferences


def _without_superseded(history: Sequence[HistoryEntry], scores: Mapping[int, float]) -> dict[int, float]:
    """The scores without those that later explicit feedback on the same item replaces."""
    items = {row: history[row].event.item or history[row].item_name for row in scores}
    last_explicit = {
        item: row for row, item in items.items() if item and history[row].event.kind in EXPLICIT_KINDS
    }
    return {row: score for row, score in scores.items() if row >= last_explicit.get(items[row] or "", 0)}


def _z_score(scores: list[float], expected: float) -> float:
    """How far the total is from the expected one. It is 0 if that is not far, or the scores disagree."""
    total = sum(scores)
    z = (total - expected) / math.sqrt(sum(score**2 for score in scores) + PRIOR_VARIANCE)
    agree = abs(total) >= MIN_AGREEMENT * sum(map(abs, scores)) and z * total > 0
    return z if agree and abs(z) >= MIN_Z_SCORE else 0


def _topic_preference(
    name: str, strength: float, confidence: float, evidence: Sequence[HistoryEntry]
) -> Preference:
    """A negative `strength` makes a dislike."""
    polarity: Polarity = "like" if strength > 0 else "dislike"
    return Preference(
        target=name,
        polarity=polarity,
        strength=round(abs(strength), 4),
        constraint=False,
        source="behaviour",
        item=None,
        since=min((entry.event.time for entry in evidence if entry.event.time), default=None),
        until=None,
        evidence=tuple(entry.event.id for entry in evidence),
        id=memory_id(THE_USER, f"{polarity}s ", name, 0),
        confidence=round(confidence, 4),
        quote=evidence[0].text,
    )

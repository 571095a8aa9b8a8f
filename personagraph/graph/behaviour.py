"""Preferences that show in what a user does: for items, and for the tags and concepts that items share."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from personagraph.graph.ageing import Ageing
from personagraph.graph.entities import EntityIndex
from personagraph.graph.history import Entry
from personagraph.graph.ratings import Habit, habit_of, own_ratings
from personagraph.records import Event, Preference
from personagraph.text.phrases import phrase_key

# How much one action says, from -1 to 1. A rating says what its value does.
WEIGHTS = {
    "like": 0.8,
    "purchase": 0.5,
    "search": 0.25,
    "click": 0.15,
    "view": 0.15,
    "skip": -0.2,
    "dislike": -0.8,
}
VERDICTS = ("rating", "like", "dislike")
# What a taste must show: this many events, this share of their weight on one side, and this many
# standard errors beyond what the topic's commonness would give.
FEWEST_EVENTS = {"category": 2, "other": 3}
LEAST_AGREEMENT = 0.4
LEAST_SURPRISE = 0.6
# Added to a topic's variance, so that two faint signals do not make a taste.
DOUBT = 0.1
# A topic inferred from items is weaker than one that the user names, and a concept weaker than a tag.
STRONGEST_TASTE = {"category": 0.85, "other": 0.6}


def action_scores(events: Sequence[Event]) -> dict[int, float]:
    """What each of the user's own actions says, by row."""
    habit = habit_of(own_ratings(events))
    return {row: score for row, e in enumerate(events) if (score := action_score(e, habit)) is not None}


def action_score(event: Event, habit: Habit) -> float | None:
    if event.role != "user":
        return None
    if event.kind == "rating":
        return habit.score(event)
    # An event that names an item and says nothing else has the default kind.
    return WEIGHTS.get("view" if event.kind == "message" and event.item and not event.text else event.kind)


def topic_tastes(
    history: Sequence[Entry],
    scores: Mapping[int, float],
    index: EntityIndex,
    topic_shares: Callable[[Collection[str]], Mapping[str, float]],
    ageing: Ageing,
) -> dict[str, Preference]:
    """By key, the topics that the user favours or shuns beyond how common they are in the catalogue."""
    standing = _standing(history, scores)
    aged = {row: score * ageing(history[row].event.time) for row, score in standing.items()}
    by_topic: dict[int, dict[int, float]] = defaultdict(dict)
    for row, score in aged.items():
        for column in index.of_event(row).tolist():
            by_topic[column][row] = score
    catalogue_keys = {column: phrase_key(index.names[column]) for column in by_topic}
    shares = topic_shares(set(catalogue_keys.values())) if by_topic else {}
    total = sum(aged.values())
    keys, tastes = list(index.column_of), {}
    for column, found in by_topic.items():
        # With no catalogue to ask, half of a topic's share in this history is put down to its being common.
        share = shares.get(catalogue_keys[column], len(found) / len(aged) / 2)
        kind = "category" if index.types[column] == "category" else "other"
        if (
            index.types[column] != "item"
            and len(found) >= FEWEST_EVENTS[kind]
            and (surprise := _surprise(list(found.values()), share * total))
        ):
            strength = STRONGEST_TASTE[kind] * abs(surprise) / (abs(surprise) + 1)
            tastes[keys[column]] = _taste(
                index.names[column], math.copysign(strength, surprise), found, history
            )
    return tastes


def _standing(history: Sequence[Entry], scores: Mapping[int, float]) -> dict[int, float]:
    """The scores without those that a later verdict on the same item replaces."""
    items = {row: history[row].event.item or history[row].item_name for row in scores}
    last_verdict = {item: row for row, item in items.items() if item and history[row].event.kind in VERDICTS}
    return {row: score for row, score in scores.items() if row >= last_verdict.get(items[row] or "", 0)}


def _surprise(scores: list[float], expected: float) -> float:
    """A signed z-score of the topic's total against the expected one, or 0 where that shows no taste."""
    total = sum(scores)
    surprise = (total - expected) / math.sqrt(sum(score**2 for score in scores) + DOUBT)
    agreed = abs(total) >= LEAST_AGREEMENT * sum(map(abs, scores)) and surprise * total > 0
    return surprise if agreed and abs(surprise) >= LEAST_SURPRISE else 0


def _taste(name: str, signed: float, scores: Mapping[int, float], history: Sequence[Entry]) -> Preference:
    rows = sorted(
        (row for row in scores if scores[row] * signed > 0), key=lambda row: (-abs(scores[row]), -row)
    )
    return Preference(
        target=name,
        polarity="like" if signed > 0 else "dislike",
        strength=round(abs(signed), 4),
        constraint=False,
        source="behaviour",
        item=None,
        since=history[min(rows)].event.time,
        until=None,
        evidence=tuple(history[row].event.id for row in rows),
    )

"""The topic of each preference and fact, and which events are small talk."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from personagraph.graph.confidence import MIN_CONFIDENCE
from personagraph.graph.entities.names import NameIndex
from personagraph.graph.event_graph import EventGraph
from personagraph.graph.facts.relations import PARTNERS, is_companion
from personagraph.models.topics import SMALL_TALK, Classifier, topic_of
from personagraph.records import Fact, Preference
from personagraph.records.stored import Vectors

MemoryT = TypeVar("MemoryT", Fact, Preference)

# A sentence may hold several things, so a memory's own words count for more.
QUOTE_WEIGHT = 0.5
# Below this score, the nearest topic is more often wrong than right.
MIN_FIT = 1.15
# A relation leaves only the topics whose labels start so, or none. "pets/" is a whole group.
TOPICS_OF = {
    "has_condition": ("health/",),
    **dict.fromkeys(["works_at", "works_as"], ("work/Job and career",)),
    **dict.fromkeys(["studies_at", "studied_at"], ("education/School",)),
    **dict.fromkeys(["comes_from", "born_in", "grew_up_in"], ("identity/Heritage",)),
    **dict.fromkeys(["is_named", "is_aged", "instructs"], ()),
    **dict.fromkeys(PARTNERS, ("family and friends/Partners",)),
    **dict.fromkeys(["has_son", "has_daughter", "has_child", "has_baby"], ("family and friends/Children",)),
    **dict.fromkeys(
        ["has_friend", "has_neighbour", "has_roommate", "has_flatmate"], ("family and friends/Friends",)
    ),
    **dict.fromkeys(["has_boss", "has_manager", "has_colleague", "has_client"], ("work/Office",)),
    **dict.fromkeys(["has_doctor", "has_dentist", "has_therapist"], ("health/Doctors",)),
    "takes": ("health/Medication",),
    "studies": ("education/",),
    "speaks": ("education/Languages",),
    "lives_in": ("home/Where",),
    "visited": ("travel/",),
    "has_pet": ("pets/",),
}
OTHER_PEOPLE = (
    "family and friends/Family",
    "family and friends/Friends",
    "work/Office",
    "education/Teaching",
)
# An event is small talk if that fits it, and by this much better than any topic does.
SMALL_TALK_MARGIN = 0.35
# How sharply a vector's vote goes to its best topics.
SHARPNESS = 6


def phrase_of(memory: Fact | Preference) -> str | None:
    """The words whose vector shows a memory's topic, unless its relation or its event does."""
    if isinstance(memory, Preference):
        return None if memory.item else memory.target
    if memory.relation == "has_pet":
        return memory.value if memory.value.islower() else None
    if memory.relation in TOPICS_OF and not any(
        prefix.endswith("/") for prefix in TOPICS_OF[memory.relation]
    ):
        return None
    return memory.relation.removeprefix("has_") if is_companion(memory.relation) else memory.value


def find_topics(
    memories: Sequence[Fact | Preference], quotes: Vectors, names: NameIndex, topics: Classifier
) -> list[str | None]:
    """`quotes` has the vector of the sentence behind each memory."""
    if not quotes.size or not topics.centres.any():
        return [None] * len(memories)
    vectors = QUOTE_WEIGHT * quotes
    phrases = {
        number: phrase
        for number, m in enumerate(memories)
        if (phrase := phrase_of(m)) and phrase in names.row_of
    }
    if phrases:
        vectors[list(phrases)] += names.vectors_of(phrases.values())
    scores = topics.scores(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))
    scores[:, topics.within([SMALL_TALK])] = 0
    relations = np.array([memory.relation if isinstance(memory, Fact) else "" for memory in memories])
    for relation in set(relations.tolist()):
        if (allowed := TOPICS_OF.get(relation, OTHER_PEOPLE if is_companion(relation) else None)) is not None:
            rows = relations == relation  # the best of the topics left is taken, however little it fits
            scores[rows] = np.where(topics.within(allowed), scores[rows] - scores.min() + 2 * MIN_FIT, 0)
    best = zip(scores.argmax(axis=1).tolist(), (scores.max(axis=1) >= MIN_FIT).tolist(), strict=True)
    return [topic_of(topics.labels[label]) if fits else None for label, fits in best]


def topic_votes(vectors: np.ndarray, topics: Classifier) -> np.ndarray:
    """Each vector's shares among the topics. What is left of 1 goes to there being none."""
    odds = np.exp(SHARPNESS * (topics.scores(vectors) - 1)) * ~topics.within([SMALL_TALK])
    return np.asarray(
        odds / (1 + odds.sum(axis=1, keepdims=True)) * topics.centres.any() * bool(vectors.size)
    )


def group_shares(vector: Vectors, topics: Classifier | None) -> defaultdict[str, float]:
    """The vector's share in each group of topics, such as "food"."""
    shares = defaultdict[str, float](float)
    if topics:
        for group, vote in zip(
            topics.group_names, topic_votes(vector[None], topics)[0].tolist(), strict=True
        ):
            shares[group] += vote
    return shares


def is_about_food(vector: Vectors, topics: Classifier) -> bool:
    scores = topics.scores(vector[None])[0]
    return bool(scores.max() >= MIN_FIT and topics.labels[scores.argmax()].startswith("food/"))


def small_talk(graph: EventGraph, topics: Classifier) -> np.ndarray:
    """Whether each event is a message with no subject. That depends on the event alone."""
    scores, is_idle = topics.scores(graph.vectors.events()), topics.within([SMALL_TALK])
    idle, best = scores[:, is_idle].max(axis=1), scores[:, ~is_idle].max(axis=1)
    found = (idle >= 1) & (idle >= best + SMALL_TALK_MARGIN)
    for row in np.flatnonzero(found).tolist():
        entry = graph.history[row]
        surest = max(
            [0, *(s.confidence for s in entry.extraction.signals), *(c.confidence for c in entry.claims)]
        )
        found[row] = entry.event.kind == "message" and not entry.event.item and surest < MIN_CONFIDENCE
    return np.asarray(found)

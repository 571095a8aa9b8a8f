"""Predicting a label: a text classifier fitted on all users, weighted by this user's recent labels."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy  # it loads `special` at its first use

from personagraph.graph import UserGraph
from personagraph.models.embedders import Embed
from personagraph.recommend.interactions import MIN_USERS, histories, own_events
from personagraph.recommend.prediction.classifier import (
    Classifier,
    Vocabulary,
    fit_classifier,
    fit_vocabulary,
)
from personagraph.recommend.prediction.examples import (
    Examples,
    crowd_examples,
    own_examples,
    quoted,
    with_width,
)
from personagraph.records import Event, Prediction
from personagraph.records.settings import Part
from personagraph.records.stored import Vectors
from personagraph.stores import Store

MAX_LABELS = 100
INVERSE_PENALTY = 20
# A label that the user gave this many labels ago counts a quarter.
QUARTER_WEIGHT_AGE = 10
# Below 1, a rare label gains less from being used often by this user.
PRIOR_POWER = 0.9
# With this many examples, the classifier counts as much as embedding similarity does.
HALF_WEIGHT_EXAMPLES = 30
INVERSE_TEMPERATURE = 15


@dataclass(frozen=True, eq=False)
class LabelModel:
    """A classifier for the commonest labels, with each label's number of examples and of users."""

    labels: list[str]
    example_counts: np.ndarray = field(metadata={"saved_as": "examples"})
    user_counts: np.ndarray = field(metadata={"saved_as": "users"})
    vocabulary: Vocabulary
    classifier: Classifier

    def probabilities(self, text: str, vector: Vectors) -> dict[str, float]:
        if not self.labels:
            return {}
        dense = with_width(vector, len(self.classifier.weights) - len(self.vocabulary.hashes))
        features = self.vocabulary.features([text], dense[np.newaxis])
        return dict(zip(self.labels, self.classifier.probabilities(features)[0], strict=True))


def fit_labels(store: Store) -> LabelModel:
    sample = crowd_examples(store, map(_labelled, histories(store)))
    counts = Counter(event.label or "" for event in sample.events)
    class_of = {label: index for index, (label, _) in enumerate(counts.most_common(MAX_LABELS))}
    rows = [row for row, event in enumerate(sample.events) if event.label in class_of]
    kept = Examples([sample.entries[row] for row in rows], sample.vectors[rows])
    users = Counter(label for label, _ in {(event.label, event.user) for event in kept.events})
    user_counts = np.array([users[label] for label in class_of])
    vocabulary = fit_vocabulary(kept.texts, with_pairs=False)
    classes = np.array([class_of[event.label or ""] for event in kept.events], int)
    classifier = fit_classifier(vocabulary.features(kept.texts, kept.vectors), classes, INVERSE_PENALTY)
    return LabelModel(list(class_of), np.bincount(classes), user_counts, vocabulary, classifier)


def own_labelled(graph: UserGraph) -> Examples:
    return own_examples(graph, _labelled(own_events(entry.event for entry in graph.history)))


def label_options(model: LabelModel, own: Examples) -> list[str]:
    """The user's own labels, and those that enough users share for anyone to see them."""
    public = (label for label, n in zip(model.labels, model.user_counts, strict=True) if n >= MIN_USERS)
    return sorted({*public, *(event.label or "" for event in own.events)})


def predict_label(
    model: LabelModel,
    own: Examples,
    text: str,
    vector: Vectors,
    options: Sequence[str],
    embed: Embed,
    without: Collection[Part],
) -> Prediction[str]:
    """The option with the highest P(label | text) * P(label | user) / P(label)."""
    if not options:
        return Prediction(None, 0.0, "Neither you nor enough other users have used a label. Pass labels=.")
    own = Examples([], own.vectors[:0]) if "history" in without else own
    classified = {} if "crowd" in without else model.probabilities(text, vector)
    counts = dict(zip(model.labels, model.example_counts, strict=True)) if classified else {}
    examples = np.array([counts.get(label, 0) for label in options], float)
    prior = (examples + 1) / (examples + 1).sum()
    has_label = np.array([[event.label == label for label in options] for event in own.events], bool)
    has_label = has_label.reshape(-1, len(options))

    similarity = np.where(has_label, own.similarity(vector)[:, np.newaxis], -1).max(axis=0, initial=-1)
    by_similarity = scipy.special.softmax(
        INVERSE_TEMPERATURE * np.maximum(similarity, embed(options) @ vector)
    )
    weight = examples.sum() / (examples.sum() + HALF_WEIGHT_EXAMPLES) * (examples > 0)
    by_classifier = np.array([classified.get(label, 0) for label in options])
    by_text = weight * by_classifier + (1 - weight) * by_similarity

    recency = 1 / (1 + np.arange(len(has_label))[::-1] / QUARTER_WEIGHT_AGE) ** 2
    by_user = recency @ has_label * len(has_label) / max(recency.sum(), 1) + prior
    scores = by_text * by_user / prior**PRIOR_POWER + 1e-12
    best, nearest = int(scores.argmax()), own.nearest(vector)

    uses = has_label[:, best].sum()
    reasons = [f"you used it for {uses:,} of {len(has_label):,}"] if uses else []
    reasons += [f"such as {quoted(entry)}" for entry in nearest if entry.event.label == options[best]][:1]
    reasons.append(f"the text alone suggests {options[by_text.argmax()]}")
    confidence = round(float(scores[best] / scores.sum()), 4)
    return Prediction(options[best], confidence, "; ".join(reasons), tuple(e.event.id for e in nearest))


def _labelled(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.label]

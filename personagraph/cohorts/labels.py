"""Predicting a label: what the text suggests to the crowd, weighed by this user's habits."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from personagraph.cohorts.examples import Examples, as_wide, crowd_examples, own_examples, quoted
from personagraph.cohorts.logs import FEWEST_USERS, histories, own_events
from personagraph.cohorts.texts import Classifier, Vocabulary, fit_classifier, fit_vocabulary
from personagraph.graph import UserGraph
from personagraph.records import Event, Prediction
from personagraph.records.settings import Part
from personagraph.records.stored import Vectors
from personagraph.stores import Store

MOST_LABELS = 100
LOOSENESS = 20
# So many labels back, one counts a quarter among the user's habits.
FAR_BACK = 10
# Below 1, a rare label gains less from being this user's habit.
PRIOR_POWER = 0.9
# With this many examples, the classifier counts as much as likeness does. Likeness is a cosine times this.
HALF_TRUST = 30
SHARPNESS = 15


@dataclass(frozen=True, eq=False)
class LabelModel:
    """`examples` and `users` count those of each label."""

    labels: list[str]
    examples: np.ndarray
    users: np.ndarray
    vocabulary: Vocabulary
    classifier: Classifier

    @property
    def common(self) -> list[str]:
        """The labels that may be shown to anyone."""
        return [label for label, users in zip(self.labels, self.users, strict=True) if users >= FEWEST_USERS]

    def chances(self, text: str, vector: Vectors) -> dict[str, float]:
        if not self.labels:
            return {}
        dense = as_wide(vector, len(self.classifier.weights) - len(self.vocabulary.hashes))
        chances = self.classifier.chances(self.vocabulary.features([text], dense[np.newaxis]))[0]
        return dict(zip(self.labels, chances, strict=True))


def fit_labels(store: Store) -> LabelModel:
    found = crowd_examples(store, map(_labelled, histories(store)))
    counts = Counter(event.label or "" for event in found.events)
    number = {label: n for n, (label, _) in enumerate(counts.most_common(MOST_LABELS))}
    rows = [row for row, event in enumerate(found.events) if event.label in number]
    kept = Examples([found.entries[row] for row in rows], found.vectors[rows])
    users = Counter(label for label, _ in {(event.label, event.user) for event in kept.events})
    vocabulary = fit_vocabulary(kept.texts, with_pairs=False)
    classes = np.array([number[event.label or ""] for event in kept.events], int)
    classifier = fit_classifier(vocabulary.features(kept.texts, kept.vectors), classes, LOOSENESS)
    return LabelModel(
        list(number),
        np.bincount(classes),
        np.array([users[label] for label in number]),
        vocabulary,
        classifier,
    )


def own_labelled(graph: UserGraph) -> Examples:
    return own_examples(graph, _labelled(own_events(entry.event for entry in graph.history)))


def label_options(model: LabelModel, own: Examples) -> list[str]:
    return sorted({*model.common, *(event.label or "" for event in own.events)})


def predict_label(
    model: LabelModel,
    own: Examples,
    text: str,
    vector: Vectors,
    options: Sequence[str],
    embed: Callable[[Sequence[str]], Vectors],
    without: Collection[Part],
) -> Prediction[str]:
    if not options:
        return Prediction(None, 0.0, "Neither you nor enough other users have used a label. Pass labels=.")
    own = Examples([], own.vectors[:0]) if "history" in without else own
    learnt = {} if "crowd" in without else model.chances(text, vector)
    counts = dict(zip(model.labels, model.examples, strict=True)) if learnt else {}
    examples = np.array([counts.get(label, 0) for label in options], float)
    prior = (examples + 1) / (examples + 1).sum()
    classes = np.array([[event.label == label for label in options] for event in own.events], bool)
    classes = classes.reshape(-1, len(options))

    similarity = np.where(classes, own.similarity(vector)[:, np.newaxis], -1).max(axis=0, initial=-1)
    likeness = special.softmax(SHARPNESS * np.maximum(similarity, embed(options) @ vector))
    trust = examples.sum() / (examples.sum() + HALF_TRUST) * (examples > 0)
    by_text = trust * np.array([learnt.get(label, 0) for label in options]) + (1 - trust) * likeness

    recency = 1 / (1 + np.arange(len(classes))[::-1] / FAR_BACK) ** 2
    habit = recency @ classes * len(classes) / max(recency.sum(), 1) + prior
    scores = by_text * habit / prior**PRIOR_POWER + 1e-12
    best = int(scores.argmax())
    nearest = own.nearest(vector)
    alike = [entry for entry in nearest if entry.event.label == options[best]]
    reasons = [
        *([f"you used it for {used:,} of {len(classes):,}"] if (used := classes[:, best].sum()) else []),
        *(f"such as {quoted(entry)}" for entry in alike[:1]),
        f"the text alone suggests {options[by_text.argmax()]}",
    ]
    confidence = round(float(scores[best] / scores.sum()), 4)
    return Prediction(options[best], confidence, "; ".join(reasons), tuple(e.event.id for e in nearest))


def _labelled(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.label]

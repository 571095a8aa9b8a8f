"""Classifying a text by topic, a name by its type and an item as food or not, from lists of examples."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from io import BytesIO
from typing import NamedTuple

import numpy as np

from personagraph.models.embedders import Embed, normalize
from personagraph.records import InputError
from personagraph.records.caching import cached_property
from personagraph.records.stored import Vectors

SMALL_TALK = "small talk"
# The centres for the default embedder, which benchmarks/fit_topics.py writes.
BUILT_IN = files(__package__).joinpath("centres.npz")
# A vector fits its nearest class if it is as near as all but this share of the examples are to theirs.
OUTLIER_SHARE = 0.12
# With an embedder that sorts fewer of the examples into their groups, nothing gets a class.
MIN_ACCURACY = 0.5
MIN_ACCURACY_OF_TWO = 0.85
RIDGE_PENALTY = 1.0


@dataclass(frozen=True, eq=False)
class Classifier:
    """A nearest-centroid classifier. A label is a group and one of its classes: "pets/Dogs".

    Scores are cosines about the `mean` of all examples, in units of the least at which a class fits.
    """

    labels: tuple[str, ...]
    mean: Vectors
    centres: Vectors

    def scores(self, vectors: Vectors) -> np.ndarray:
        """A row for each vector, and a column for each label. A vector of zeros fits nothing."""
        if vectors.shape[1] != len(self.mean):  # a history of numeric items has vectors of no width
            return np.zeros((len(vectors), len(self.labels)), np.float32)
        return np.asarray(
            normalize(vectors - self.mean) @ self.centres.T * vectors.any(axis=1, keepdims=True)
        )

    @cached_property
    def group_names(self) -> list[str]:
        """Each label's group, as records give it."""
        return [topic_of(label).partition("/")[0] for label in self.labels]

    @cached_property
    def groups(self) -> np.ndarray:
        """The number of each label's group."""
        return np.unique([label.partition("/")[0] for label in self.labels], return_inverse=True)[1]

    def within(self, prefixes: Iterable[str]) -> np.ndarray:
        """Whether each label starts with one of these."""
        wanted = tuple(prefixes)
        return np.array([label.startswith(wanted) for label in self.labels])


class Classifiers(NamedTuple):
    topics: Classifier
    types: Classifier
    items: Classifier

    @classmethod
    def empty(cls) -> "Classifiers":
        """Classifiers for which nothing fits."""
        labels = (tuple(_examples(name)) for name in cls._fields)
        return cls(
            *(Classifier(own, np.zeros(1, np.float32), np.zeros((len(own), 1), np.float32)) for own in labels)
        )

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Classifiers":
        with np.load(BytesIO(saved)) as arrays:
            rows = {name: arrays[name].astype(np.float32) for name in cls._fields}
        return cls(*(Classifier(tuple(_examples(name)), own[0], own[1:]) for name, own in rows.items()))


def fit_classifiers(embed: Embed) -> bytes:
    """The arrays that `Classifiers.from_bytes` reads. This embeds about 6,500 short texts."""
    file = BytesIO()
    topics, types = (_fit(_examples(name), embed).astype(np.float16) for name in ("topics", "types"))
    items = _fit_two(_examples("items"), embed).astype(np.float16)
    np.savez(file, topics=topics, types=types, items=items, examples=examples_digest())
    return file.getvalue()


@cache
def examples_digest() -> str:
    return blake2b(repr(list(map(_examples, Classifiers._fields))).encode(), digest_size=4).hexdigest()


def topics_named(names: Iterable[str]) -> frozenset[str]:
    """The topics that these words stand for. Each is a group, a topic, or both as in "pets/dogs"."""
    topics = {topic_of(label): set(topic_of(label).split("/")) for label in _examples("topics")}
    found: set[str] = set()
    for name in names:
        key = name.strip().lower()
        if not (named := {topic for topic, parts in topics.items() if key == topic or key in parts}):
            groups = ", ".join(dict.fromkeys(topic.partition("/")[0] for topic in topics))
            raise InputError(f"There is no topic {name!r}. Give a record's topic, or one of: {groups}.")
        found |= {*named, key}
    return frozenset(found)


def topic_of(label: str) -> str:
    """A label as records give it. Small talk has no parts there."""
    return SMALL_TALK if label.startswith(SMALL_TALK) else label.lower()


def heading_of(topic: str) -> str:
    """The name of a topic's group, as a title."""
    labels = (label for label in _examples("topics") if label.lower().startswith(topic.partition("/")[0]))
    group = next(labels).partition("/")[0]
    return group[0].upper() + group[1:]


@cache
def _examples(name: str) -> dict[str, list[str]]:
    lines = files(__package__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    found: dict[str, list[str]] = {}
    for label, examples in (line.split(": ", 1) for line in lines if not line.startswith("#")):
        found.setdefault(label, []).extend(examples.split(" | "))
    return found


def _fit(examples: dict[str, list[str]], embed: Embed) -> np.ndarray:
    """The mean, and then each class's scaled centre. Each example is judged by a centre made without it."""
    vectors = embed([text for texts in examples.values() for text in texts])
    classes = np.repeat(np.arange(len(examples)), list(map(len, examples.values())))
    centred = normalize(vectors - vectors.mean(axis=0))
    sums = np.eye(len(examples), dtype=np.float32)[classes].T @ centred
    cosines = centred @ normalize(sums).T
    own = cosines[np.arange(len(classes)), classes] = (centred * normalize(sums[classes] - centred)).sum(
        axis=1
    )
    groups = np.array([label.partition("/")[0] for label in examples])
    is_useful = (groups[cosines.argmax(axis=1)] == groups[classes]).mean() >= MIN_ACCURACY
    least = max(float(np.quantile(own, OUTLIER_SHARE)), 0.05)
    return np.vstack([vectors.mean(axis=0), normalize(sums) * is_useful / least])


def _fit_two(examples: dict[str, list[str]], embed: Embed) -> np.ndarray:
    """The same arrays for two classes, by ridge regression. Centres would put "Duck Soup" among the soups."""
    first, second = examples.values()
    vectors, signs = embed([*first, *second]), np.repeat([1.0, -1.0], [len(first), len(second)])
    centred = normalize(vectors - vectors.mean(axis=0))
    solver = np.linalg.solve(centred.T @ centred + RIDGE_PENALTY * np.eye(centred.shape[1]), centred.T)
    weights, leverage = solver @ signs, (centred * solver.T).sum(axis=1)
    left_out = centred @ weights - leverage * signs  # has the sign of a fit made without each example
    weights *= (np.sign(left_out) == signs).mean() >= MIN_ACCURACY_OF_TWO
    return np.vstack([vectors.mean(axis=0), weights, -weights])

"""Each entity's type: what the log or a relation says, or else what spaCy and the name's vector suggest."""

from collections import Counter

import numpy as np

from personagraph.graph.entities.index import GIVEN_TYPES, EntityIndex
from personagraph.graph.entities.names import NameIndex
from personagraph.models.topics import Classifier

# On the classifier's scale: what it counts for that spaCy chose a type in every mention, and how well a
# name must fit a type to be taken for it.
TAGGER_WEIGHT = 1.1
MIN_SCORE = 2.0


def entity_types(entities: EntityIndex, names: NameIndex, classifier: Classifier) -> list[str]:
    """A common noun is a food or a concept. A name that fits no type is a "name"."""
    types: list[str] = entities.types.tolist()
    is_open = (names.rows >= 0) & ~entities.has_type(*GIVEN_TYPES)
    if not (is_open.any() and classifier.centres.any()):
        return types
    columns, groups = (
        np.flatnonzero(is_open).tolist(),
        [label.partition("/")[0] for label in classifier.labels],
    )
    for column, scores in zip(
        columns, classifier.scores(names.matrix.rows[names.rows[columns]].astype(np.float32)), strict=True
    ):
        mentions = entities.mentions_of(column)
        if any(mention.is_stated for mention in mentions):
            continue
        tagged = Counter(mention.type for mention in mentions.elements() if mention.type != "name")
        scores += TAGGER_WEIGHT * np.array([tagged[kind] for kind in groups]) / mentions.total()
        best = groups[scores.argmax()]
        if types[column] == "concept":
            types[column] = "food" if best == "food" and scores.max() >= MIN_SCORE else "concept"
        elif scores.max() >= MIN_SCORE or best == types[column]:
            types[column] = best
        else:
            types[column] = "name"
    return types

"""Calibrating the reader's confidence, and scoring it, on the held-out messages."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from personagraph.evaluation.datasets.labels import StatementLabel
from personagraph.extractors.statements.signals import MIN_MINOR
from personagraph.models.reader import Reader, TaggedSpan
from personagraph.text.terms import terms
from training.corpus import Example

SAME = {"practises": "like", "uses": "owns", "avoid": "dislike"}
# The evidence for a span that is surely right and one that is surely wrong, in case all real ones are alike.
ANCHORS = ((5, 5, 5, 5, 0, 0, 0), (-5, -5, 0, 0, 0, 0, 0))
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


def agrees(span: TaggedSpan, label: StatementLabel) -> bool:
    """Whether they have a like relation, are both the writer's or both not, and share half their words."""
    first, second = set(terms(span.text) or [span.text]), set(terms(label.span) or [label.span])
    return (
        SAME.get(span.relation, span.relation) == SAME.get(label.relation, label.relation)
        and bool(span.owner) == bool(label.who)
        and 2 * len(first & second) >= max(min(len(first), len(second)), 1)
    )


def calibrate(reader: Reader, examples: Sequence[Example]) -> list[float]:
    """The weights and the intercept of a logistic regression from a span's evidence to its being right."""
    found = [(span, e) for e in examples for span in reader.read(e.before, e.text).spans]
    right = [any(agrees(span, label) for label in example.labels) for span, example in found]
    evidence = [span.evidence for span, _ in found]
    model = LogisticRegression().fit([*evidence, *ANCHORS], [*right, True, False])
    return [round(float(weight), 4) for weight in (*model.coef_[0], *model.intercept_)]


def score(reader: Reader, examples: Sequence[Example]) -> str:
    """A table of precision and recall by confidence. Minor labels are neither asked for nor blamed."""
    spans, recalled = [], []
    for example in examples:
        found = reader.read(example.before, example.text).spans
        for span in found:
            is_right = any(agrees(span, label) for label in example.labels)
            spans.append((span.confidence, is_right, span.relation == "dislike" and span.minor < MIN_MINOR))
        for label in (label for label in example.labels if not label.minor and label.relation != "hint"):
            recalled.append(max((s.confidence for s in found if agrees(s, label)), default=0))
    confidence, right, is_dislike = np.array(spans).reshape(-1, 3).T
    lines = [f"{len(examples):,} held-out messages, with {len(recalled):,} statements"]
    for least in THRESHOLDS:
        precision, recall = right[confidence >= least].mean(), np.mean(np.array(recalled) >= least)
        f1, band = 2 * precision * recall / (precision + recall), right[abs(confidence - least) < 0.05].mean()
        dislikes = right[is_dislike * confidence >= least]
        lines.append(
            f"From {least}: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}; "
            f"{dislikes.sum():.0f} of {len(dislikes)} dislikes right. Near it, {band:.2f} are right."
        )
    return "\n".join(lines)

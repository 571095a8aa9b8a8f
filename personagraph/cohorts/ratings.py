"""Predicting a rating: the user's habit, the item's standing, their nearest ratings, and a review's words."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from personagraph.cohorts.examples import Examples, own_examples, quoted
from personagraph.cohorts.logs import item_of, own_events
from personagraph.cohorts.rating_model import USER_DOUBT, RatingModel, rated
from personagraph.graph import UserGraph
from personagraph.graph.ratings import NEUTRAL, rating_scales, share_of
from personagraph.records import Prediction
from personagraph.records.settings import Part
from personagraph.records.stored import Vectors

# A rating weighs its cosine to this power, against this much doubt.
SHARPNESS = 4
NEAREST_DOUBT = 0.5
# With this many reviews in the store, their words count as much as all else.
HALF_TRUST = 30


class Subject(NamedTuple):
    """What is to be rated. `vector` stands for the text and the item's document."""

    text: str | None
    item: str | None
    vector: Vectors
    tags: tuple[str, ...] = ()


def own_rated(graph: UserGraph) -> Examples:
    return own_examples(graph, rated(own_events(entry.event for entry in graph.history)))


def scale_for(model: RatingModel, own: Examples) -> tuple[float, float]:
    """That of the user's latest rating, or else the crowd's."""
    low, high = rating_scales(own.events)[-1] if own.entries else model.scale
    return low, high


def _shared_tags(own: Examples, tags: Collection[str]) -> np.ndarray:
    """The cosine of each example's tags with these. Two films' words may hide that both are horror."""
    wanted, each = set(tags), (set(entry.tags) for entry in own.entries)
    return np.array([len(wanted & its) / math.sqrt(len(wanted) * len(its) or 1) for its in each])


def predict_rating(
    model: RatingModel, own: Examples, subject: Subject, without: Collection[Part]
) -> Prediction[float]:
    low, high = scale_for(model, own)
    own = Examples([], own.vectors[:0]) if "history" in without else own
    mean, leans, reviews = (
        (NEUTRAL, {}, 0) if "crowd" in without else (model.mean, model.leans, model.reviews)
    )
    events = own.events
    shares = np.array([share_of(e.value or 0, s) for e, s in zip(events, rating_scales(events), strict=True)])
    user_lean = float((shares - mean).sum() / (len(shares) + USER_DOUBT))
    item_lean = leans.get(subject.item or "", 0.0)

    surprises = shares - mean - user_lean - np.array([leans.get(item_of(e) or "", 0.0) for e in events])
    same = np.array([bool(subject.item) and item_of(event) == subject.item for event in events], bool)
    closeness = np.maximum(own.similarity(subject.vector), _shared_tags(own, subject.tags))
    weights = np.maximum(closeness**SHARPNESS, same)
    share = mean + user_lean + item_lean + weights @ surprises / (weights.sum() + NEAREST_DOUBT)

    def shown(share: float) -> float:
        return round(low + (high - low) * float(np.clip(share, 0, 1)), 2)

    nearest = own.nearest(subject.vector)
    reasons = [f"your {len(shares):,} ratings average {shown(shares.mean()):g}"] if len(shares) else []
    reasons += [f"you gave {e.event.value:g} to {quoted(e)}" for e in nearest[:1] if weights.any()]
    if item_lean:
        reasons.append(f"people rate it {item_lean * (high - low):+.1f} against their habit")
    trust = reviews / (reviews + HALF_TRUST) * bool(subject.text)
    if subject.text and trust:
        read = model.read(subject.text, subject.vector, user_lean, item_lean)
        share += trust * (read - share)
        reasons.append(f"its words suggest {shown(read):g}")
    known = len(shares) + HALF_TRUST * trust / 10 + 2 * bool(item_lean)
    confidence = known / (known + USER_DOUBT) * (1 - 2 * (shares.std() if len(shares) > 1 else 0.25))
    why = "; ".join(reasons) or "nothing is known, so this is a usual rating"
    return Prediction(shown(share), round(float(confidence), 4), why, tuple(e.event.id for e in nearest))

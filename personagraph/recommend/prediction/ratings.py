"""Predicting a rating from the user's and the item's bias, the user's nearest ratings, and a review."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.constraints.offers import Offer
from personagraph.graph.constraints.rules import make_rule
from personagraph.graph.preferences.ratings import NEUTRAL, normalized_rating, rating_scales
from personagraph.recommend.interactions import item_of, own_events
from personagraph.recommend.prediction.examples import Examples, own_examples, quoted
from personagraph.recommend.prediction.rating_model import USER_DAMPING, RatingModel, rated
from personagraph.records import Prediction, Preference
from personagraph.records.settings import Part
from personagraph.records.stored import Vectors

# An earlier rating is weighted by its similarity to this power. Their weighted mean is damped towards 0.
SIMILARITY_POWER = 4
NEIGHBOUR_DAMPING = 0.5
# With this many reviews in the store, a review's text counts as much as everything else.
HALF_WEIGHT_REVIEWS = 30
# A stated preference of full strength moves the estimate this share of the way to its end of the scale.
LIKE_PULL, DISLIKE_PULL, LIMIT_PULL = 0.5, 0.65, 0.9


class RatingTarget(NamedTuple):
    """The review or item to rate. `vector` embeds the text and the item's document.

    `opinions` are the user's stated preferences that bear on it.
    """

    text: str | None
    item: str | None
    vector: Vectors
    tags: tuple[str, ...] = ()
    opinions: Sequence[Preference] = ()


def stated_opinions(graph: UserGraph, item: str | None, offer: Callable[[], Offer]) -> list[Preference]:
    """The stated likes that an item names, and the dislikes and limits that it goes against.

    What was said only in reviews is left out, since their ratings count already.
    """
    stated = [
        p
        for p in graph.preferences
        if p.source != "behaviour"
        and any(graph.history[graph.row_of[id]].event.kind != "rating" for id in p.evidence)
    ]
    offered = offer() if stated else None

    def bears_on_it(p: Preference) -> bool:
        rule = make_rule("", p.target, p.constraint and p.polarity == "like", p.constraint)
        return bool(p.item == item if p.item else rule and offered and rule.ground(offered))

    return list(filter(bears_on_it, stated))


def own_rated(graph: UserGraph) -> Examples:
    return own_examples(graph, rated(own_events(entry.event for entry in graph.history)))


def scale_for(model: RatingModel, own: Examples) -> tuple[float, float]:
    """The scale of the user's latest rating, or else the commonest scale."""
    low, high = rating_scales(own.events)[-1] if own.entries else model.scale
    return low, high


def predict_rating(
    model: RatingModel, own: Examples, target: RatingTarget, without: Collection[Part]
) -> Prediction[float]:
    low, high = scale_for(model, own)
    own = Examples([], own.vectors[:0]) if "history" in without else own
    mean, biases, reviews = model.mean, model.item_biases, model.review_count
    if "crowd" in without:
        mean, biases, reviews = NEUTRAL, {}, 0
    events = own.events
    values = np.array(
        [normalized_rating(e.value or 0, s) for e, s in zip(events, rating_scales(events), strict=True)]
    )
    user_bias = float((values - mean).sum() / (len(values) + USER_DAMPING))
    item_bias = biases.get(target.item or "", 0.0)

    residuals = values - mean - user_bias - np.array([biases.get(item_of(e) or "", 0.0) for e in events])
    same_item = np.array([bool(target.item) and item_of(event) == target.item for event in events], bool)
    similarity = np.maximum(own.similarity(target.vector), _tag_similarity(own, target.tags))
    weights = np.maximum(similarity**SIMILARITY_POWER, same_item)
    estimate = mean + user_bias + item_bias + weights @ residuals / (weights.sum() + NEIGHBOUR_DAMPING)

    def on_scale(value: float) -> float:
        return round(low + (high - low) * float(np.clip(value, 0, 1)), 2)

    nearest = own.nearest(target.vector)
    reasons = [f"your {len(values):,} ratings average {on_scale(values.mean()):g}"] if len(values) else []
    reasons += [f"you gave {e.event.value:g} to {quoted(e)}" for e in nearest[:1] if weights.any()]
    if item_bias:
        reasons.append(f"people rate it {item_bias * (high - low):+.1f} against their habit")
    opinions = () if "history" in without or same_item.any() else target.opinions
    for p in sorted(opinions, key=lambda p: (p.constraint, p.polarity == "dislike")):
        is_liked = p.polarity == "like" and not p.constraint
        pull = LIKE_PULL if is_liked else LIMIT_PULL if p.constraint else DISLIKE_PULL
        estimate += pull * p.strength * (is_liked - estimate)
        reasons.append(
            f"it goes against your limit: {p.target}" if p.constraint else f"you {p.polarity} {p.target}"
        )
    text_weight = reviews / (reviews + HALF_WEIGHT_REVIEWS) * bool(target.text)
    if target.text and text_weight:
        from_text = model.rate_review(target.text, target.vector, user_bias, item_bias)
        estimate += text_weight * (from_text - estimate)
        reasons.append(f"its words suggest {on_scale(from_text):g}")
    support = len(values) + HALF_WEIGHT_REVIEWS * text_weight / 10 + 2 * (bool(item_bias) + len(opinions))
    confidence = support / (support + USER_DAMPING) * (1 - 2 * (values.std() if len(values) > 1 else 0.25))
    why = "; ".join(reasons) or "nothing is known, so this is a usual rating"
    evidence = tuple(dict.fromkeys([*(e.event.id for e in nearest), *(p.evidence[0] for p in opinions)]))
    return Prediction(on_scale(estimate), round(float(confidence), 4), why, evidence)


def _tag_similarity(own: Examples, tags: Collection[str]) -> np.ndarray:
    """The cosine of each example's tags with these. Two films' texts may not show that both are horror."""
    wanted, tag_sets = set(tags), (set(entry.tags) for entry in own.entries)
    return np.array([len(wanted & its) / math.sqrt(len(wanted) * len(its) or 1) for its in tag_sets])

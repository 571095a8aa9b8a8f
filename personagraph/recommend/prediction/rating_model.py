"""The rating model across users: item biases, and an ordinal regression on the text of reviews.

Ratings are normalized to the range 0 to 1, so that different scales can be compared.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
import scipy  # it loads `special` at its first use

from personagraph.graph.preferences.ratings import NEUTRAL, normalized_rating, rating_scales
from personagraph.recommend.interactions import MIN_USERS, histories, item_of
from personagraph.recommend.prediction.classifier import Vocabulary, fit_classifier, fit_vocabulary
from personagraph.recommend.prediction.examples import crowd_examples, with_width
from personagraph.records import Event
from personagraph.records.stored import Vectors
from personagraph.stores import Store

# A bias is shrunk towards 0 as if there were this many more ratings.
USER_DAMPING = 2
ITEM_DAMPING = 5
MAX_LEVELS = 10
INVERSE_PENALTY = 5
# Biases are small beside the other features, so the L2 penalty would otherwise mute them.
BIAS_SCALE = 4


@dataclass(frozen=True, eq=False)
class RatingModel:
    """`item_biases` say how far an item is rated above its raters' means, if enough users rated it.

    Column `i` of `weights` gives the log odds that a review's rating is above `levels[i]`.
    """

    mean: float
    scale: list[float]
    item_biases: dict[str, float] = field(metadata={"saved_as": "leans"})
    review_count: int = field(metadata={"saved_as": "reviews"})
    levels: np.ndarray
    vocabulary: Vocabulary
    weights: np.ndarray
    intercepts: np.ndarray

    def rate_review(self, text: str, vector: Vectors, user_bias: float, item_bias: float) -> float:
        """The expected normalized rating of a review."""
        width = len(self.weights) - len(self.vocabulary.hashes) - 2
        dense = np.array([[*with_width(vector, width), BIAS_SCALE * user_bias, BIAS_SCALE * item_bias]])
        log_odds = (self.vocabulary.features([text], dense) @ self.weights)[0] + self.intercepts
        return float(self.levels[0] + np.diff(self.levels) @ scipy.special.expit(log_odds))


def fit_ratings(store: Store) -> RatingModel:
    totals = _Totals()
    reviews = crowd_examples(store, totals.add_and_yield_reviews(histories(store)))
    values = np.array([totals.normalized(event) for event in reviews.events])
    biases = np.reshape([totals.leave_one_out_biases(event) for event in reviews.events], (-1, 2))
    vocabulary = fit_vocabulary(reviews.texts, with_pairs=True)
    features = vocabulary.features(reviews.texts, np.hstack([reviews.vectors, BIAS_SCALE * biases]))
    levels = np.unique(values)
    levels = levels[np.linspace(0, len(levels) - 1, min(len(levels), MAX_LEVELS)).astype(int)]
    fits = [fit_classifier(features, values > cut, INVERSE_PENALTY) for cut in (levels[1:] + levels[:-1]) / 2]
    weights = np.reshape([fit.weights[:, 1] for fit in fits], (len(fits), features.shape[1])).T
    intercepts = np.array([fit.intercepts[1] for fit in fits])
    scale = list(max(totals.scales, key=lambda scale: totals.scales[scale], default=(1, 5)))
    items = {id: s.total / (s.count + ITEM_DAMPING) for id, s in totals.items.items() if s.count >= MIN_USERS}
    return RatingModel(totals.mean, scale, items, len(values), levels, vocabulary, weights, intercepts)


def rated(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.kind == "rating"]


@dataclass(slots=True)
class _Sum:
    total: float = 0
    count: int = 0

    def add(self, total: float, count: int = 1) -> None:
        self.total += total
        self.count += count


class _Totals:
    """Sums of ratings by user and by item, gathered in the same pass that finds the reviews."""

    def __init__(self) -> None:
        self.all = _Sum(NEUTRAL, 1)
        self.users: dict[str, _Sum] = defaultdict(_Sum)
        self.items: dict[str, _Sum] = defaultdict(_Sum)
        self.scales = Counter[tuple[float, float]]()
        self._inferred: dict[str, tuple[float, float]] = {}  # the scale of a user's ratings that state none

    @property
    def mean(self) -> float:
        return self.all.total / self.all.count

    def add_and_yield_reviews(self, histories: Iterable[Sequence[Event]]) -> Iterator[list[Event]]:
        for ratings in filter(None, map(rated, histories)):
            user, scales = ratings[0].user, rating_scales(ratings)
            self._inferred.update((user, s) for e, s in zip(ratings, scales, strict=True) if not e.scale)
            values = list(map(self.normalized, ratings))
            self.scales[scales[-1]] += 1
            for sums in (self.all, self.users[user]):
                sums.add(sum(values), len(values))
            user_mean = fmean(values)
            for item, value in dict(zip(map(item_of, ratings), values, strict=True)).items():
                if item:
                    self.items[item].add(value - user_mean)
            yield [event for event in ratings if event.text]

    def normalized(self, rating: Event) -> float:
        return normalized_rating(rating.value or 0, rating.scale or self._inferred[rating.user])

    def leave_one_out_biases(self, rating: Event) -> tuple[float, float]:
        """The user's and the item's bias, computed without this rating."""
        value = self.normalized(rating)
        user, item = self.users[rating.user], self.items[item_of(rating) or ""]
        user_bias = (user.total - value - (user.count - 1) * self.mean) / (user.count - 1 + USER_DAMPING)
        item_bias = (item.total - value + user.total / user.count) / (item.count - 1 + ITEM_DAMPING)
        return user_bias, item_bias * (item.count > MIN_USERS)

"""What the crowd knows of ratings. They are compared as shares of their scales, from 0 to 1."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy import special

from personagraph.cohorts.examples import as_wide, crowd_examples
from personagraph.cohorts.logs import FEWEST_USERS, histories, item_of
from personagraph.cohorts.texts import Vocabulary, fit_classifier, fit_vocabulary
from personagraph.graph.ratings import NEUTRAL, rating_scales, share_of
from personagraph.records import Event
from personagraph.records.stored import Vectors
from personagraph.stores import Store

# So many ratings of no lean are added to a user's own, and to an item's.
USER_DOUBT = 2
ITEM_DOUBT = 5
MOST_LEVELS = 10
LOOSENESS = 5
# Leans are small beside the other features, so the penalty would otherwise mute them.
LEAN_SCALE = 4


@dataclass(frozen=True, eq=False)
class RatingModel:
    """`leans` say how far each item is rated above its raters' means, if enough users rated it.

    Each column of `weights` gives the odds that a review reaches one more of the `levels`.
    """

    mean: float
    scale: list[float]
    leans: dict[str, float]
    reviews: int
    levels: np.ndarray
    vocabulary: Vocabulary
    weights: np.ndarray
    intercepts: np.ndarray

    def read(self, text: str, vector: Vectors, user_lean: float, item_lean: float) -> float:
        """The share that a review is expected to come with."""
        width = len(self.weights) - len(self.vocabulary.hashes) - 2
        dense = np.array([[*as_wide(vector, width), LEAN_SCALE * user_lean, LEAN_SCALE * item_lean]])
        odds = (self.vocabulary.features([text], dense) @ self.weights)[0] + self.intercepts
        return float(self.levels[0] + np.diff(self.levels) @ special.expit(odds))


def fit_ratings(store: Store) -> RatingModel:
    totals = _Totals()
    reviews = crowd_examples(store, totals.counting(histories(store)))
    shares = np.array([totals.share(event) for event in reviews.events])
    leans = np.reshape([totals.leans_without(event) for event in reviews.events], (-1, 2))
    vocabulary = fit_vocabulary(reviews.texts, with_pairs=True)
    features = vocabulary.features(reviews.texts, np.hstack([reviews.vectors, LEAN_SCALE * leans]))
    levels = np.unique(shares)
    levels = levels[np.linspace(0, len(levels) - 1, min(len(levels), MOST_LEVELS)).astype(int)]
    steps = [fit_classifier(features, shares > cut, LOOSENESS) for cut in (levels[1:] + levels[:-1]) / 2]
    return RatingModel(
        totals.mean,
        list(max(totals.scales, key=lambda scale: totals.scales[scale], default=(1, 5))),
        {
            item: s.total / (s.count + ITEM_DOUBT)
            for item, s in totals.items.items()
            if s.count >= FEWEST_USERS
        },
        len(shares),
        levels,
        vocabulary,
        np.reshape([step.weights[:, 1] for step in steps], (len(steps), features.shape[1])).T,
        np.array([step.intercepts[1] for step in steps]),
    )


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
    """Sums by user and by item, gathered in the one pass that also finds the reviews."""

    def __init__(self) -> None:
        self.all = _Sum(NEUTRAL, 1)
        self.users: dict[str, _Sum] = defaultdict(_Sum)
        self.items: dict[str, _Sum] = defaultdict(_Sum)
        self.scales = Counter[tuple[float, float]]()
        self._inferred: dict[str, tuple[float, float]] = {}

    @property
    def mean(self) -> float:
        return self.all.total / self.all.count

    def counting(self, histories: Iterable[Sequence[Event]]) -> Iterator[list[Event]]:
        for ratings in filter(None, map(rated, histories)):
            user, scales = ratings[0].user, rating_scales(ratings)
            self._inferred.update((user, s) for e, s in zip(ratings, scales, strict=True) if not e.scale)
            shares = list(map(self.share, ratings))
            self.scales[scales[-1]] += 1
            for sums in (self.all, self.users[user]):
                sums.add(sum(shares), len(shares))
            habit = fmean(shares)
            for item, share in dict(zip(map(item_of, ratings), shares, strict=True)).items():
                if item:
                    self.items[item].add(share - habit)
            yield [event for event in ratings if event.text]

    def share(self, rating: Event) -> float:
        return share_of(rating.value or 0, rating.scale or self._inferred[rating.user])

    def leans_without(self, rating: Event) -> tuple[float, float]:
        """The user's and the item's, as they would be if this rating were the one to predict."""
        share, user, item = self.share(rating), self.users[rating.user], self.items[item_of(rating) or ""]
        user_lean = (user.total - share - (user.count - 1) * self.mean) / (user.count - 1 + USER_DOUBT)
        item_lean = (item.total - share + user.total / user.count) / (item.count - 1 + ITEM_DOUBT)
        return user_lean, item_lean * (item.count > FEWEST_USERS)

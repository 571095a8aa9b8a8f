"""Collaborative filtering: what similar users chose, and what they chose after this user's items.

Both are nearest-neighbour methods, as in session-based recommenders. Each reads a bounded number of
interactions, so its cost hardly grows with the store.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from personagraph.recommend.interactions import Interactions

MAX_OWN_ITEMS = 100
MAX_USERS_PER_ITEM = 500
MAX_NEIGHBOURS = 50
MAX_SEQUENCES = 1000
MAX_STEPS_AHEAD = 40
# An item counts half when it is this far back in the user's history, or this far ahead in another's.
SEQUENCE_HALF_AGE = 2
SIMILARITY_HALF_AGE = 10
HALF_STEPS_AHEAD = 10
# With this many neighbours, the scores are halved.
HALF_WEIGHT_NEIGHBOURS = 2
# Scores are divided by the best unseen item's, or by this share of the best of all if that is more.
MIN_SCALE = 0.2


@dataclass(frozen=True, eq=False)
class CollaborativeScores:
    """A score for each item, and the sequences behind the scores.

    In sequence `s`, another user chose this user's item `first_items[s]`, and then `next_items[s]`.
    """

    scores: np.ndarray
    first_items: np.ndarray
    next_items: np.ndarray
    next_weights: np.ndarray

    def predecessor(self, item: int) -> int | None:
        """The user's own item after which others most often chose this one."""
        sequences, steps = np.nonzero((self.next_items == item) & (self.next_weights > 0))
        items, inverse = np.unique(self.first_items[sequences], return_inverse=True)
        totals = np.bincount(inverse, self.next_weights[sequences, steps])
        return int(items[totals.argmax()]) if len(items) else None


def collaborative_scores(data: Interactions, user: str, own: Mapping[str, float]) -> CollaborativeScores:
    """Score all items for a user. `own` is their current `item_scores`, so a new user needs no refit."""
    known = [(data.index_of_item[item], score) for item, score in own.items() if item in data.index_of_item]
    latest = known[::-1][:MAX_OWN_ITEMS]
    by_item = [data.latest_positions(item, MAX_USERS_PER_ITEM) for item, _ in latest]
    positions = np.concatenate([*by_item, np.empty(0, int)])
    age = np.repeat(np.arange(len(by_item)), [len(each) for each in by_item])
    is_other_user = data.user_indices[positions] != data.index_of_user.get(user, -1)
    positions, age = positions[is_other_user], age[is_other_user]
    own_scores = np.array([score for _, score in latest])[age]
    agreement = (1 + 2 * own_scores * data.scores[positions]).clip(0)

    neighbours, inverse = np.unique(data.user_indices[positions], return_inverse=True)
    rarity = (data.user_counts[data.item_indices[positions]] + 5) ** -0.5
    overlap = np.bincount(inverse, agreement * rarity / (1 + age / SIMILARITY_HALF_AGE), len(neighbours))
    similarity = overlap / np.sqrt(data.starts[neighbours + 1] - data.starts[neighbours])

    liking = (1 + 2 * own_scores).clip(0, 1)
    weights = similarity[inverse] * agreement * liking / (1 + age / SEQUENCE_HALF_AGE)
    best = np.argsort(-weights, kind="stable")[:MAX_SEQUENCES]
    next_items, next_weights = _next_items(data, positions[best], weights[best])

    seen = [item for item, _ in known]
    by_neighbours = _normalized(_neighbour_scores(data, neighbours, similarity), seen)
    by_sequence = _normalized(np.bincount(next_items.ravel(), next_weights.ravel(), len(data.items)), seen)
    scores = len(neighbours) / (len(neighbours) + HALF_WEIGHT_NEIGHBOURS) * (by_neighbours + by_sequence) / 2
    return CollaborativeScores(scores, data.item_indices[positions[best]], next_items, next_weights)


def _neighbour_scores(data: Interactions, neighbours: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(data.items))
    for nearest in np.argsort(-similarity, kind="stable")[:MAX_NEIGHBOURS]:
        theirs = slice(data.starts[neighbours[nearest]], data.starts[neighbours[nearest] + 1])
        scores[data.item_indices[theirs]] += similarity[nearest] ** 2 * _interest(data.scores[theirs])
    return scores


def _next_items(data: Interactions, positions: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The items that follow each position in the same user's history, and their weights."""
    steps = np.arange(1, MAX_STEPS_AHEAD + 1)
    ahead = positions[:, np.newaxis] + steps
    same_user = ahead < data.starts[data.user_indices[positions] + 1][:, np.newaxis]
    ahead = np.where(same_user, ahead, 0)
    interest = same_user * _interest(data.scores[ahead])
    return data.item_indices[ahead], interest * weights[:, np.newaxis] / (1 + steps / HALF_STEPS_AHEAD)


def _interest(scores: np.ndarray) -> np.ndarray:
    """Even a middling score shows interest. A clear dislike shows none."""
    return np.asarray((1 + 1.5 * scores).clip(0))


def _normalized(scores: np.ndarray, seen: list[int]) -> np.ndarray:
    scale = max(np.delete(scores, seen).max(initial=0), MIN_SCALE * scores.max(initial=0))
    return np.asarray(np.minimum(scores / scale, 1)) if scale else np.zeros(len(scores))

"""What people with a history like this user's chose, and what they chose next.

Both are nearest-neighbour methods in the manner of session-based recommenders. Each looks at a bounded number
of choices, so its cost hardly grows with the store.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from personagraph.cohorts.choices import Choices

LATEST_ITEMS = 100
CHOOSERS_AN_ITEM = 500
NEIGHBOURS = 50
PATHS = 1000
STEPS = np.arange(1, 41)
# So many items back, or steps ahead, an item counts half.
HALF_BACK = 2
HALF_BACK_FOR_LIKENESS = 10
HALF_AHEAD = 10
# With this many neighbours, their choices count half.
HALF_TRUST = 2
FAINT = 0.2


@dataclass(frozen=True, eq=False)
class Suggestions:
    """`scores` has a value an item. Each row of `followers` came after the user's own item in `leads`."""

    scores: np.ndarray
    leads: np.ndarray
    followers: np.ndarray
    pulls: np.ndarray

    def lead_of(self, item: int) -> int | None:
        """The user's own item that most often led others to this one."""
        paths, steps = np.nonzero((self.followers == item) & (self.pulls > 0))
        leads, which = np.unique(self.leads[paths], return_inverse=True)
        return int(leads[np.bincount(which, self.pulls[paths, steps]).argmax()]) if len(paths) else None


def suggest(choices: Choices, user: str, own: Mapping[str, float]) -> Suggestions:
    """`own` has the user's items as they are now, the latest last, so a new user needs no new fit."""
    known = [(choices.item_number[item], score) for item, score in own.items() if item in choices.item_number]
    latest = known[::-1][:LATEST_ITEMS]
    found = [choices.places(item, CHOOSERS_AN_ITEM) for item, _ in latest]
    places = np.concatenate([*found, np.empty(0, int)])
    back = np.repeat(np.arange(len(found)), [len(each) for each in found])
    is_other = choices.choosers[places] != choices.user_number.get(user, -1)
    places, back = places[is_other], back[is_other]
    ours = np.array([score for _, score in latest])[back]
    agreement = (1 + 2 * ours * choices.scores[places]).clip(0)

    others, which = np.unique(choices.choosers[places], return_inverse=True)
    rarity = (choices.reach[choices.chosen[places]] + 5) ** -0.5
    shared = np.bincount(which, agreement * rarity / (1 + back / HALF_BACK_FOR_LIKENESS), len(others))
    likeness = shared / np.sqrt(choices.starts[others + 1] - choices.starts[others])

    leading = likeness[which] * agreement * (1 + 2 * ours).clip(0, 1) / (1 + back / HALF_BACK)
    best = np.argsort(-leading, kind="stable")[:PATHS]
    followers, pulls = _what_came_next(choices, places[best], leading[best])
    next_scores = np.bincount(followers.ravel(), pulls.ravel(), len(choices.items))
    parts = (_neighbours_choices(choices, others, likeness), next_scores)
    trust = len(others) / (len(others) + HALF_TRUST)
    scores = trust * sum(_relative(part, [item for item, _ in known]) for part in parts) / len(parts)
    return Suggestions(np.asarray(scores), choices.chosen[places[best]], followers, pulls)


def _neighbours_choices(choices: Choices, others: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(choices.items))
    for nearest in np.argsort(-likeness, kind="stable")[:NEIGHBOURS]:
        theirs = slice(*choices.starts[others[nearest] :][:2])
        scores[choices.chosen[theirs]] += likeness[nearest] ** 2 * _worth(choices.scores[theirs])
    return scores


def _what_came_next(
    choices: Choices, places: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    ahead = places[:, np.newaxis] + STEPS
    is_theirs = ahead < choices.starts[choices.choosers[places] + 1][:, np.newaxis]
    ahead = np.where(is_theirs, ahead, 0)
    pulls = is_theirs * _worth(choices.scores[ahead]) * weights[:, np.newaxis] / (1 + STEPS / HALF_AHEAD)
    return choices.chosen[ahead], pulls


def _worth(scores: np.ndarray) -> np.ndarray:
    """Even a middling choice shows interest. A clear dislike is worth nothing."""
    worth: np.ndarray = (1 + 1.5 * scores).clip(0)
    return worth


def _relative(scores: np.ndarray, seen: list[int]) -> np.ndarray:
    """On a scale where the best unseen item has 1, unless it is faint beside those seen."""
    best = max(np.delete(scores, seen).max(initial=0), FAINT * scores.max(initial=0))
    relative: np.ndarray = np.minimum(scores / best, 1) if best else np.zeros(len(scores))
    return relative

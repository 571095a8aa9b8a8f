"""Who chose which item, in what order: all that collaborative filtering needs."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from personagraph.cohorts.logs import FEWEST_USERS, item_of, item_scores
from personagraph.records import Event

# An item's popularity is mostly that of this latest share of all choices.
LATELY = 0.25


@dataclass(frozen=True, eq=False)
class Choices:
    """`chosen`, `scores` and `times` run user by user from `starts`, each user's in order.

    `titles` and `tags` hold only what enough users gave an item.
    """

    users: list[str]
    items: list[str]
    starts: np.ndarray
    chosen: np.ndarray
    scores: np.ndarray
    times: np.ndarray
    titles: dict[str, str]
    tags: dict[str, list[str]]

    @cached_property
    def user_number(self) -> dict[str, int]:
        return {user: number for number, user in enumerate(self.users)}

    @cached_property
    def item_number(self) -> dict[str, int]:
        return {item: number for number, item in enumerate(self.items)}

    @cached_property
    def choosers(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.users), dtype=np.int32), np.diff(self.starts))

    @cached_property
    def reach(self) -> np.ndarray:
        """How many users have each item."""
        return np.bincount(self.chosen, minlength=len(self.items))

    @cached_property
    def popularity(self) -> np.ndarray:
        """From 0 to 1 for each item: how much it is liked, of late above all."""
        age = 1 - np.searchsorted(np.sort(self.times), self.times, "right") / max(len(self.times), 1)
        liked = np.bincount(self.chosen, (0.5 + self.scores) / (1 + age / LATELY), len(self.items)).clip(0)
        popularity: np.ndarray = liked / max(liked.max(initial=0), FEWEST_USERS)
        return popularity

    def places(self, item: int, most: int) -> np.ndarray:
        """Where the item stands in `chosen`, at most its latest `most` times."""
        order, ends = self._by_item
        return order[ends[item] - min(self.reach[item], most) : ends[item]]

    @cached_property
    def _by_item(self) -> tuple[np.ndarray, np.ndarray]:
        return np.lexsort((self.times, self.chosen)).astype(np.int32), np.cumsum(self.reach)


def fit_choices(histories: Iterable[Sequence[Event]]) -> Choices:
    users, numbers = [], dict[str, int]()
    starts, chosen, scores, times = array("q", [0]), array("i"), array("f"), array("f")
    titled, tagged = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for events in histories:
        if own := item_scores(events):
            named = [(item, event) for event in events if (item := item_of(event)) in own]
            latest = {item: event.time for item, event in named}
            users.append(events[0].user)
            chosen.extend(numbers.setdefault(item, len(numbers)) for item in own)
            scores.extend(own.values())
            times.extend(time.timestamp() if (time := latest[item]) else 0 for item in own)
            starts.append(len(chosen))
            titled.update({(item, event.title) for item, event in named if event.title})
            tagged.update({(item, tag) for item, event in named for tag in event.tags})
    titles = {item: agreed[0] for item, agreed in _agreed(titled).items()}
    arrays = np.array(starts), np.array(chosen), np.array(scores), np.array(times)
    return Choices(users, list(numbers), *arrays, titles, _agreed(tagged))


def _agreed(users: Counter[tuple[str, str]]) -> dict[str, list[str]]:
    """For each item, the words that enough users gave it, the commonest first."""
    agreed = defaultdict(list)
    for _, item, words in sorted((-count, *pair) for pair, count in users.items() if count >= FEWEST_USERS):
        agreed[item].append(words)
    return dict(agreed)

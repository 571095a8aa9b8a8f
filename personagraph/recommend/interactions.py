"""The user-item interactions of a whole store, and which events the models across users may read."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from personagraph.graph.preferences.behaviour import EXPLICIT_KINDS, action_scores
from personagraph.records import Event
from personagraph.records.caching import cached_property
from personagraph.stores import Store, batches

# A word, label or item known only from logs is shown to other users only if this many users have it.
MIN_USERS = 5
PRIVATE_KINDS = ("feedback", "correction")
USERS_PER_READ = 64
# An interaction counts half towards popularity once this share of all interactions is newer.
POPULARITY_HALF_AGE = 0.25


@dataclass(frozen=True, eq=False)
class Interactions:
    """A user-item matrix in CSR layout, with each user's interactions in time order.

    User `u` has the positions `starts[u]:starts[u + 1]` of `item_indices`, `scores` and `times`.
    `titles` and `tags` hold only those that `MIN_USERS` users gave an item.
    """

    users: list[str]
    items: list[str]
    starts: np.ndarray
    item_indices: np.ndarray = field(metadata={"saved_as": "chosen"})
    scores: np.ndarray
    times: np.ndarray
    titles: dict[str, str]
    tags: dict[str, list[str]]

    @cached_property
    def index_of_user(self) -> dict[str, int]:
        return {user: index for index, user in enumerate(self.users)}

    @cached_property
    def index_of_item(self) -> dict[str, int]:
        return {item: index for index, item in enumerate(self.items)}

    @cached_property
    def user_indices(self) -> np.ndarray:
        """The user of each interaction."""
        return np.repeat(np.arange(len(self.users), dtype=np.int32), np.diff(self.starts))

    @cached_property
    def user_counts(self) -> np.ndarray:
        """The number of users of each item."""
        return np.bincount(self.item_indices, minlength=len(self.items))

    @cached_property
    def popularity(self) -> np.ndarray:
        """How much each item is liked, from 0 to 1. Recent interactions weigh more."""
        age = 1 - np.searchsorted(np.sort(self.times), self.times, "right") / max(len(self.times), 1)
        weights = (0.5 + self.scores) / (1 + age / POPULARITY_HALF_AGE)
        liked = np.bincount(self.item_indices, weights, len(self.items)).clip(0)
        return np.asarray(liked / max(liked.max(initial=0), MIN_USERS))

    def latest_positions(self, item: int, limit: int) -> np.ndarray:
        """The positions of an item's latest interactions."""
        order, ends = self._by_item
        return order[ends[item] - min(self.user_counts[item], limit) : ends[item]]

    @cached_property
    def _by_item(self) -> tuple[np.ndarray, np.ndarray]:
        return np.lexsort((self.times, self.item_indices)).astype(np.int32), np.cumsum(self.user_counts)


def fit_interactions(histories: Iterable[Sequence[Event]]) -> Interactions:
    users, index_of = [], dict[str, int]()
    starts, indices, scores, times = array("q", [0]), array("i"), array("f"), array("f")
    title_counts, tag_counts = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for events in histories:
        if own := item_scores(events):
            item_events = [(item, event) for event in events if (item := item_of(event)) in own]
            latest = {item: event.time for item, event in item_events}
            users.append(events[0].user)
            indices.extend(index_of.setdefault(item, len(index_of)) for item in own)
            scores.extend(own.values())
            times.extend(time.timestamp() if (time := latest[item]) else 0 for item in own)
            starts.append(len(indices))
            title_counts.update({(item, event.title) for item, event in item_events if event.title})
            tag_counts.update({(item, tag) for item, event in item_events for tag in event.tags})
    titles = {item: names[0] for item, names in _common_names(title_counts).items()}
    arrays = np.array(starts), np.array(indices), np.array(scores), np.array(times)
    return Interactions(users, list(index_of), *arrays, titles, _common_names(tag_counts))


def histories(store: Store) -> Iterator[list[Event]]:
    """Each user's `own_events`, in order."""
    for users in batches(store.users(), USERS_PER_READ):
        yield from (list(own) for _, own in groupby(own_events(store.log(users)), lambda event: event.user))


def own_events(events: Iterable[Event]) -> list[Event]:
    """What the user said and did, without feedback and corrections."""
    return [event for event in events if event.role == "user" and event.kind not in PRIVATE_KINDS]


def item_of(event: Event) -> str | None:
    """The id of the event's item. For an action with no item, its title serves as the id."""
    return event.item or (event.title if event.kind not in ("message", "note", "search") else None)


def item_scores(events: Sequence[Event]) -> dict[str, float]:
    """One user's score for each item, from -1 to 1, the latest item last. An explicit verdict resets it."""
    scores: dict[str, float] = {}
    for row, score in action_scores(events).items():
        if item := item_of(events[row]):
            before = scores.pop(item, 0.0) * (events[row].kind not in EXPLICIT_KINDS)
            scores[item] = max(-1.0, min(1.0, before + score))
    return scores


def _common_names(user_counts: Counter[tuple[str, str]]) -> dict[str, list[str]]:
    """For each item, the titles or tags that enough users gave it, the commonest first."""
    names = defaultdict(list)
    for _, item, name in sorted((-count, *pair) for pair, count in user_counts.items() if count >= MIN_USERS):
        names[item].append(name)
    return dict(names)

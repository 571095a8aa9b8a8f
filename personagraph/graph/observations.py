"""Single pieces of evidence for a preference, gathered by the thing that they are about."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, get_args

from personagraph.graph.behaviour import VERDICTS, action_score
from personagraph.graph.history import Entry
from personagraph.graph.ratings import Habit, Rating, habit_of, own_ratings
from personagraph.graph.resolution import Keys, Resolver
from personagraph.records import Polarity, Source

# What is left of "my favourite band is Blur" once the favourite band is Pulp.
FORMER_FAVOURITE = 0.4
SUREST_ACTION = 0.9
# A rating this close to the user's neutral point is neither a like nor a dislike.
INDIFFERENCE = 0.15


class Observation(NamedTuple):
    """`row` is the event's place in the history. Observations with one `key` are about one thing."""

    key: str
    target: str
    polarity: Polarity
    strength: float
    source: Source
    row: int
    constraint: bool = False
    withdrawn: bool = False
    item: str | None = None
    favourite: str | None = None


@dataclass(frozen=True, eq=False)
class Observations:
    """`touched` are the keys that the latest events bear on. If not `continues`, that is all of them.

    `items` gives the key of each item's name, and `favourites` the keys of each kind's latest favourites.
    """

    size: int = 0
    key_of: Keys = field(default_factory=Keys)
    ratings: Sequence[Rating] = ()
    habit: Habit | None = None
    items: Mapping[str, str] = field(default_factory=dict)
    favourites: Mapping[str, Collection[str]] = field(default_factory=dict)
    by_key: Mapping[str, tuple[Observation, ...]] = field(default_factory=dict)
    touched: Collection[str] = ()
    continues: bool = False

    def of(self, key: str) -> Iterator[Observation]:
        for each in self.by_key[key]:
            is_former = each.favourite and key not in self.favourites[each.favourite]
            yield each._replace(strength=FORMER_FAVOURITE) if is_former else each

    def extended(self, history: Sequence[Entry], resolver: Resolver) -> "Observations":
        """It starts again if the new events change what an old one is about, or what a rating means."""
        entries = list(enumerate(history[self.size :], self.size))
        ratings = [*self.ratings, *own_ratings(entry.event for _, entry in entries)]
        habit, key_of = habit_of(ratings), self.key_of.under(resolver)
        if not key_of or (self.ratings and habit != self.habit):
            return Observations().extended(history, resolver)
        actions = {row: act for row, e in entries if (act := _action(e, action_score(e.event, habit)))}
        items = {act.item: key_of(act.name) for act in reversed(actions.values())} | dict(self.items)
        namesakes = Counter(items.values())
        if any(n == 1 < namesakes[key] for key, n in Counter(self.items.values()).items()):
            return Observations().extended(history, resolver)
        new: dict[str, list[Observation]] = defaultdict(list)
        favourites = dict(self.favourites)
        for row, entry in entries:
            seen = [*_stated(entry, row, key_of), *_corrected(entry, row, key_of)]
            for kind in {each.favourite for each in seen if each.favourite}:
                favourites[kind] = [each.key for each in seen if each.favourite == kind]
            if act := actions.get(row):
                # An item is the same thing as a phrase with its name, unless another item has that name too.
                seen += _shown(
                    act, row, items[act.item] if namesakes[items[act.item]] == 1 else f"item {act.item}"
                )
            for each in seen:
                new[each.key].append(each)
        former = (key for kind, keys in self.favourites.items() if favourites[kind] != keys for key in keys)
        by_key = {**self.by_key, **{key: (*self.by_key.get(key, ()), *own) for key, own in new.items()}}
        touched = dict.fromkeys([*new, *former])
        return Observations(
            len(history), key_of, ratings, habit, items, favourites, by_key, touched, self.size > 0
        )


class _Action(NamedTuple):
    name: str
    item: str
    score: float
    is_verdict: bool


def _action(entry: Entry, score: float | None) -> _Action | None:
    if score is None or not (name := entry.item_name):
        return None
    return _Action(name, entry.event.item or name, score, entry.event.kind in VERDICTS)


def _stated(entry: Entry, row: int, key_of: Keys) -> Iterator[Observation]:
    for s in entry.extraction.signals:
        said = s.target, s.polarity, s.strength
        yield Observation(
            key_of(s.target), *said, "stated", row, s.constraint, s.withdrawn, None, s.favourite
        )


def _corrected(entry: Entry, row: int, key_of: Keys) -> Iterator[Observation]:
    """A correction's label is its polarity. With none, it withdraws both."""
    if (target := entry.corrected_target) and entry.event.role == "user":
        label = entry.event.label
        for polarity in (polarity for polarity in get_args(Polarity) if label in (None, polarity)):
            yield Observation(key_of(target), target, polarity, 1.0, "corrected", row, withdrawn=not label)


def _shown(action: _Action, row: int, key: str) -> Iterator[Observation]:
    name, item, score, is_verdict = action
    strength = SUREST_ACTION * abs(score)
    observe = partial(Observation, key, name, strength=strength, source="behaviour", row=row, item=item)
    if is_verdict and score < INDIFFERENCE:
        yield observe("like", withdrawn=True)
    if is_verdict and score > -INDIFFERENCE:
        yield observe("dislike", withdrawn=True)
    if not is_verdict or abs(score) >= INDIFFERENCE:
        yield observe("like" if score > 0 else "dislike")

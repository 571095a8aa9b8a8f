"""Single pieces of evidence for a preference, grouped by their target."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, get_args

from personagraph.graph.entities.resolution import KeyCache, Resolver
from personagraph.graph.facts.values import activity, activity_key, general_activities
from personagraph.graph.history import HistoryEntry
from personagraph.graph.preferences.behaviour import EXPLICIT_KINDS, ActionIndex, action_score
from personagraph.graph.preferences.ratings import Rating, RatingBaseline, own_ratings, rating_baseline
from personagraph.records import Polarity, Source
from personagraph.records.archive import TRANSIENT
from personagraph.records.extraction import THE_USER
from personagraph.records.packed import Table
from personagraph.text.money import Budget, find_budget
from personagraph.text.terms import phrase_key

# The strength of "my favourite band is Blur" once the favourite band is Pulp.
FORMER_FAVOURITE_STRENGTH = 0.4
MAX_ACTION_STRENGTH = 0.9
# One may buy for somebody else, so a single purchase is not enough for the profile.
MAX_IMPLICIT_CONFIDENCE = 0.6
# A rating this close to the user's neutral point is neither a like nor a dislike.
INDIFFERENCE = 0.15
# How the key of a budget starts, and how much of each turn may say what the budget is for.
BUDGET = "budget:"
TALK_CHARACTERS = 300


class Observation(NamedTuple):
    """One statement, correction or action in the event at `row`. `key` identifies its target."""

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
    confidence: float = 1.0
    quote: str = ""
    is_retraction: bool = False


@dataclass(frozen=True, eq=False)
class ObservationIndex:
    """All observations, by key.

    `item_keys` has the key of each item's name, and `favourites` the keys of each kind's latest favourites.
    `activities` has the name of each thing that the user does, by key. A like of a variety of one
    ("beach volleyball") counts for it.
    `changed` lists the keys that the last `extended` affected. If that `was_rebuilt`, it lists them all.
    """

    size: int = 0
    key_of: KeyCache = field(default_factory=KeyCache)
    ratings: Sequence[Rating] = ()
    baseline: RatingBaseline | None = None
    item_keys: Mapping[str, str] = field(default_factory=dict)
    favourites: Mapping[str, Sequence[str]] = field(default_factory=dict)
    activities: Mapping[str, str] = field(default_factory=dict)
    by_key: Table[tuple[Observation, ...]] = field(default_factory=Table)
    actions: ActionIndex = field(default_factory=ActionIndex)
    changed: Collection[str] = field(default=(), metadata=TRANSIENT)
    was_rebuilt: bool = field(default=True, metadata=TRANSIENT)

    def of(self, key: str) -> Iterator[Observation]:
        """A key's observations in order, with former favourites weakened."""
        for each in self.by_key[key]:
            is_former = each.favourite and key not in self.favourites[each.favourite]
            yield each._replace(strength=FORMER_FAVOURITE_STRENGTH) if is_former else each

    def extended(self, history: Sequence[HistoryEntry], resolver: Resolver) -> "ObservationIndex":
        """The index with the new events. It is rebuilt if they change an old key, or the rating baseline."""
        entries = list(enumerate(history[self.size :], self.size))
        ratings = [*self.ratings, *own_ratings(entry.event for _, entry in entries)]
        baseline = (len(ratings) == len(self.ratings) and self.baseline) or rating_baseline(ratings)
        key_of = self.key_of.with_resolver(resolver)
        if not key_of or (self.ratings and baseline != self.baseline):
            return ObservationIndex().extended(history, resolver)

        actions = {row: action for row, entry in entries if (action := _read_action(entry, baseline))}
        item_keys = {a.item: key_of(a.name) for a in reversed(actions.values())} | dict(self.item_keys)
        items_with = Counter(item_keys.values())
        if any(count == 1 < items_with[key] for key, count in Counter(self.item_keys.values()).items()):
            return ObservationIndex().extended(history, resolver)

        named = (name for _, entry in reversed(entries) for name in _activities(entry))
        activities = {activity_key(name): name for name in named} | dict(self.activities)
        if added := tuple(f" {key}" for key in activities.keys() - self.activities.keys()):
            stated = (own[0].target for own in self.by_key.values() if not own[0].item)
            if any(f" {activity_key(target)}".endswith(added) for target in stated):
                return ObservationIndex().extended(history, resolver)

        new: dict[str, list[Observation]] = defaultdict(list)
        favourites = dict(self.favourites)
        for row, entry in entries:
            observed = [*_from_signals(entry, row, key_of, activities), *_from_correction(entry, row, key_of)]
            observed = [each for o in observed for each in _as_budget(o, history, (new, self.by_key))]
            if retracted := entry.retracted_taste:
                observed += _from_retraction(*retracted, row, key_of, item_keys)
            for kind in {each.favourite for each in observed if each.favourite}:
                favourites[kind] = [each.key for each in observed if each.favourite == kind]
            if action := actions.get(row):
                # An item shares the key of its name, unless another item has that name too.
                key = item_keys[action.item]
                observed += _from_action(action, row, key if items_with[key] == 1 else f"item {action.item}")
            for each in observed:
                new[each.key].append(each)

        former = (key for kind, keys in self.favourites.items() if favourites[kind] != keys for key in keys)
        by_key = self.by_key | {key: (*self.by_key.get(key, ()), *added) for key, added in new.items()}
        changed = dict.fromkeys([*new, *former])
        return ObservationIndex(
            len(history),
            key_of,
            ratings,
            baseline,
            item_keys,
            favourites,
            activities,
            by_key,
            self.actions.extended(entries, baseline),
            changed,
            self.size == 0,
        )


class _Action(NamedTuple):
    name: str
    item: str
    score: float
    is_explicit: bool


def _read_action(entry: HistoryEntry, baseline: RatingBaseline) -> _Action | None:
    score = action_score(entry.event, baseline)
    if score is None or not (name := entry.item_name):
        return None
    return _Action(name, entry.event.item or name, score, entry.event.kind in EXPLICIT_KINDS)


def _activities(entry: HistoryEntry) -> Iterator[str]:
    """What the user practises, and what they like "playing" or "doing"."""
    found = entry.extraction
    yield from (activity(c.value) for c in found.claims if (c.subject, c.relation) == (THE_USER, "practises"))
    yield from (name for signal in found.signals if (name := activity(signal.target)) != signal.target)


def _from_signals(
    entry: HistoryEntry, row: int, key_of: KeyCache, activities: Mapping[str, str]
) -> Iterator[Observation]:
    for s in entry.extraction.signals:
        target = said = activity(s.target)
        if target.endswith("ing") or target in _activities(entry):
            target = activities.get(activity_key(target), target)
        if s.polarity == "like" and not (s.withdrawn or s.constraint):
            target = next(
                (activities[key] for key in general_activities(target) if key in activities), target
            )
        details = s.constraint, s.withdrawn, None, s.favourite, s.confidence, s.quote
        is_gerund = said.endswith("ing") and activity_key(said) == activity_key(target)
        name = said if is_gerund else target  # "running", not "run"
        yield Observation(key_of(target), name, s.polarity, s.strength, "stated", row, *details)


def _as_budget(
    observed: Observation,
    history: Sequence[HistoryEntry],
    known: Sequence[Mapping[str, Sequence[Observation]]],
) -> Iterator[Observation]:
    """A budget is keyed by what it is for, so that a new one replaces the old. Anything else passes."""
    is_removal = observed.source == "corrected" and observed.withdrawn
    may_be_one = observed.polarity == "like" and (observed.constraint or is_removal)
    talk = _talk(history, observed.row) if may_be_one and not observed.withdrawn else ""
    if not (budget := may_be_one and find_budget(observed.target, observed.quote, talk)):
        yield observed
        return
    keys = [_budget_key(budget)]
    if observed.withdrawn:  # "the $50 cap is gone" names it by its amount alone
        latest = {key: each[key][-1] for each in reversed(known) for key in each if key.startswith(BUDGET)}
        keys = [
            k for k, o in latest.items() if (old := find_budget(o.target)) and old.most == budget.most
        ] or keys
    yield from (observed._replace(key=key, target=str(budget), constraint=True) for key in keys)


def _budget_key(budget: Budget) -> str:
    return f"{BUDGET}{phrase_key(budget.subject)}"


def _talk(history: Sequence[HistoryEntry], row: int) -> str:
    """An event's text, after the ends of the two turns that lead straight up to it."""
    first = row
    while first > max(row - 2, 0) and history[first].stored.previous == history[first - 1].event.id:
        first -= 1
    return "\n".join(entry.text[-TALK_CHARACTERS:] for entry in history[first : row + 1])


def _from_retraction(
    target: str, polarity: Polarity, row: int, key_of: KeyCache, item_keys: Mapping[str, str]
) -> Iterator[Observation]:
    """It ends even an allergy but, unlike a correction, gives way to what the user says later."""
    namesakes = (f"item {item}" for item, key in item_keys.items() if key == key_of(target))
    budgets = [_budget_key(budget)] if (budget := find_budget(target)) else []
    for key in (key_of(target), *namesakes, *budgets):
        yield Observation(key, target, polarity, 1.0, "stated", row, withdrawn=True, is_retraction=True)


def _from_correction(entry: HistoryEntry, row: int, key_of: KeyCache) -> Iterator[Observation]:
    """A correction's label is its polarity. With none, it withdraws both."""
    if (target := entry.corrected_target) and entry.event.role == "user":
        label = entry.event.label
        for polarity in (polarity for polarity in get_args(Polarity) if label in (None, polarity)):
            key = key_of(activity(target))
            yield Observation(key, target, polarity, 1.0, "corrected", row, withdrawn=not label)


def _from_action(action: _Action, row: int, key: str) -> Iterator[Observation]:
    """Explicit feedback first withdraws each polarity that it does not support."""
    name, item, score, is_explicit = action
    strength = MAX_ACTION_STRENGTH * abs(score)
    confidence = 1.0 if is_explicit else min(2 * abs(score), MAX_IMPLICIT_CONFIDENCE)
    observe = partial(
        Observation,
        key,
        name,
        strength=strength,
        source="behaviour",
        row=row,
        item=item,
        confidence=confidence,
    )
    if is_explicit and score < INDIFFERENCE:
        yield observe("like", withdrawn=True)
    if is_explicit and score > -INDIFFERENCE:
        yield observe("dislike", withdrawn=True)
    if not is_explicit or abs(score) >= INDIFFERENCE:
        yield observe("like" if score > 0 else "dislike")

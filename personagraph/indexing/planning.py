"""Working out what a batch of one user's events changes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import count, pairwise
from typing import Any, NamedTuple, TypeAlias

from personagraph.indexing.tombstones import Tombstones
from personagraph.logs.times import EPOCH
from personagraph.records import Event, Turn
from personagraph.records.events import EVENT_FIELDS, event_values
from personagraph.records.stored import PlacedEvent, StoredEvent, Version
from personagraph.stores import Erasure, Store

Packed: TypeAlias = tuple[dict[str, Any], bool]


class Arrival(NamedTuple):
    """An event that is `in_sequence` has only its place in the log to order it among those of its time."""

    event: Event
    in_sequence: bool = False

    def packed(self) -> Packed:
        """As plain values, which pickle several times faster. It has the fields that are filled."""
        fields = {
            name: v for name, v in zip(EVENT_FIELDS, event_values(self.event), strict=True) if v or v == 0
        }
        if self.event.time:
            fields["time"] = (self.event.time - EPOCH) // timedelta.resolution
        return fields, self.in_sequence


def unpacked(packed: Packed) -> Arrival:
    fields, in_sequence = packed
    if "time" in fields:
        fields["time"] = EPOCH + timedelta(0, 0, fields["time"])
    return Arrival(Event(**fields), in_sequence)


class Job(NamedTuple):
    """One event to analyse and write."""

    turn: Turn
    position: int


class Plan(NamedTuple):
    user: str
    based_on: Version
    jobs: list[Job]
    counts: Counter[str]
    erasure: Erasure | None = None


def plan_arrivals(store: Store, user: str, arrivals: Sequence[Arrival], *, is_import: bool) -> Plan:
    """New and changed events, and the stored turns that now follow another turn than before."""
    version = store.version(user)
    known = {stored.event.id: stored for stored in store.events(user, [a.event.id for a in arrivals])}
    tombstones = Tombstones(store.tombstones(user) if is_import and version.user else b"")
    offered = len(arrivals)
    arrivals = [a for a in arrivals if a.event not in tombstones or a.event.id in known]
    positions = count(store.last_position(user) + 1)
    changed: dict[str, PlacedEvent] = {}
    for event, in_sequence in arrivals:
        old = known.get(event.id)
        if not old or old.event != event:
            position = ((old and old.position) or next(positions)) if in_sequence else 0
            changed[event.id] = PlacedEvent(event, position)
    replaced = [known[id] for id in changed if id in known]
    counts = Counter(
        added=len(changed) - len(replaced), updated=len(replaced), unchanged=len(arrivals) - len(changed)
    )
    counts["forgotten"] = offered - len(arrivals)
    return Plan(user, version, list(_jobs(store, user, changed, replaced)), counts)


def plan_again(store: Store, user: str, ids: Sequence[str]) -> Plan:
    """Stored events, to be derived afresh."""
    version = store.version(user)
    events = store.events(user, ids)
    before = _turns_before(store, user, events)
    return Plan(
        user, version, [Job(Turn(s.event, before.get(s.event.id)), s.position) for s in events], Counter()
    )


def _turns_before(store: Store, user: str, events: Sequence[StoredEvent]) -> dict[str, Event]:
    """By id. The store is asked once a session."""
    orders: dict[str | None, list[str]] = defaultdict(list)
    for stored in (stored for stored in events if stored.event.kind == "message"):
        orders[stored.event.session].append(stored.order)
    threads = (store.turns(user, session, own[0], own[-1]) for session, own in orders.items())
    return {turn.event.id: before.event for turns in threads for before, turn in pairwise(turns)}


def _jobs(
    store: Store, user: str, changed: Mapping[str, PlacedEvent], replaced: Sequence[StoredEvent]
) -> Iterator[Job]:
    yield from (Job(Turn(p.event), p.position) for p in changed.values() if p.event.kind != "message")
    touched: dict[str | None, list[PlacedEvent]] = defaultdict(list)
    for placed in (*changed.values(), *replaced):
        if placed.event.kind == "message":
            touched[placed.event.session].append(placed)
    for session, turns in touched.items():
        orders = [turn.order for turn in turns]
        kept = [s for s in store.turns(user, session, min(orders), max(orders)) if s.event.id not in changed]
        new = [turn for turn in turns if not isinstance(turn, StoredEvent)]
        yield from _turn_jobs(sorted([*kept, *new], key=lambda turn: turn.order), changed, min(orders))


def _turn_jobs(turns: list[PlacedEvent], changed: Mapping[str, PlacedEvent], first: str) -> Iterator[Job]:
    for before, turn in pairwise([None, *turns]):
        if turn is None or turn.order < first:
            continue
        previous = before.event if before else None
        same_place = isinstance(turn, StoredEvent) and turn.previous == (previous and previous.id)
        if not same_place or (previous and previous.id in changed):
            yield Job(Turn(turn.event, previous), turn.position)

"""Working out what a batch of one user's events changes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

from personagraph.indexing.tombstones import Tombstones
from personagraph.records import Event, Turn
from personagraph.records.events import EVENT_FIELDS, event_values
from personagraph.records.stored import PlacedEvent, StoredEvent, Version
from personagraph.stores import Erasure, Store


class Arrival(NamedTuple):
    """An event that is `in_sequence` has only its place in the log to order it among those of its time."""

    event: Event
    in_sequence: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """Every imported row is pickled, and a frozen dataclass's own way is slow."""
        return _arrival, (event_values(self.event), self.in_sequence)


def _arrival(values: Sequence[Any], in_sequence: bool) -> Arrival:
    return Arrival(Event(**dict(zip(EVENT_FIELDS, values, strict=True))), in_sequence)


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
    jobs = [Job(Turn(s.event, _turn_before(store, s)), s.position) for s in store.events(user, ids)]
    return Plan(user, version, jobs, Counter())


def _turn_before(store: Store, stored: StoredEvent) -> Event | None:
    event, order = stored.event, stored.order
    around = store.turns(event.user, event.session, order, order) if event.kind == "message" else []
    return next((turn.event for turn in around if turn.order < order), None)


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

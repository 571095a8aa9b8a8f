"""Working out what to write for one user when events are added, analysed again or forgotten.

A message is analysed together with the turn before it in its session. So adding, replacing or erasing one
also outdates the analysis of the turn after it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, count, pairwise
from typing import NamedTuple

from personagraph.indexing.tombstones import Tombstones
from personagraph.records import Event, Turn
from personagraph.records.stored import PlacedEvent, StoredEvent, Version
from personagraph.stores import Erasure, EventStore


class IncomingEvent(NamedTuple):
    """An event to add. If `in_sequence`, its place in the log orders it among events with the same time."""

    event: Event
    in_sequence: bool = False


class PendingTurn(NamedTuple):
    """One event to analyse and write."""

    turn: Turn
    position: int


class PendingWrite(NamedTuple):
    """A `Change` whose turns are not yet analysed. `counts` go into the import's report."""

    user: str
    based_on: Version
    turns: list[PendingTurn]
    counts: Counter[str]
    erasure: Erasure | None = None


def prepare_incoming(
    store: EventStore, user: str, incoming: Sequence[IncomingEvent], *, is_import: bool
) -> PendingWrite:
    """The write that adds new events and replaces changed ones. An import leaves out forgotten events."""
    version = store.version(user)
    known = {stored.event.id: stored for stored in store.events(user, [each.event.id for each in incoming])}
    tombstones = Tombstones(store.tombstones(user) if is_import and version.user else b"")
    allowed = [each for each in incoming if each.event not in tombstones or each.event.id in known]
    positions = count(store.last_position(user) + 1)
    changed: dict[str, PlacedEvent] = {}
    for event, in_sequence in allowed:
        old = known.get(event.id)
        if not old or old.event != event:
            position = ((old and old.position) or next(positions)) if in_sequence else 0
            changed[event.id] = PlacedEvent(event, position)
    replaced = [known[id] for id in changed if id in known]
    counts = Counter(added=len(changed) - len(replaced), updated=len(replaced))
    counts.update(unchanged=len(allowed) - len(changed), forgotten=len(incoming) - len(allowed))
    return PendingWrite(user, version, list(_pending_turns(store, user, changed, replaced)), counts)


def prepare_reanalysis(store: EventStore, user: str, ids: Sequence[str]) -> PendingWrite:
    """The write that analyses stored events again."""
    version = store.version(user)
    events = store.events(user, ids)
    before = _turns_before(store, user, events)
    turns = [PendingTurn(Turn(s.event, before.get(s.event.id)), s.position) for s in events]
    return PendingWrite(user, version, turns, Counter())


def prepare_erasure(store: EventStore, user: str, version: Version, events: Sequence[Event]) -> PendingWrite:
    """The write that removes `events` and analyses the turn after each of them again."""
    ids = {event.id for event in events}
    erasure = Erasure(ids, Tombstones(store.tombstones(user)).packed_with(events))
    around = _turns_around(store, user, store.events(user, ids))
    return PendingWrite(user, version, _successors(list(chain(*around)), ids), Counter(), erasure)


def _successors(history: Sequence[StoredEvent], erased: Collection[str]) -> list[PendingTurn]:
    last: dict[str | None, Event] = {}
    turns = []
    for stored in history:
        event = stored.event
        if event.kind == "message" and event.id not in erased:
            if stored.previous in erased:
                turns.append(PendingTurn(Turn(event, last.get(event.session)), stored.position))
            last[event.session] = event
    return turns


def _turns_before(store: EventStore, user: str, events: Sequence[StoredEvent]) -> dict[str, Event]:
    """The turn before each message, by the message's id."""
    sessions = _turns_around(store, user, events)
    return {turn.event.id: before.event for turns in sessions for before, turn in pairwise(turns)}


def _turns_around(store: EventStore, user: str, events: Sequence[StoredEvent]) -> Iterator[list[StoredEvent]]:
    """For each session of these events, its turns from the one before the first to the one after the last."""
    orders: dict[str | None, list[str]] = defaultdict(list)
    for stored in (stored for stored in events if stored.event.kind == "message"):
        orders[stored.event.session].append(stored.order)
    return (store.turns(user, session, own[0], own[-1]) for session, own in orders.items())


def _pending_turns(
    store: EventStore, user: str, changed: Mapping[str, PlacedEvent], replaced: Sequence[StoredEvent]
) -> Iterator[PendingTurn]:
    """The changed events, and the stored messages whose previous turn they change."""
    yield from (PendingTurn(Turn(p.event), p.position) for p in changed.values() if p.event.kind != "message")
    touched: dict[str | None, list[PlacedEvent]] = defaultdict(list)
    for placed in (*changed.values(), *replaced):
        if placed.event.kind == "message":
            touched[placed.event.session].append(placed)
    for session, turns in touched.items():
        orders = [turn.order for turn in turns]
        kept = [s for s in store.turns(user, session, min(orders), max(orders)) if s.event.id not in changed]
        new = [turn for turn in turns if not isinstance(turn, StoredEvent)]
        yield from _pending_messages(sorted([*kept, *new], key=lambda turn: turn.order), changed, min(orders))


def _pending_messages(
    turns: list[PlacedEvent], changed: Mapping[str, PlacedEvent], first: str
) -> Iterator[PendingTurn]:
    """Of one session's turns from `first` on, those that are new or follow a different or changed turn."""
    for before, turn in pairwise([None, *turns]):
        if turn is None or turn.order < first:
            continue
        previous = before.event if before else None
        follows_same_id = isinstance(turn, StoredEvent) and turn.previous == (previous and previous.id)
        if not follows_same_id or (previous and previous.id in changed):
            yield PendingTurn(Turn(turn.event, previous), turn.position)

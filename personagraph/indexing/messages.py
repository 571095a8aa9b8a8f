"""Adding the turns of a live conversation, in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from secrets import token_bytes
from typing import Any

from personagraph.indexing.changes import IncomingEvent, PendingWrite, prepare_incoming
from personagraph.indexing.identity import as_id
from personagraph.indexing.tombstones import Tombstones
from personagraph.indexing.writer import Writer
from personagraph.logs import ChatTurn, Row, to_event
from personagraph.models.usage import UsageTracker
from personagraph.records import Event, InputError
from personagraph.stores import EventStore


def add_messages(
    writer: Writer, user: str, turns: Sequence[ChatTurn], shared: Mapping[str, Any]
) -> list[Event]:
    """Returns the turns as they are stored. `shared` has the session, time and metadata of them all."""
    common = to_event(Row("add_messages()", {**shared, "user": user, "text": "-"}))
    common = replace(common, time=common.time or datetime.now(UTC))
    given = _without_repeats([writer.redacted(_to_event(turn, common)) for turn in turns])
    events = [event if event.id else replace(event, id=as_id(token_bytes(16))) for event in given]
    own_ids = {event.id for event in given if event.id}
    kept: list[Event] = []

    def prepare() -> list[PendingWrite]:
        version = writer.store.version(user)
        kept[:] = _reconciled(writer.store, user, events, own_ids) if own_ids else events
        incoming = [IncomingEvent(event, in_sequence=True) for event in kept]
        return [prepare_incoming(writer.store, user, incoming, is_import=False)._replace(based_on=version)]

    writer.write(prepare, UsageTracker(warn=True))
    return kept


def _to_event(turn: ChatTurn, common: Event) -> Event:
    own = to_event(Row(f"Message {turn.number}", {**turn.event_fields(), "user": common.user}))
    metadata = {**common.metadata, **own.metadata}
    return replace(common, id=own.id, role=own.role, speaker=own.speaker, text=own.text, metadata=metadata)


def _without_repeats(events: Sequence[Event]) -> list[Event]:
    distinct: dict[str | int, Event] = {}
    for number, event in enumerate(events):
        if distinct.setdefault(event.id or number, event) != event:
            raise InputError(f"Two different messages have the id {event.id!r}.")
    return list(distinct.values())


def _reconciled(store: EventStore, user: str, events: Sequence[Event], own_ids: set[str]) -> list[Event]:
    """A message that is sent again keeps its time and place, even if edited. A forgotten one stays out."""
    known = {stored.event.id: stored.event for stored in store.events(user, own_ids)}
    tombstones, kept = Tombstones(store.tombstones(user)), []
    for event in events:
        if not (old := known.get(event.id)):
            kept += [] if event.id in own_ids and event in tombstones else [event]
        elif (old.role, old.text) == (event.role, event.text):
            kept.append(old)
        elif (old.kind, old.role) == (event.kind, event.role) and event.session in (None, old.session):
            kept.append(replace(event, time=old.time, utc_offset=old.utc_offset, session=old.session))
        else:
            raise InputError(
                f"The id {event.id!r} is taken by an event of another kind, role or session. "
                "A message's id must be unique within its user."
            )
    return kept

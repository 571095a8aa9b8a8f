"""Which user and which stored event a row of a log stands for, when the log is not quite as it was before.

A row with no id gets one from its content. That id changes if the log gains a column, is redacted, or is read
better by a later version. So a row whose id is new is also compared, in each form that it may once have been
stored in, with the user's events and tombstones.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from hashlib import blake2b
from itertools import cycle, islice
from string import ascii_lowercase
from typing import Any

from personagraph.indexing.tombstones import ID_LENGTH, Tombstones, is_generated
from personagraph.logs import EPOCH, canonical_user
from personagraph.records import Event
from personagraph.records.events import EVENT_FIELDS, event_values
from personagraph.records.stored import order_key
from personagraph.stores import EventStore
from personagraph.text.redaction import FORMAT_1_RULES, redacted_record

# How many stored events with the same time and content a row is compared with.
MAX_COMPARED = 500

_ENCODER = json.JSONEncoder(sort_keys=True, check_circular=False)
_LETTERS = bytes(islice(cycle(ascii_lowercase.encode()), 256))


def resolve_user(store: EventStore, id: str) -> str:
    """The spelling of an id that the store has, or else the usual one. An old store may have several."""
    usual = canonical_user(id)
    decimal = [f"{usual}.0"] if re.fullmatch("[0-9]+", usual) else []
    spellings = dict.fromkeys([id, usual, unicodedata.normalize("NFD", usual), *decimal])
    return next((each for each in spellings if len(spellings) > 1 and store.version(each).user), usual)


def filled_fields(event: Event) -> dict[str, Any]:
    """The fields that are not empty, with the time in microseconds."""
    fields = {name: v for name, v in zip(EVENT_FIELDS, event_values(event), strict=True) if v or v == 0}
    if event.time:
        fields["time"] = (event.time - EPOCH) // timedelta.resolution
    return fields


def content_id(fields: dict[str, Any], occurrence: int) -> str:
    """The id of a row that has none. It is part of the store's format, and tombstones depend on it."""
    content = {name: value for name, value in fields.items() if name != "utc_offset"}
    return as_id(blake2b(b"%b%d" % (_ENCODER.encode(content).encode(), occurrence)).digest())


def as_id(digest: bytes) -> str:
    return digest[:ID_LENGTH].translate(_LETTERS).decode()


class KnownEvents:
    """One user's events from the time `since` and their tombstones, as they were before an import.

    `is_imported` says whether the import has a row with a given id. No other row may take that event.
    """

    def __init__(
        self, store: EventStore, user: str, since: datetime | None, is_imported: Callable[[str], bool]
    ) -> None:
        self.user = user
        is_known = store.version(user).user
        self._tombstones = Tombstones(store.tombstones(user) if is_known else b"")
        events = store.log([user], order_key(since, 0, "")) if is_known else []
        self._ids = {event.id for event in events}
        self._unmatched: dict[object, dict[str, Event]] = defaultdict(dict)
        for event in events:
            if not is_imported(event.id):
                self._unmatched[_essentials(event)][event.id] = event

    def match(self, event: Event, readings: Sequence[Event], occurrence: int) -> Event | None:
        """The event to write, with the id of the stored one that it is. None if it was forgotten.

        `readings` are the row before redaction, and as store format 1 read it. `occurrence` counts identical
        rows in its file, and is 0 if the row has an id of its own.
        """
        if event.id in self._ids or not (self._tombstones or (occurrence and self._unmatched)):
            return event
        forms = list(_forms(readings, occurrence or 1))
        for form in forms if occurrence else ():
            alike = self._unmatched.get(_essentials(form), {})
            for stored in islice(alike.values(), MAX_COMPARED):
                if (is_generated(stored.id) or stored.id == form.id) and _only_adds_columns(stored, form):
                    return replace(event, id=alike.pop(stored.id).id)
        return None if any(form in self._tombstones for form in forms) else event


def _forms(readings: Sequence[Event], occurrence: int) -> Iterator[Event]:
    for reading in readings:
        for form in dict.fromkeys(
            [reading, redacted_record(reading), redacted_record(reading, FORMAT_1_RULES)]
        ):
            yield form if form.id else replace(form, id=content_id(filled_fields(form), occurrence))


def _essentials(event: Event) -> object:
    """Two events that differ in any of these are never the same. With no time to go by, the role counts."""
    return event.time or event.role, event.kind, event.text, event.title, event.item, event.value


def _only_adds_columns(first: Event, second: Event) -> bool:
    """Whether one event has all the details of the other."""
    fewer, more = sorted(map(_details, (first, second)), key=len)
    return fewer.items() <= more.items()


def _details(event: Event) -> dict[object, object]:
    fields: dict[object, object] = {("metadata", name): value for name, value in event.metadata.items()}
    fields |= {name: getattr(event, name) for name in ("speaker", "session", "scale", "label", "tags")}
    fields["role"] = None if event.role == "user" else event.role
    return {name: value for name, value in fields.items() if value not in (None, ())}

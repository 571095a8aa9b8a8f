"""A row becomes an event or a document, or an error that names its place and field."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, get_args

from personagraph.logs import cells
from personagraph.logs.rows import IN_SEQUENCE, OTHERS, BadRowError, Row
from personagraph.logs.times import to_time
from personagraph.records import Document, Event, Kind, Polarity, Role

Fields = Mapping[str, Callable[[object], Any]]

DOCUMENT_FIELDS: Fields = {
    "id": cells.to_name,
    "title": cells.to_text,
    "text": cells.to_text,
    "tags": cells.to_tags,
    "metadata": cells.to_metadata,
}
EVENT_FIELDS: Fields = {
    **DOCUMENT_FIELDS,
    "user": cells.to_name,
    "time": to_time,
    "kind": cells.one_of(get_args(Kind)),
    "role": cells.one_of(get_args(Role)),
    "item": cells.to_name,
    "speaker": cells.to_name,
    "session": cells.to_name,
    "value": cells.to_number,
    "scale": cells.to_scale,
    "label": cells.to_name,
}


def to_event(row: Row, user: str | None = None) -> Event:
    """`user` owns a row that names none."""
    found = _read(row, EVENT_FIELDS)
    if not found.setdefault("user", user):
        fix = 'Fill it in, or pass user= (--user) or columns={"user": ...} (--column user=...).'
        raise BadRowError(row, f"missing{_seen(row, 'user')}. {fix}", "user")
    if found.keys().isdisjoint(("text", "title", "item")):
        raise BadRowError(row, f"missing{_seen(row, 'text')}. An event needs a text, title or item.", "text")
    found.setdefault("kind", "rating" if "value" in found else "message")
    event = Event(**found)
    if event.kind == "rating" and event.value is None:
        raise BadRowError(row, f"missing{_seen(row, 'value')}. A rating needs a value.", "value")
    if event.kind == "correction" and event.label not in (None, *get_args(Polarity)):
        raise BadRowError(
            row, f'a correction takes "like", "dislike" or nothing, not {event.label!r}.', "label"
        )
    if event.scale and event.value is not None and not event.scale[0] <= event.value <= event.scale[1]:
        low, high = event.scale
        raise BadRowError(row, f"{event.value:g} is outside its scale, {low:g} to {high:g}.", "value")
    return event


def to_document(row: Row) -> Document:
    found = _read(row, DOCUMENT_FIELDS)
    if "id" not in found:
        fix = 'Fill it in, or pass columns={"id": ...} (--column id=...).'
        raise BadRowError(row, f"missing{_seen(row, 'id')}. {fix}", "id")
    if not any(map(found.get, ("text", "title", "tags"))):
        raise BadRowError(
            row, f"missing{_seen(row, 'text')}. A document needs a text, title or tags.", "text"
        )
    return Document(**found)


def _read(row: Row, fields: Fields) -> dict[str, Any]:
    """The fields that the row fills. Its other cells, and those under `OTHERS`, join the metadata."""
    if row.fault:
        raise BadRowError(row, row.fault)
    found: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for name, value in row.cells.items():
        if cells.is_empty(value) or name == IN_SEQUENCE:
            continue
        if name in fields:
            found[name] = _cell(row, name, fields[name], value)
        else:
            others |= value if name == OTHERS else {name: value}
    if others:
        found["metadata"] = _cell(row, "metadata", cells.to_metadata, others) | found.get("metadata", {})
    return found


def _cell(row: Row, name: str, read: Callable[[object], Any], value: object) -> Any:
    try:
        return read(value)
    except ValueError as error:
        raise BadRowError(row, f"{reprlib.repr(value)} {error}", name) from None


def _seen(row: Row, name: str) -> str:
    """A hint for when the field has no column at all."""
    names = [column for column in (*row.cells, *row.cells.get(OTHERS, ())) if column != OTHERS]
    return "" if name in names or not names else f" (found {', '.join(names[:12])})"

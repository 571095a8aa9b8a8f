"""What users hand in: the events of a log and the documents of a catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from operator import attrgetter
from typing import Any, Literal

Kind = Literal[
    "message",
    "note",
    "search",
    "view",
    "click",
    "purchase",
    "rating",
    "like",
    "dislike",
    "skip",
    "feedback",
    "correction",
]
Role = Literal["user", "assistant", "other", "system"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """One thing that a user said or did. It needs `user` and one of `text`, `title` and `item`."""

    id: str = ""
    user: str
    time: datetime | None = None
    kind: Kind = "message"
    role: Role = "user"
    text: str | None = None
    title: str | None = None
    item: str | None = None
    speaker: str | None = None
    session: str | None = None
    value: float | None = None
    scale: tuple[float, float] | None = None
    label: str | None = None
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """An entry of the catalogue that all users share. An event's `item` may be its `id`."""

    id: str
    title: str | None = None
    text: str | None = None
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)


EVENT_FIELDS = tuple(each.name for each in fields(Event))
event_values = attrgetter(*EVENT_FIELDS)


def wording(record: Event | Document) -> str:
    """The title and the text as one string: what is parsed, embedded and quoted."""
    return "\n".join(part for part in (record.title, record.text) if part)


def tagged_wording(document: Document) -> str:
    """The text that a document's passages are spans of. Its tags add to its meaning."""
    return f"{wording(document)}\n{', '.join(document.tags)}"

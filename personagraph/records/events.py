"""The input records: the events of a log and the documents of a catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, Literal

Kind = Literal[
    "message",
    "note",
    "search",
    "view",
    "click",
    "wishlist",
    "purchase",
    "return",
    "rating",
    "like",
    "dislike",
    "skip",
    "feedback",
    "correction",
]
Role = Literal["user", "assistant", "other", "system", "tool"]
# A correction with one of these labels sets or ends the fact that its metadata's `TRIPLE` keys give.
SET_FACT, RETRACTION = "fact", "retraction"
TRIPLE = ("subject", "relation", "value")


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """One thing that a user said or did. It needs `user`, and one of `text`, `title` and `item`.

    Attributes:
        id: Unique within the user. An event imported without one gets one from its content.
        role: Who wrote a message. Only what the "user" role writes shows preferences.
        item: A document's id, or just a name.
        session: Groups messages into a conversation.
        value, scale: A rating, and its lowest and highest possible values.
        label: A class that the user gave the event.
        utc_offset: The minutes east of UTC that `time` came with. "Yesterday" is read in that zone.
    """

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
    utc_offset: int | None = field(default=None, compare=False, repr=False)

    @property
    def local_time(self) -> datetime | None:
        """What the writer's clock showed. It is marked as UTC, so that dates from it print as theirs."""
        return self.time and self.time + timedelta(minutes=self.utc_offset or 0)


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


def full_text(record: Event | Document) -> str:
    """The title and the text as one string, which is what gets parsed, embedded and quoted."""
    return "\n".join(part for part in (record.title, record.text) if part)


def text_with_tags(document: Document) -> str:
    """The text that is embedded for a document. Its passages are spans of this."""
    return f"{full_text(document)}\n{', '.join(document.tags)}"

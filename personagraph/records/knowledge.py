"""What is known about a user. `evidence` and `events` hold the ids of the events behind it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from personagraph.records.collection import Records
from personagraph.records.display import Block, Renderable, columns_of, plain_text, table
from personagraph.records.events import Event

Polarity = Literal["like", "dislike"]
Source = Literal["stated", "behaviour", "corrected"]

MAX_EVENTS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Entity:
    """A named thing, a concept, an item or a category."""

    name: str
    type: str
    aliases: tuple[str, ...]
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Fact:
    """A typed edge, such as (user, lives_in, Porto), that held from `since` to `until`.

    Attributes:
        id: Names it for `User.retract`. It comes from the content, so a rebuild keeps it.
        confidence: From 0 to 1. It grows with each message that states the fact in other words.
        topic: A group and one of its topics, as in "pets/dogs". None where none fits.
        quote: The sentence behind it.
    """

    subject: str
    relation: str
    value: str
    since: datetime | None
    until: datetime | None
    evidence: tuple[str, ...]
    id: str = field(default="", compare=False)
    confidence: float = field(default=1.0, compare=False)
    topic: str | None = field(default=None, compare=False)
    quote: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Preference:
    """A like or a dislike that held from `since` to `until`.

    Attributes:
        strength: From 0 to 1. It fades as its evidence ages.
        constraint: Whether it is a hard rule. The like "vegan" is then required, the dislike "nuts" banned.
        source: Whether the user stated it, showed it by behaviour, or set it with `correct`.
        item: The item's id, if the target is one.
        evidence: The ids of the events behind it, the best first.
        id, confidence, topic, quote: As for a `Fact`.
    """

    target: str
    polarity: Polarity
    strength: float
    constraint: bool
    source: Source
    item: str | None
    since: datetime | None
    until: datetime | None
    evidence: tuple[str, ...]
    id: str = field(default="", compare=False)
    confidence: float = field(default=1.0, compare=False)
    topic: str | None = field(default=None, compare=False)
    quote: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class EntityDetails(Renderable):
    """One entity, with the facts to and from it, the user's preferences about it, and its events."""

    entity: Entity
    facts: Records[Fact]
    preferences: Records[Preference]
    events: Records[Event]

    def _blocks(self) -> Iterator[Block]:
        aliases = ", ".join(self.entity.aliases)
        yield Block(f"{self.entity.name} ({self.entity.type})", aliases and f"Also called: {aliases}")
        for title, records, columns in (
            ("Facts", self.facts, ["subject", "relation", "value", "since", "id"]),
            ("Preferences", self.preferences, ["target", "polarity", "strength", "since", "id"]),
            ("Latest events", self.events[-MAX_EVENTS_SHOWN:], ["id", "time", "title", "text"]),
        ):
            yield from [table(columns_of(records, columns), title)] * bool(records)

    def __str__(self) -> str:
        return plain_text(self._blocks())


@dataclass(frozen=True, slots=True)
class Community(Renderable):
    """A theme in a user's history. `children` are the ids of the narrower themes, one level down."""

    id: str
    title: str
    summary: str
    entities: tuple[str, ...]
    events: tuple[str, ...]
    children: tuple[str, ...]
    topic: str | None = field(default=None, compare=False)

    def _blocks(self) -> Iterator[Block]:
        rows = [("Entities", ", ".join(self.entities)), ("Events", f"{len(self.events):,}")]
        parts = [("Narrower themes", str(len(self.children)))] if self.children else []
        yield Block(self.title, self.summary, ("", ""), [*rows, *parts])


class Profile(Renderable, str):
    """A description of a user: a heading, then a line for each section. Notebooks show it as a table."""

    def _blocks(self) -> Iterator[Block]:
        heading, *lines = self.split("\n")
        yield Block(heading, "", ("", ""), [line.removesuffix(".").partition(": ")[::2] for line in lines])


@dataclass(frozen=True, slots=True)
class SimilarUser:
    """A user like another. `score` is a cosine, and `shared` names the items and topics behind it."""

    id: str
    score: float
    shared: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Cohort:
    """Users with similar interests. At least five of them share each of its topics and items."""

    id: str
    title: str
    summary: str
    topics: tuple[str, ...]
    items: tuple[str, ...]
    users: tuple[str, ...]

"""What is known about a user. `evidence` and `events` hold the ids of the events behind it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from personagraph.records.display import Block, Shown

Polarity = Literal["like", "dislike"]
Source = Literal["stated", "behaviour", "corrected"]


@dataclass(frozen=True, slots=True)
class Entity:
    """A named thing, a concept, an item or a category."""

    name: str
    type: str
    aliases: tuple[str, ...]
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Fact:
    """A typed edge, such as (user, lives_in, Porto), that held from `since` to `until`."""

    subject: str
    relation: str
    value: str
    since: datetime | None
    until: datetime | None
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Preference:
    """A like or a dislike, held from `since` to `until`.

    A constraint is a hard rule: the like "vegetarian" is required, the dislike "peanuts" is excluded.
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


@dataclass(frozen=True, slots=True)
class Community(Shown):
    """A theme in a user's history. `children` are the ids of the narrower themes, one level down."""

    id: str
    title: str
    summary: str
    entities: tuple[str, ...]
    events: tuple[str, ...]
    children: tuple[str, ...]

    def _blocks(self) -> Iterator[Block]:
        rows = [("Entities", ", ".join(self.entities)), ("Events", f"{len(self.events):,}")]
        parts = [("Narrower themes", str(len(self.children)))] if self.children else []
        yield Block(self.title, self.summary, ("", ""), [*rows, *parts])


class Profile(Shown, str):
    """A heading, and then a line for each topic. It is plain text, which shows as a table."""

    def _blocks(self) -> Iterator[Block]:
        heading, *lines = self.split("\n")
        yield Block(heading, "", ("", ""), [line.removesuffix(".").partition(": ")[::2] for line in lines])

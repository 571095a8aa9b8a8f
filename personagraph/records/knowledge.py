"""What is known about a user. `evidence` and `events` hold the ids of the events behind it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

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
class Community:
    """A theme in a user's history. `children` are the ids of the narrower themes, one level down."""

    id: str
    title: str
    summary: str
    entities: tuple[str, ...]
    events: tuple[str, ...]
    children: tuple[str, ...]

"""What a store keeps: the verbatim records, and what was derived from each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from personagraph.records.events import Document, Event
from personagraph.records.extraction import Extraction
from personagraph.records.knowledge import Community, Entity, Fact, Preference

Vectors: TypeAlias = NDArray[np.float32]
Span: TypeAlias = tuple[int, int]

_EARLIEST = datetime.min.replace(tzinfo=UTC)
_DIGITS = re.compile("[0-9]+")


class ModelIdentity(NamedTuple):
    """The names of the models that derived something."""

    embedder: str
    extractor: str


class CacheKey(NamedTuple):
    """One extractor's result for one event. `basis` is a digest of all that the extractor read."""

    user: str
    event: str
    extractor: str
    basis: str


class Version(NamedTuple):
    """Two counters that only rise: one with a user's events, and one with the shared documents."""

    user: int
    shared: int


class Counters(NamedTuple):
    """A whole store's totals: events ever written, erasures, and the version of the shared documents."""

    written: int
    erased: int
    shared: int


@dataclass(frozen=True, slots=True, eq=False)
class Analysis:
    """The models' output for one text: its extraction, and a row of `vectors` for each of its `passages`."""

    extraction: Extraction
    passages: tuple[Span, ...]
    vectors: NDArray[np.float16]
    made_by: ModelIdentity


@dataclass(frozen=True, slots=True)
class PlacedEvent:
    """An event with its place in the history. `position` breaks the ties that time and id leave."""

    event: Event
    position: int = 0

    @property
    def order(self) -> str:
        return order_key(self.event.time, self.position, self.event.id)


def order_key(time: datetime | None, position: int, id: str) -> str:
    """A key that sorts alike in Python and in a database. Events with no time come first."""
    micros = (time - _EARLIEST) // timedelta.resolution if time else 0
    natural_id = id if id.isalpha() else _DIGITS.sub(lambda digits: f"{len(digits[0]):02}{digits[0]}", id)
    return f"{micros:018}{position:012}{natural_id}"


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredEvent(PlacedEvent):
    """An event with its analysis. `previous` is the id of the turn that was read as the one before it."""

    previous: str | None
    analysis: Analysis


@dataclass(frozen=True, slots=True)
class StoredDocument:
    document: Document
    analysis: Analysis

    @property
    def topics(self) -> tuple[str, ...]:
        return (*self.document.tags, *(mention.name for mention in self.analysis.extraction.mentions))


@dataclass(frozen=True, slots=True)
class Summary:
    """An LLM's summary of a community. `members` are digests of the events that it was written from."""

    community: str
    writer: str
    members: frozenset[str]
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Partition:
    """Each event's community at every level, top first, as of one version of the history.

    `titles`, `summaries` and `topics` are those of the top communities. Older versions saved no topics.
    """

    version: Version
    paths: dict[str, tuple[int, ...]]
    titles: tuple[str, ...]
    summaries: tuple[str, ...]
    topics: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphProjection:
    """One user's derived graph as plain records, for a store that people query themselves.

    Attributes:
        communities: By level. There are none until they have been found.
        sessions: The ids of each session's events.
        entity_of: The entity's name for each preference's target, and each fact's subject and value.
        documents: For each entity that is an item, the ids of its documents.
    """

    user: str
    version: Version
    entities: Sequence[Entity]
    preferences: Sequence[Preference]
    ended_preferences: Sequence[Preference]
    facts: Sequence[Fact]
    ended_facts: Sequence[Fact]
    communities: Sequence[Sequence[Community]]
    sessions: Mapping[str, Sequence[str]]
    entity_of: Mapping[str, str]
    documents: Mapping[str, Sequence[str]]

"""What a store keeps: the verbatim records, and what was derived from each."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from personagraph.records.events import Document, Event
from personagraph.records.extraction import Extraction

Vectors: TypeAlias = NDArray[np.float32]
Span: TypeAlias = tuple[int, int]

_EARLIEST = datetime.min.replace(tzinfo=UTC)
_DIGITS = re.compile("[0-9]+")


class Identity(NamedTuple):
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
    """Changes whenever the user's events do, or what all users share. It never repeats."""

    user: int
    shared: int


class Tally(NamedTuple):
    """How far a whole store has come: the events ever written, the forgettings, and the shared version."""

    written: int
    erased: int
    shared: int


@dataclass(frozen=True, slots=True, eq=False)
class Analysis:
    """What the models made of one text: a row of `vectors` for each of its `passages`."""

    extraction: Extraction
    passages: tuple[Span, ...]
    vectors: NDArray[np.float16]
    made_by: Identity


@dataclass(frozen=True, slots=True)
class PlacedEvent:
    """An event with its place in the history. `position` orders those that time and id cannot."""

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
    """`previous` is the id of the turn that the analysis took as the one before."""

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
    """What an LLM wrote about a community. `members` are digests of the events that it then had."""

    community: str
    writer: str
    members: frozenset[str]
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Partition:
    """Each event's community at every level, top first, as of one version of the history.

    `titles` and `summaries` are those of the top communities.
    """

    version: Version
    paths: dict[str, tuple[int, ...]]
    titles: tuple[str, ...]
    summaries: tuple[str, ...]

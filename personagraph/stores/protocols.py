"""What a store must do, role by role. tests/stores/contract.py holds every implementation to it.

A store keeps and returns typed records. It never ranks and never calls a model. Each call is one short
transaction, and is safe from any thread.
"""

from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

from personagraph.models.topics import examples_digest
from personagraph.records import Event, Extraction
from personagraph.records.stored import (
    CacheKey,
    Counters,
    GraphProjection,
    ModelIdentity,
    Partition,
    StoredDocument,
    StoredEvent,
    Summary,
    Version,
)

T = TypeVar("T")

# Records in one transaction, which is also the most work that an interruption can waste.
BATCH_SIZE = 256
# The name under which a rebuild's checkpoint is saved, beside the models across users.
REBUILD_CHECKPOINT = "rebuild"
# A model whose name starts so holds nothing of any user, and outlasts forgetting.
IMPERSONAL = "impersonal "


class Erasure(NamedTuple):
    """The ids of events to forget, and all of that user's tombstones once they are gone."""

    ids: Collection[str]
    tombstones: bytes


class Change(NamedTuple):
    """Events to add or replace for one user, computed from that user's events at `based_on`."""

    user: str
    based_on: Version
    events: Sequence[StoredEvent]
    erasure: Erasure | None = None

    @property
    def last_position(self) -> int:
        return max((stored.position for stored in self.events), default=0)


class EventStore(Protocol):
    """Each user's log, with the analysis of each event."""

    def users(self, *, emptied: bool = False) -> list[str]:
        """The users who have events, sorted. If `emptied`, also those who have only tombstones."""

    def version(self, user: str) -> Version: ...

    def events(self, user: str, ids: Collection[str] | None = None) -> list[StoredEvent]:
        """The user's events, or those of `ids` that exist, sorted by `order`."""

    def events_since(self, user: str, version: Version) -> list[StoredEvent]:
        """The events added or replaced after `version`, and possibly earlier ones, sorted by `order`."""

    def vectors(self, user: str, version: Version) -> Generator[list[bytes], None, None]:
        """In order and in batches, the stored vectors of each event that `events_since` leaves out."""

    def count_unchanged(self, user: str, version: Version) -> int:
        """The number of the user's events that `events_since` leaves out."""

    def log(self, users: Collection[str], since: str = "") -> list[Event]:
        """The users' events from the `order` given, without their analyses: user by user, and in order."""

    def page(self, user: str, offset: int, limit: int, *, latest_first: bool = False) -> list[Event]:
        """A part of one user's `log`. The events outside it are not read."""

    def turns(self, user: str, session: str | None, first: str, last: str) -> list[StoredEvent]:
        """The session's messages with an `order` from `first` to `last`, and the nearest on each side."""

    def last_position(self, user: str) -> int:
        """The highest `position` that the user's events have had, or 0."""

    def commit(self, changes: Sequence[Change]) -> bool:
        """Write all the changes. If a user's events are no longer `based_on`, write none and return False.

        An erasure also drops every model across users, and the user's derived data other than the
        extractions of their remaining events. An erasure that matches no event is ignored.
        """

    def tombstones(self, user: str) -> bytes:
        """The packed digests of the events that the user has forgotten."""

    def put_tombstones(self, user: str, tombstones: bytes) -> None:
        """Replace the user's tombstones and erase nothing, as a copy of a store does."""

    def erase_user(self, user: str) -> int:
        """Drop all of the user's data, and every model across users. Returns the number of events.

        If the store holds nothing of the user's, nothing changes.
        """


class DocumentStore(Protocol):
    """The catalogue that all users share. Every write changes the `shared` part of all versions."""

    def document_ids(self) -> list[str]:
        """Every document's id, sorted."""

    def documents(self, ids: Collection[str]) -> dict[str, StoredDocument]:
        """The documents that exist among `ids`."""

    def put_documents(self, documents: Sequence[StoredDocument]) -> None:
        """Add or replace documents."""

    def remove_documents(self, ids: Collection[str]) -> None:
        """Delete documents. Their ids stay in `removed_documents` until they are put again."""

    def removed_documents(self) -> set[str]: ...

    def changed_documents(self, since: Version) -> set[str] | None:
        """The ids of the documents put or removed after `since`, and possibly of earlier ones.

        None means that anything may have changed: the store was rebuilt or migrated since.
        """

    def topic_shares(self, keys: Collection[str]) -> dict[str, float]:
        """For each `phrase_key` among the documents' topics, the share of documents that have it."""


class DerivedCache(Protocol):
    """Results that are costly to compute again. Any of them may be missing."""

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]:
        """The LLM extractions saved for these keys. They outlive a rebuild, and may precede their events."""

    def extractions_of(self, user: str) -> dict[CacheKey, Extraction]:
        """All the LLM extractions saved for the user."""

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None:
        """Save extractions. Each replaces the same extractor's earlier result for that event."""

    def snapshot(self, user: str) -> bytes | None:
        """The user's derived graph as last saved."""

    def save_snapshot(self, user: str, snapshot: bytes, version: Version) -> None:
        """Replace the snapshot, unless the user's events have changed since `version`."""

    def partition(self, user: str) -> Partition | None:
        """The user's communities as last saved."""

    def save_partition(self, user: str, partition: Partition) -> None:
        """Save the communities, unless the user's version is no longer the partition's."""

    def summaries(self, user: str) -> list[Summary]:
        """The user's saved LLM summaries, the latest first."""

    def save_summary(self, user: str, summary: Summary, version: Version) -> None:
        """Replace the community's summary, unless the user's events have changed since `version`."""

    def name_vectors(
        self, user: str, embedder: str, names: Collection[str] | None = None
    ) -> dict[str, np.ndarray]:
        """The saved vectors of the user's entities and preferences: all, or those of these names."""

    def save_name_vectors(
        self, user: str, embedder: str, vectors: Mapping[str, np.ndarray], version: Version
    ) -> None:
        """Replace any earlier vector of each name, unless the user's events have changed since `version`."""

    def model(self, name: str) -> bytes | None:
        """A model across users, as last saved."""

    def save_model(self, name: str, model: bytes, erased: int) -> None:
        """Save a model, unless something was forgotten since `counters().erased` had this value."""


class Store(EventStore, DocumentStore, DerivedCache, Protocol):
    """One database in all three roles, with the calls that concern it as a whole."""

    @property
    def name(self) -> str:
        """The store's location, for messages. It holds no credentials."""

    def identity(self) -> ModelIdentity | None:
        """The models that the store is built with, or None before its first write."""

    def set_identity(self, identity: ModelIdentity) -> None:
        """Record the models. This outdates every user's graph and communities."""

    def counters(self) -> Counters: ...

    def scrub(self, wait: float) -> None:
        """Finish any erasure that was cut short, and remove what is left of it in the store's files."""

    def faults(self) -> list[str]:
        """The faults that the database's own integrity checks find."""

    def close(self, *, keep_empty: bool = True) -> None:
        """Close the store. Unless `keep_empty`, a file that it created and nobody has used is deleted."""


@runtime_checkable
class ProjectionStore(Protocol):
    """A store that people query themselves, and that therefore also holds each user's derived graph.

    The library writes this projection and never reads it, so it cannot change a result.
    """

    def outdated_users(self) -> list[str]:
        """The users whose events, or whose items' documents, have changed since their last projection."""

    def event_count(self, user: str) -> int: ...

    def project(self, graph: GraphProjection) -> None:
        """Replace the user's projection, unless their version is no longer the graph's."""


def items_unchanged(store: DocumentStore, since: Version, items: Iterable[str | None]) -> bool:
    """Whether the documents for these items are as they were at `since`."""
    changed = store.changed_documents(since)
    return changed is not None and (not changed or changed.isdisjoint(items))


def batches(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def classifiers_name(embedder: str) -> str:
    """The name under which an embedder's classifiers of topics and types are saved."""
    return f"{IMPERSONAL}classifiers {examples_digest()} {embedder}"

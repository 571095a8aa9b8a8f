"""What a store must do. tests/stores/contract.py holds every implementation to it."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from personagraph.records import Event, Extraction
from personagraph.records.stored import (
    CacheKey,
    Identity,
    Partition,
    StoredDocument,
    StoredEvent,
    Summary,
    Tally,
    Version,
)
from personagraph.records.view import GraphView


class Erasure(NamedTuple):
    """The ids of events to forget, and all that user's tombstones once they are gone."""

    ids: Collection[str]
    tombstones: bytes


class Change(NamedTuple):
    """Events to add or replace for one user, worked out from that user's events at `based_on`."""

    user: str
    based_on: Version
    events: Sequence[StoredEvent]
    erasure: Erasure | None = None


class Store(Protocol):
    """Keeps and returns typed records; it never ranks, and never calls a model.

    Each call is one short transaction and is safe from any thread. Records name their links by id (the turn
    before, the item, the mentions, the community), so a graph database can hold them as relationships.
    """

    @property
    def name(self) -> str:
        """The store's location, for messages. It holds no credentials."""

    def identity(self) -> Identity | None:
        """The models that the store is built with, or None before its first write."""

    def set_identity(self, identity: Identity) -> None:
        """Record the models. This changes every user's version."""

    def users(self, *, emptied: bool = False) -> list[str]:
        """The users who have events, sorted. If `emptied`, also those who have only tombstones."""

    def version(self, user: str) -> Version: ...

    def tally(self) -> Tally: ...

    def events(self, user: str, ids: Collection[str] | None = None) -> list[StoredEvent]:
        """The user's events, or those of `ids` that exist, sorted by `order`."""

    def events_since(self, user: str, version: Version) -> list[StoredEvent]:
        """Those that were added or replaced after `version`, sorted by `order`. It may give earlier ones."""

    def log(self, users: Collection[str]) -> list[Event]:
        """The users' events without their analyses: user by user, and each user's by `order`."""

    def turns(self, user: str, session: str | None, first: str, last: str) -> list[StoredEvent]:
        """The session's messages with an `order` from `first` to `last`, and the nearest on each side."""

    def last_position(self, user: str) -> int:
        """The highest `position` that the user's events have had, or 0."""

    def commit(self, changes: Sequence[Change]) -> bool:
        """Write all the changes. If a user's events are no longer `based_on`, write none and return False.

        An erasure also drops the user's saved work, but for other events' extractions, and every model.
        """

    def tombstones(self, user: str) -> bytes: ...

    def erase_user(self, user: str) -> int:
        """Drop all of the user's, and every model. Returns the number of events."""

    def scrub(self, wait: float) -> None:
        """Remove what erasures have left in the store's files, as far as the store can."""

    def faults(self) -> list[str]:
        """What the database's own checks find."""

    def document_ids(self) -> list[str]:
        """Every document's id, sorted."""

    def documents(self, ids: Collection[str]) -> dict[str, StoredDocument]:
        """Those of `ids` that exist."""

    def put_documents(self, documents: Sequence[StoredDocument]) -> None:
        """Add or replace documents. This changes every user's version."""

    def remove_documents(self, ids: Collection[str]) -> None:
        """Only their ids are kept, until they are put again. This changes every user's version."""

    def removed_documents(self) -> set[str]: ...

    def topic_shares(self, keys: Collection[str]) -> dict[str, float]:
        """For each `phrase_key` among the documents' topics, the share of documents that have it."""

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]:
        """The saved results among these. They outlive a rebuild, and may be of events not yet committed."""

    def extractions_of(self, user: str) -> dict[CacheKey, Extraction]:
        """All the results saved for the user."""

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None:
        """Each replaces the same extractor's earlier result for that event."""

    def partition(self, user: str) -> Partition | None:
        """The user's communities as last saved."""

    def save_partition(self, user: str, partition: Partition) -> None:
        """Save the communities, unless the user's version has moved on from the partition's."""

    def summaries(self, user: str) -> list[Summary]:
        """The user's saved summaries, the latest first."""

    def save_summary(self, user: str, summary: Summary, version: Version) -> None:
        """It replaces that of the same community, unless the user's events have moved on from `version`."""

    def name_vectors(
        self, user: str, embedder: str, names: Collection[str] | None = None
    ) -> dict[str, np.ndarray]:
        """The saved vectors of the user's entities and preferences: all, or those of these names."""

    def save_name_vectors(
        self, user: str, embedder: str, vectors: Mapping[str, np.ndarray], version: Version
    ) -> None:
        """Each replaces any other embedder's of that name, unless the user's events have moved on."""

    def model(self, name: str) -> bytes | None:
        """A model across users, as last saved."""

    def save_model(self, name: str, model: bytes, erased: int) -> None:
        """Unless something was forgotten since the tally had `erased`."""

    def close(self) -> None: ...


@runtime_checkable
class Browsable(Store, Protocol):
    """A store that people query themselves, and that therefore also holds each user's derived graph.

    The library writes that graph and never reads it, so it cannot change a result.
    """

    def outdated_users(self) -> list[str]:
        """Those whose events, or whose items' documents, have changed since they were last shown."""

    def event_count(self, user: str) -> int: ...

    def show(self, view: GraphView) -> None:
        """Replace the user's derived graph, unless their version has moved on from the view's."""

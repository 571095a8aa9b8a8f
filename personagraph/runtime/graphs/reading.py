"""Reading one user's events and graph from a store. No model runs."""

from personagraph.graph import UserGraph
from personagraph.graph.history import HistoryEntry
from personagraph.models.embedders import DEFAULT_EMBEDDER
from personagraph.models.topics import BUILT_IN, Classifiers
from personagraph.queries.filters import Filter
from personagraph.records import Event
from personagraph.records.stored import Partition, StoredEvent, Version
from personagraph.stores import DerivedCache, DocumentStore, EventStore, Store
from personagraph.stores.protocols import classifiers_name, items_unchanged

# New events join the nearest saved community until they are this share of the history.
MAX_UNCLUSTERED_SHARE = 0.2
MAX_EVENTS = 2**30  # what either store takes as a limit
PAGE_GROWTH = 8


def read_page(
    store: EventStore, user: str, filter: Filter | None, offset: int, limit: int | None
) -> list[Event]:
    """With a filter, an ever longer start of the log is read until it fills the page."""
    offset, limit = min(offset, MAX_EVENTS), MAX_EVENTS if limit is None else min(limit, MAX_EVENTS)
    if not filter:
        return store.page(user, offset, limit)
    size = offset + limit
    while True:
        events = store.page(user, 0, size := min(PAGE_GROWTH * size, MAX_EVENTS))
        matching = [event for event in events if filter(event)]
        if len(events) < size or len(matching) >= offset + limit:
            return matching[offset : offset + limit]


def read_history(store: Store, user: str) -> list[HistoryEntry]:
    return _with_documents(store, store.events(user))


def read_appended(store: Store, user: str, graph: UserGraph, since: Version) -> list[HistoryEntry] | None:
    """The events written after a graph's own. None if any was forgotten or replaced, or came out of order."""
    if not graph.history or store.count_unchanged(user, since) != len(graph.history):
        return None
    events = store.events_since(user, since)
    is_replaced = any(stored.event.id in graph.row_of for stored in events)
    if is_replaced or (events and events[0].order < graph.history[-1].stored.order):
        return None
    return _with_documents(store, events)


def read_partition(store: Store, user: str, graph: UserGraph) -> Partition | None:
    """The saved communities, if they still fit the graph."""
    partition = if_recent(store.partition(user), graph)
    return partition if partition and documents_unchanged(store, graph, partition.version) else None


def if_recent(partition: Partition | None, graph: UserGraph) -> Partition | None:
    """The partition, unless too many events have been added since it was found."""
    events = len(graph.history)
    is_recent = partition and 0 <= events - len(partition.paths) <= MAX_UNCLUSTERED_SHARE * events
    return partition if is_recent else None


def documents_unchanged(store: DocumentStore, graph: UserGraph, since: Version) -> bool:
    return items_unchanged(store, since, graph.history.items)


def with_preferences(store: DocumentStore, graph: UserGraph) -> UserGraph:
    keys = graph.topic_keys()
    return graph.with_preferences(store.topic_shares(keys) if keys else {})


def read_classifiers(store: DerivedCache, embedder: str) -> Classifiers | None:
    saved = BUILT_IN.read_bytes() if embedder == DEFAULT_EMBEDDER else store.model(classifiers_name(embedder))
    return Classifiers.from_bytes(saved) if saved else None


def _with_documents(store: DocumentStore, events: list[StoredEvent]) -> list[HistoryEntry]:
    documents = store.documents({stored.event.item for stored in events if stored.event.item})
    return [HistoryEntry(stored, documents.get(stored.event.item or "")) for stored in events]

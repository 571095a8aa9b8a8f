"""Reading one user's graph from a store."""

from personagraph.graph import UserGraph
from personagraph.graph.history import Entry
from personagraph.graph.names import NameVectors
from personagraph.records.stored import Partition, StoredEvent, Version
from personagraph.stores import Store

# New events join the nearest saved community until they are this share of the history.
MOST_DRIFT = 0.2


def read_graph(
    store: Store, user: str, version: Version, name_vectors: NameVectors, half_life_days: float
) -> UserGraph:
    history = _entries(store, store.events(user))
    saved = usable(store.partition(user), version, len(history))
    return UserGraph(version, history, store.topic_shares, name_vectors, half_life_days, None, saved)


def read_later(store: Store, user: str, version: Version, earlier: UserGraph) -> list[Entry] | None:
    """The events since an earlier graph, if they all come after its own. Nothing must be forgotten since."""
    if version.shared != earlier.version.shared or not earlier.history:
        return None
    events = store.events_since(user, earlier.version)
    if any(stored.event.id in earlier.row_of for stored in events) or (
        events and events[0].order < earlier.history[-1].stored.order
    ):
        return None
    return _entries(store, events)


def _entries(store: Store, events: list[StoredEvent]) -> list[Entry]:
    documents = store.documents({stored.event.item for stored in events if stored.event.item})
    return [Entry(stored, documents.get(stored.event.item or "")) for stored in events]


def usable(partition: Partition | None, version: Version, events: int) -> Partition | None:
    if not partition or partition.version.shared != version.shared:
        return None
    return partition if 0 <= events - len(partition.paths) <= MOST_DRIFT * events else None

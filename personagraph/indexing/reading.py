"""Reading one user's graph from a store."""

from personagraph.graph import UserGraph
from personagraph.graph.history import Entry
from personagraph.graph.names import NameVectors
from personagraph.records.stored import Partition, Version
from personagraph.stores import Store

# New events join the nearest saved community until they are this share of the history.
MOST_DRIFT = 0.2


def read_graph(
    store: Store, user: str, version: Version, name_vectors: NameVectors, half_life_days: float
) -> tuple[UserGraph, bool]:
    """The graph, and whether its saved communities were found at this very version."""
    events = store.events(user)
    documents = store.documents({stored.event.item for stored in events if stored.event.item})
    history = [Entry(stored, documents.get(stored.event.item or "")) for stored in events]
    partition = _usable(store.partition(user), version, history)
    paths = partition.paths if partition else None
    graph = UserGraph(version, history, store.topic_shares, name_vectors, half_life_days, None, paths)
    return graph, bool(partition and partition.version == version)


def _usable(partition: Partition | None, version: Version, history: list[Entry]) -> Partition | None:
    if not partition or partition.version.shared != version.shared:
        return None
    new = sum(entry.event.id not in partition.paths for entry in history)
    return partition if new <= MOST_DRIFT * len(history) else None

"""Reading a user's graph from the store, through a cache that every write outdates."""

import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import numpy as np
from cachetools import LRUCache

from personagraph.graph import UserGraph
from personagraph.graph.history import Entry
from personagraph.indexing.rebuild import rederive_documents, rederive_events
from personagraph.indexing.writer import Writer
from personagraph.records import PersonaGraphError, Settings
from personagraph.records.stored import Partition, Version

# New events join the nearest saved community until they are this share of the history.
MOST_DRIFT = 0.2
# Beyond its vectors and text: an event's records, its entities and its rows in the indexes.
BYTES_PER_EVENT = 8000
BYTES_PER_GRAPH = 20_000


@dataclass
class _Loaded:
    version: Version
    graph: UserGraph
    partition_is_current: bool
    past: UserGraph | None = None


class GraphLoader:
    def __init__(self, writer: Writer, settings: Settings) -> None:
        self._writer = writer
        self._store = writer.store
        self._settings = settings
        self._lock = threading.Lock()
        self._cache: LRUCache[str, _Loaded] = LRUCache(settings.cache_bytes, self._size)

    def graph(self, user: str, as_of: datetime | None = None) -> UserGraph:
        """The user's graph; with `as_of`, the graph of what had happened by then."""
        loaded = self._load(user)
        if as_of is None:
            return loaded.graph
        past = loaded.past
        if not past or past.as_of != as_of:
            history = [entry for entry in loaded.graph.history if (entry.event.time or as_of) <= as_of]
            saved = loaded.graph.saved_paths if len(history) == len(loaded.graph.history) else None
            past = loaded.past = replace(loaded.graph, history=history, as_of=as_of, saved_paths=saved)
        return past

    def clustered(self, user: str, as_of: datetime | None = None, *, current: bool = False) -> UserGraph:
        """The same, with its communities saved. If `current`, no event has merely joined its nearest."""
        loaded = self._load(user)
        if (
            loaded.graph.history
            and not loaded.partition_is_current
            and (current or not loaded.graph.saved_paths)
        ):
            graph = replace(loaded.graph, saved_paths=None) if loaded.graph.saved_paths else loaded.graph
            paths = dict(zip(graph.row_of, map(tuple, graph.paths.tolist()), strict=True))
            with suppress(PersonaGraphError):  # a store that cannot be written can still be read
                self._store.save_partition(user, Partition(loaded.version, paths))
            loaded.graph, loaded.partition_is_current, loaded.past = graph, True, None
        return loaded.graph if as_of is None else self.graph(user, as_of)

    def clear(self) -> None:
        with self._lock:
            self._cache.clear()

    def _load(self, user: str) -> _Loaded:
        version = self._store.version(user)
        with self._lock:
            loaded = self._cache.get(user)
        if loaded and loaded.version == version:
            return loaded
        self._writer.check_embedder()
        history = self._history(user)
        if self._finish_rebuild(user, history):
            return self._load(user)
        partition = self._usable(self._store.partition(user), version, history)
        graph = UserGraph(
            history,
            self._store.topic_shares,
            partial(self._name_vectors, user),
            self._settings.half_life_days,
            None,
            partition.paths if partition else None,
        )
        loaded = _Loaded(version, graph, bool(partition and partition.version == version))
        with self._lock:
            self._cache[user] = loaded
        return loaded

    def _history(self, user: str) -> list[Entry]:
        events = self._store.events(user)
        documents = self._store.documents({stored.event.item for stored in events if stored.event.item})
        return [Entry(stored, documents.get(stored.event.item or "")) for stored in events]

    def _name_vectors(self, user: str, names: Collection[str]) -> dict[str, np.ndarray]:
        """Each name is embedded at the first query that needs it, and saved."""
        analyser = self._writer.analyser
        known = self._store.name_vectors(user, analyser.identity.embedder)
        if missing := [name for name in dict.fromkeys(names) if name not in known]:
            new = dict(zip(missing, analyser.embed(missing), strict=True))
            with suppress(PersonaGraphError):
                self._store.save_name_vectors(user, analyser.identity.embedder, new)
            known |= new
        return known

    def _finish_rebuild(self, user: str, history: list[Entry]) -> bool:
        """Embed again what an interrupted rebuild left with another model's vectors."""
        ours = self._writer.analyser.identity.embedder
        events = [entry.event.id for entry in history if entry.stored.analysis.made_by.embedder != ours]
        documents = {
            d.document.id
            for entry in history
            if (d := entry.document) and d.analysis.made_by.embedder != ours
        }
        rederive_events(self._writer, user, events)
        rederive_documents(self._writer, sorted(documents))
        return bool(events or documents)

    @staticmethod
    def _usable(partition: Partition | None, version: Version, history: list[Entry]) -> Partition | None:
        if not partition or partition.version.shared != version.shared:
            return None
        new = sum(entry.event.id not in partition.paths for entry in history)
        return partition if new <= MOST_DRIFT * len(history) else None

    def _size(self, loaded: _Loaded) -> int:
        """Vectors are held as stored, and twice more at double the width."""
        parts = (
            5 * e.stored.analysis.vectors.nbytes + 3 * len(e.text) + BYTES_PER_EVENT
            for e in loaded.graph.history
        )
        return min(BYTES_PER_GRAPH + sum(parts), self._settings.cache_bytes)

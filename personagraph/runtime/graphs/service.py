"""The one service that loads, caches, refreshes and saves users' graphs."""

import logging
import threading
import time
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from personagraph.graph import UserGraph
from personagraph.graph.facts.timeline import EARLIEST
from personagraph.graph.history import HistoryEntry
from personagraph.indexing.rebuild import reanalyse_documents, reanalyse_events
from personagraph.indexing.writer import Writer
from personagraph.models.embedders import EmbeddingCache
from personagraph.models.topics import Classifiers
from personagraph.records import Settings
from personagraph.records.stored import Vectors, Version
from personagraph.runtime.graphs import reading, snapshots
from personagraph.runtime.graphs.parts import (
    Loaded,
    PartBuilder,
    Parts,
    unless_unwritable,
    without_collection,
)
from personagraph.runtime.graphs.projection import to_projection
from personagraph.stores import ProjectionStore, batches

logger = logging.getLogger(__name__)

# Beyond its vectors: an event's share of the indexes, and what its records take once they are unpacked.
BYTES_PER_EVENT = 2500
BYTES_PER_UNPACKED_EVENT = 4000
BYTES_PER_GRAPH = 100_000
# Each user keeps their own, because any user's forget empties the analyser's cache of vectors.
CACHED_QUERY_TEXTS = 128


@dataclass
class _CachedUser:
    """`current` is known to match the store at `version`. `past` served the latest call with `as_of`.

    A snapshot is saved once the history has the length `snapshot_due`.
    """

    version: Version
    current: Loaded
    query_vectors: EmbeddingCache
    snapshot_due: int
    has_snapshot: bool = False
    past: Loaded | None = None


class GraphService:
    """Each user is cached, invalidated and locked alone, so that no user's load holds up another's."""

    def __init__(self, writer: Writer, settings: Settings) -> None:
        self._writer = writer
        self._store = writer.store
        self._half_life_days = settings.half_life_days
        self._cache: LRUCache[str, _CachedUser] = LRUCache(
            settings.cache_bytes, lambda cached: min(_size(cached), settings.cache_bytes)
        )
        self._user_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._parts = PartBuilder(writer)
        self._embedder = writer.analyser.identity.embedder
        self._lock = threading.Lock()  # held only to read or change the two mappings

    def load(self, user: str, parts: Parts = Parts.NONE, as_of: datetime | None = None) -> UserGraph:
        """The user's graph; with `as_of`, the graph of what had happened by then."""
        with self._using(user) as cached:
            return self._past(user, cached, parts, as_of) if as_of else self._current(user, cached, parts)

    def load_reclustered(self, user: str) -> UserGraph:
        """The whole graph, in which no event has merely joined its nearest community."""
        with self._using(user) as cached:
            loaded = cached.current
            partition = loaded.partition or reading.read_partition(self._store, user, loaded.graph)
            if partition and partition.version.user == cached.version.user:
                cached.current = replace(loaded, partition=partition)
            else:
                self._cluster(user, cached)
            return self._current(user, cached, Parts.ALL)

    def complete(self, user: str, graph: UserGraph) -> UserGraph:
        """Add every part to a graph of some of the user's events. It is not cached."""
        return self._parts.add(Loaded(graph), Parts.ALL, self._parts.names(user, graph.version)).graph

    def saved_names(self, user: str) -> Mapping[str, np.ndarray]:
        return self._store.name_vectors(user, self._embedder)

    def reload(self, user: str, earlier_names: Mapping[str, np.ndarray]) -> None:
        """An erasure drops all vectors of names. This saves again those that are still in the graph."""
        self.evict(user)
        if earlier_names:
            with self._using(user) as cached:
                names = self._parts.names(user, cached.version, earlier_names)
                cached.current = self._parts.add(cached.current, Parts.KNOWLEDGE, names)
                # The caller has waited long enough. The next add saves a snapshot, or else `close` does.
                cached.snapshot_due = max(cached.snapshot_due, len(cached.current.graph.history) + 1)

    def embed_query(self, user: str, texts: Sequence[str]) -> Vectors:
        cached = self._cached(user)
        return cached.query_vectors.matrix(texts) if cached else self._writer.analyser.embed(texts)

    def classifiers(self) -> Classifiers:
        return self._parts.classifiers.get()

    def project(self, user: str) -> None:
        """Bring the user's projection up to date, if the store keeps one."""
        with self._using(user) as cached:
            self._project(user, cached)

    def evict(self, user: str) -> None:
        with self._user_lock(user), self._lock:
            self._cache.pop(user, None)

    def close(self) -> None:
        with self._lock:
            users = dict(self._cache)
            self._cache.clear()
        for user, cached in users.items():
            if not cached.has_snapshot and len(cached.current.graph.history) >= snapshots.MIN_EVENTS:
                with self._user_lock(user):
                    self._save_snapshot(user, cached)

    @contextmanager
    def _using(self, user: str) -> Iterator[_CachedUser]:
        """The user, locked and matching the store. The cache measures them when the block has ended."""
        with self._user_lock(user):
            cached = self._refresh(user)
            try:
                yield cached
            finally:
                with self._lock:
                    self._cache[user] = cached

    def _user_lock(self, user: str) -> threading.Lock:
        with self._lock:
            return self._user_locks.setdefault(user, threading.Lock())

    def _cached(self, user: str) -> _CachedUser | None:
        with self._lock:
            return self._cache.get(user)

    def _refresh(self, user: str) -> _CachedUser:
        version, cached = self._store.version(user), self._cached(user)
        if cached and cached.version == version:
            return cached
        self._writer.check_embedder()
        start = time.perf_counter()
        with without_collection():
            if cached and (caught_up := self._catch_up(user, cached, version)):
                return caught_up
            saved = None if cached or not version.user else self._restore(user)
            cached = (saved and self._catch_up(user, saved, version)) or self._read(user, version)
        if not cached:
            return self._refresh(user)
        events = len(cached.current.graph.history)
        logger.debug("Loaded %d events of %r in %.3f s.", events, user, time.perf_counter() - start)
        return cached

    def _restore(self, user: str) -> _CachedUser | None:
        """The user as of their snapshot."""
        if not (graph := snapshots.load(self._store, user, self._embedder)):
            return None
        loaded = Loaded(replace(graph, half_life_days=self._half_life_days))
        due = snapshots.next_due(len(graph.history))
        return _CachedUser(graph.version, loaded, self._new_query_cache(), due, has_snapshot=True)

    def _catch_up(self, user: str, cached: _CachedUser, version: Version) -> _CachedUser | None:
        """Apply new events, and changes to documents. None if the user must be read again."""
        loaded = cached.current
        if version.shared != cached.version.shared:
            if not reading.documents_unchanged(self._store, loaded.graph, cached.version):
                return None
            if Parts.PREFERENCES in loaded.parts and len(loaded.graph.actions.rows):
                # Tastes are measured against the whole catalogue.
                loaded = replace(loaded, parts=loaded.parts & ~Parts.MEMORIES)
        if version.user != cached.version.user:
            entries = reading.read_appended(self._store, user, loaded.graph, cached.version)
            if entries is None or self._embed_leftovers(user, entries):
                return None
            graph = replace(loaded.graph.extended(entries), version=version)
            loaded = Loaded(graph, reading.if_recent(loaded.partition, graph))
        return replace(cached, version=version, current=loaded, past=None)

    def _read(self, user: str, version: Version) -> _CachedUser | None:
        """None if reading changed the store. A forgotten user returns to version 0, so that has no events."""
        history = reading.read_history(self._store, user) if version.user else []
        if self._embed_leftovers(user, history):
            return None
        graph = UserGraph(version=version, half_life_days=self._half_life_days).extended(history)
        return _CachedUser(version, Loaded(graph), self._new_query_cache(), snapshots.MIN_EVENTS)

    def _new_query_cache(self) -> EmbeddingCache:
        return EmbeddingCache(self._writer.analyser.embed, CACHED_QUERY_TEXTS)

    def _current(self, user: str, cached: _CachedUser, parts: Parts) -> UserGraph:
        loaded = cached.current
        if Parts.COMMUNITIES in parts and not loaded.partition and loaded.graph.history:
            if partition := reading.read_partition(self._store, user, loaded.graph):
                cached.current = replace(loaded, partition=partition)
            else:
                self._cluster(user, cached)
        cached.current = self._parts.add(cached.current, parts, self._parts.names(user, cached.version))
        if len(cached.current.graph.history) >= cached.snapshot_due:
            self._save_snapshot(user, cached)
        return cached.current.graph

    def _cluster(self, user: str, cached: _CachedUser) -> None:
        unclustered = Loaded(cached.current.graph, None, cached.current.parts & ~Parts.COMMUNITIES)
        cached.current = self._parts.add(unclustered, Parts.ALL, self._parts.names(user, cached.version))
        cached.past = None
        if partition := cached.current.partition:
            with unless_unwritable("The communities of %r were not saved: %s", user):
                self._store.save_partition(user, replace(partition, version=cached.version))
                self._project(user, cached)

    def _save_snapshot(self, user: str, cached: _CachedUser) -> None:
        graph = cached.current.graph
        cached.snapshot_due = snapshots.next_due(len(graph.history))
        with unless_unwritable("The snapshot of %r was not saved: %s", user):
            graph = snapshots.save(self._store, user, replace(graph, version=cached.version), self._embedder)
            cached.current, cached.has_snapshot = replace(cached.current, graph=graph), True

    def _past(self, user: str, cached: _CachedUser, parts: Parts, as_of: datetime) -> UserGraph:
        graph = cached.current.graph
        count = bisect_right(graph.history, as_of, key=lambda entry: entry.event.time or EARLIEST)
        is_cached = cached.past and cached.past.graph.as_of == as_of
        if count == len(graph.history) and not (is_cached and cached.past and parts in cached.past.parts):
            graph = self._current(user, cached, parts)
            cached.past = Loaded(replace(graph, as_of=as_of), cached.current.partition)
        elif not is_cached:
            empty = UserGraph(version=cached.version, half_life_days=self._half_life_days, as_of=as_of)
            with without_collection():
                cached.past = Loaded(empty.extended(graph.history[:count]))
        cached.past = self._parts.add(
            cached.past or cached.current, parts, self._parts.names(user, cached.version)
        )
        return cached.past.graph

    def _project(self, user: str, cached: _CachedUser) -> None:
        if isinstance(self._store, ProjectionStore):
            graph = self._current(user, cached, Parts.KNOWLEDGE)
            partition = cached.current.partition or reading.read_partition(self._store, user, graph)
            self._store.project(to_projection(user, graph, partition, cached.version))

    def _embed_leftovers(self, user: str, entries: Sequence[HistoryEntry]) -> bool:
        """Analyse again what an interrupted rebuild left with old vectors. True if there was any."""
        ours = self._writer.analyser.identity.embedder
        events = [entry.event.id for entry in entries if entry.stored.analysis.made_by.embedder != ours]
        documents = {
            d.document.id
            for entry in entries
            if (d := entry.document) and d.analysis.made_by.embedder != ours
        }
        for ids in batches(events):
            reanalyse_events(self._writer, user, ids)
        reanalyse_documents(self._writer, sorted(documents))
        return bool(events or documents)


def _size(cached: _CachedUser) -> int:
    """An unpacked event has its vectors once more, and a text of about that size."""
    graph = cached.current.graph
    events, vectors = len(graph.history), graph.vectors.passages.rows.nbytes
    unpacked = graph.history.unpacked_count * (BYTES_PER_UNPACKED_EVENT + 2 * vectors // max(events, 1))
    arrays = vectors + graph.names.matrix.rows.nbytes + graph.history.packed.records.data.nbytes
    return BYTES_PER_GRAPH + BYTES_PER_EVENT * events + arrays + unpacked

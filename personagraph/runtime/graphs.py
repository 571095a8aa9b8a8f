"""The one service that loads users' graphs, keeps them up to date, and saves what was costly to compute."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Flag, auto
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from personagraph.graph import UserGraph
from personagraph.graph.communities.clustering import find_partition
from personagraph.graph.history import HistoryEntry
from personagraph.indexing.rebuild import reanalyse_documents, reanalyse_events
from personagraph.indexing.writer import Writer
from personagraph.models.embedders import EmbeddingCache
from personagraph.models.loading import Lazy
from personagraph.models.topics import Classifiers, fit_classifiers
from personagraph.records import Settings, StoreError
from personagraph.records.stored import Partition, Vectors, Version
from personagraph.runtime import reading
from personagraph.runtime.projection import to_projection
from personagraph.stores import ProjectionStore, batches
from personagraph.stores.protocols import classifiers_name

logger = logging.getLogger(__name__)

# Beyond its vectors and text: an event's records, its entities and its rows in the indexes.
BYTES_PER_EVENT = 8000
# Mostly the vectors of names, of which a short history has many for its length.
BYTES_PER_GRAPH = 250_000
# Each user keeps their own, because any user's forget empties the analyser's cache of vectors.
CACHED_QUERY_TEXTS = 128


class Parts(Flag):
    """What a caller needs beyond events, entities and facts. NAMES are the vectors of entities' names."""

    NONE = 0
    PREFERENCES = auto()
    TOPICS = auto()
    NAMES = auto()
    COMMUNITIES = auto()
    MEMORIES = PREFERENCES | TOPICS
    KNOWLEDGE = MEMORIES | NAMES
    ALL = KNOWLEDGE | COMMUNITIES


@dataclass(frozen=True)
class _Loaded:
    """A graph, the parts of it that are up to date, and the partition for its communities if there is one."""

    graph: UserGraph
    partition: Partition | None = None
    parts: Parts = Parts.NONE


@dataclass
class _CachedUser:
    """`current` is known to match the store at `version`. `past` served the latest call with `as_of`."""

    version: Version
    current: _Loaded
    size: int
    query_vectors: EmbeddingCache
    past: _Loaded | None = None


class GraphService:
    """Each user is cached, invalidated and locked alone, so that no user's load holds up another's."""

    def __init__(self, writer: Writer, settings: Settings) -> None:
        self._writer = writer
        self._store = writer.store
        self._half_life_days = settings.half_life_days
        self._cache: LRUCache[str, _CachedUser] = LRUCache(
            settings.cache_bytes, lambda cached: min(cached.size, settings.cache_bytes)
        )
        self._user_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._classifiers = Lazy(self._load_classifiers)
        self._lock = threading.Lock()  # held only to read or change the two mappings

    def load(self, user: str, parts: Parts = Parts.NONE, as_of: datetime | None = None) -> UserGraph:
        """The user's graph; with `as_of`, the graph of what had happened by then."""
        with self._user_lock(user):
            cached = self._refresh(user)
            return self._past(user, cached, parts, as_of) if as_of else self._current(user, cached, parts)

    def load_reclustered(self, user: str) -> UserGraph:
        """The whole graph, in which no event has merely joined its nearest community."""
        with self._user_lock(user):
            cached = self._refresh(user)
            loaded = cached.current
            if loaded.partition and loaded.partition.version.user != cached.version.user:
                cached.current, cached.past = (
                    _Loaded(loaded.graph, None, loaded.parts & ~Parts.COMMUNITIES),
                    None,
                )
            return self._current(user, cached, Parts.ALL)

    def complete(self, user: str, graph: UserGraph) -> UserGraph:
        """Add every part to a graph of some of the user's events. It is not cached."""
        return self._add_parts(user, _Loaded(graph), Parts.ALL, graph.version).graph

    def embed_query(self, user: str, texts: Sequence[str]) -> Vectors:
        cached = self._cached(user)
        return cached.query_vectors.matrix(texts) if cached else self._writer.analyser.embed(texts)

    def classifiers(self) -> Classifiers:
        return self._classifiers.get()

    def project(self, user: str) -> None:
        """Bring the user's projection up to date, if the store keeps one."""
        with self._user_lock(user):
            self._project(user, self._refresh(user))

    def evict(self, user: str) -> None:
        with self._user_lock(user), self._lock:
            self._cache.pop(user, None)

    def clear(self) -> None:
        with self._lock:
            self._cache.clear()

    def _user_lock(self, user: str) -> threading.Lock:
        with self._lock:
            return self._user_locks.setdefault(user, threading.Lock())

    def _cached(self, user: str) -> _CachedUser | None:
        with self._lock:
            return self._cache.get(user)

    def _refresh(self, user: str) -> _CachedUser:
        """The cached user, matching the store's version."""
        version, cached = self._store.version(user), self._cached(user)
        if cached and cached.version == version:
            return cached
        self._writer.check_embedder()
        cached = (cached and self._catch_up(user, cached, version)) or self._read(user, version)
        if not cached:
            return self._refresh(user)
        with self._lock:
            self._cache[user] = cached
        return cached

    def _catch_up(self, user: str, cached: _CachedUser, version: Version) -> _CachedUser | None:
        """Apply new events, and changes to documents. None if the user must be read again."""
        loaded, size = cached.current, cached.size
        if version.shared != cached.version.shared:
            if not reading.documents_unchanged(self._store, loaded.graph, cached.version):
                return None
            if Parts.PREFERENCES in loaded.parts and loaded.graph.action_scores:
                # Tastes are measured against the whole catalogue.
                loaded = replace(loaded, parts=loaded.parts & ~Parts.MEMORIES)
        if version.user != cached.version.user:
            entries = reading.read_appended(self._store, user, loaded.graph, cached.version)
            if entries is None or self._embed_leftovers(user, entries):
                return None
            graph = replace(loaded.graph.extended(entries), version=version)
            loaded, size = _Loaded(graph, reading.if_recent(loaded.partition, graph)), size + _size(entries)
        return _CachedUser(version, loaded, size, cached.query_vectors)

    def _read(self, user: str, version: Version) -> _CachedUser | None:
        """None if reading changed the store."""
        start = time.perf_counter()
        history = reading.read_history(self._store, user)
        if self._embed_leftovers(user, history):
            return None
        graph = UserGraph(version=version, half_life_days=self._half_life_days).extended(history)
        loaded = _Loaded(graph, reading.read_partition(self._store, user, graph))
        logger.debug("Loaded %d events of %r in %.3f s.", len(history), user, time.perf_counter() - start)
        query_vectors = EmbeddingCache(self._writer.analyser.embed, CACHED_QUERY_TEXTS)
        return _CachedUser(version, loaded, BYTES_PER_GRAPH + _size(history), query_vectors)

    def _current(self, user: str, cached: _CachedUser, parts: Parts) -> UserGraph:
        saved = cached.current.partition
        cached.current = self._add_parts(user, cached.current, parts, cached.version)
        if (partition := cached.current.partition) and not saved:
            try:
                self._store.save_partition(user, partition)
                self._project(user, cached)
            except StoreError as error:  # a store that cannot be written can still be read
                logger.warning("The communities of %r were not saved: %s", user, error)
        return cached.current.graph

    def _past(self, user: str, cached: _CachedUser, parts: Parts, as_of: datetime) -> UserGraph:
        if not (cached.past and cached.past.graph.as_of == as_of):
            history = cached.current.graph.history
            earlier = [entry for entry in history if (entry.event.time or as_of) <= as_of]
            if len(earlier) == len(history):
                graph = self._current(user, cached, parts & (Parts.NAMES | Parts.COMMUNITIES))
                cached.past = _Loaded(replace(graph, as_of=as_of), cached.current.partition)
            else:
                empty = UserGraph(version=cached.version, half_life_days=self._half_life_days, as_of=as_of)
                cached.past = _Loaded(empty.extended(earlier))
        cached.past = self._add_parts(user, cached.past, parts, cached.version)
        return cached.past.graph

    def _add_parts(self, user: str, loaded: _Loaded, parts: Parts, version: Version) -> _Loaded:
        if parts in loaded.parts:
            return loaded
        graph, partition, parts = loaded.graph, loaded.partition, parts | loaded.parts
        if Parts.COMMUNITIES in parts and not partition:
            parts |= Parts.MEMORIES  # the summaries of new communities name them
        new = parts & ~loaded.parts
        if Parts.PREFERENCES in new:
            graph = reading.with_preferences(self._store, graph.without_preferences())
        if new & (Parts.NAMES | Parts.TOPICS) and graph.history:
            missing = graph.missing_names(entities=Parts.NAMES in new, memories=Parts.TOPICS in new)
            graph = graph.with_names(self._name_vectors(user, missing, version))
            graph = graph.with_topics(self._classifiers.get()) if Parts.TOPICS in new else graph
        if Parts.COMMUNITIES in new and graph.history:
            partition = partition or find_partition(graph, graph.names, graph.knowledge, version)
            graph = graph.with_communities(partition)
        return _Loaded(graph, partition, parts)

    def _name_vectors(self, user: str, names: Sequence[str], version: Version) -> dict[str, np.ndarray]:
        """Each name is embedded at the first query that needs it, and saved."""
        analyser = self._writer.analyser
        known = self._store.name_vectors(user, analyser.identity.embedder, names) if names else {}
        if missing := [name for name in names if name not in known]:
            new = dict(zip(missing, analyser.embed(missing), strict=True))
            known |= new
            try:
                self._store.save_name_vectors(user, analyser.identity.embedder, new, version)
            except StoreError as error:
                logger.warning("The name vectors of %r were not saved: %s", user, error)
        return {name: known[name] for name in names}

    def _load_classifiers(self) -> Classifiers:
        """Those of an embedder other than the default are fitted once, and saved in the store."""
        analyser, store = self._writer.analyser, self._store
        if saved := reading.read_classifiers(store, analyser.identity.embedder):
            return saved
        fitted = fit_classifiers(analyser.embed)
        try:
            store.save_model(classifiers_name(analyser.identity.embedder), fitted, store.counters().erased)
        except StoreError as error:
            logger.warning("The topics were not saved: %s", error)
        return Classifiers.from_bytes(fitted)

    def _project(self, user: str, cached: _CachedUser) -> None:
        if isinstance(self._store, ProjectionStore):
            graph = self._current(user, cached, Parts.KNOWLEDGE)
            self._store.project(to_projection(user, graph, cached.current.partition, cached.version))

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


def _size(entries: Sequence[HistoryEntry]) -> int:
    """Vectors are held as stored, and once more at double the width."""
    return sum(3 * (e.stored.analysis.vectors.nbytes + len(e.text)) + BYTES_PER_EVENT for e in entries)

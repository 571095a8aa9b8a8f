"""Reading a user's graph from the store, through a cache that takes in later events."""

import threading
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import numpy as np
from cachetools import LRUCache

from personagraph.graph import UserGraph
from personagraph.graph.history import Entry
from personagraph.graph.view import view_of
from personagraph.indexing.progress import ProgressChoice, show_progress
from personagraph.indexing.reading import read_graph, read_later, usable
from personagraph.indexing.rebuild import rederive_documents, rederive_events
from personagraph.indexing.writer import Writer
from personagraph.records import PersonaGraphError, Settings
from personagraph.records.stored import Partition, Version
from personagraph.stores import Browsable

# Showing a graph costs as much as its history is long, which is too much for one `add` past this length.
MOST_SHOWN_AFTER_ADD = 2000
# Beyond its vectors and text: an event's records, its entities and its rows in the indexes.
BYTES_PER_EVENT = 8000
# Mostly the vectors of names, of which a short history has many for its length.
BYTES_PER_GRAPH = 250_000


@dataclass
class _Loaded:
    """`erased` is the store's count of forgettings before the graph was read."""

    graph: UserGraph
    partition: Partition | None
    erased: int
    size: int
    past: UserGraph | None = None


class GraphLoader:
    def __init__(self, writer: Writer, settings: Settings) -> None:
        self._writer = writer
        self._store = writer.store
        self._settings = settings
        self._lock = threading.Lock()
        self._cache: LRUCache[str, _Loaded] = LRUCache(
            settings.cache_bytes, lambda loaded: min(loaded.size, settings.cache_bytes)
        )

    def graph(self, user: str, as_of: datetime | None = None) -> UserGraph:
        """The user's graph; with `as_of`, the graph of what had happened by then."""
        loaded = self._load(user)
        if as_of is None:
            return loaded.graph
        past = loaded.past
        if not past or past.as_of != as_of:
            history = [entry for entry in loaded.graph.history if (entry.event.time or as_of) <= as_of]
            saved = loaded.partition if len(history) == len(loaded.graph.history) else None
            past = loaded.past = replace(loaded.graph, history=history, as_of=as_of, saved=saved)
        return past

    def clustered(self, user: str, as_of: datetime | None = None, *, current: bool = False) -> UserGraph:
        """The same, with its communities saved. If `current`, no event has merely joined its nearest."""
        loaded = self._load(user)
        graph, partition = loaded.graph, loaded.partition
        if graph.history and (not partition or (current and partition.version != graph.version)):
            graph = graph.continued(saved=None) if partition else graph
            loaded.graph, loaded.partition, loaded.past = graph, graph.partition, None
            with suppress(PersonaGraphError):  # a store that cannot be written can still be read
                self._store.save_partition(user, graph.partition)
                self._show(user, loaded)
        return loaded.graph if as_of is None else self.graph(user, as_of)

    def show_outdated(self, progress: ProgressChoice) -> None:
        """Bring the derived nodes of a store that people browse up to date."""
        if isinstance(self._store, Browsable):
            with show_progress(progress) as tell:
                users = self._store.outdated_users()
                tell.start("Linking graphs", len(users))
                for user in users:
                    self._show(user, self._load(user))
                    tell.advance(1)

    def show(self, users: Iterable[str]) -> None:
        for user in users:
            self._show(user, self._load(user))

    def show_after_add(self, user: str) -> None:
        """The event is safe by now, so a failure here must not make the caller add it twice."""
        with suppress(PersonaGraphError):
            if isinstance(self._store, Browsable) and self._store.event_count(user) <= MOST_SHOWN_AFTER_ADD:
                self._show(user, self._load(user))

    def clear(self) -> None:
        with self._lock:
            self._cache.clear()

    def _show(self, user: str, loaded: _Loaded) -> None:
        if isinstance(self._store, Browsable):
            self._store.show(view_of(loaded.graph, user, with_communities=bool(loaded.partition)))

    def _load(self, user: str) -> _Loaded:
        version = self._store.version(user)
        with self._lock:
            earlier = self._cache.get(user)
        if earlier and earlier.graph.version == version:
            return earlier
        self._writer.check_embedder()
        loaded, new = self._read(user, version, earlier)
        if self._finish_rebuild(user, new):
            return self._load(user)
        with self._lock:
            self._cache[user] = loaded
        return loaded

    def _read(self, user: str, version: Version, earlier: _Loaded | None) -> tuple[_Loaded, Sequence[Entry]]:
        """The graph, and those of its events that had to be read."""
        erased, names = self._store.tally().erased, partial(self._name_vectors, user, version)
        if (
            earlier
            and earlier.erased == erased
            and (later := read_later(self._store, user, version, earlier.graph)) is not None
        ):
            saved = usable(earlier.partition, version, len(earlier.graph.history) + len(later))
            graph = earlier.graph.continued(later, version=version, name_vectors=names, saved=saved)
            return _Loaded(graph, saved, erased, earlier.size + _size(later)), later
        graph = read_graph(self._store, user, version, names, self._settings.half_life_days)
        return _Loaded(graph, graph.saved, erased, BYTES_PER_GRAPH + _size(graph.history)), graph.history

    def _name_vectors(self, user: str, version: Version, names: Collection[str]) -> dict[str, np.ndarray]:
        """Each name is embedded at the first query that needs it, and saved."""
        analyser = self._writer.analyser
        known = self._store.name_vectors(user, analyser.identity.embedder, names)
        if missing := [name for name in dict.fromkeys(names) if name not in known]:
            new = dict(zip(missing, analyser.embed(missing), strict=True))
            with suppress(PersonaGraphError):
                self._store.save_name_vectors(user, analyser.identity.embedder, new, version)
            known |= new
        return known

    def _finish_rebuild(self, user: str, history: Sequence[Entry]) -> bool:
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


def _size(entries: Iterable[Entry]) -> int:
    """Vectors are held as stored, and once more at double the width."""
    return sum(3 * (e.stored.analysis.vectors.nbytes + len(e.text)) + BYTES_PER_EVENT for e in entries)

"""The parts of a graph that need more than its events: the catalogue, the embedder, or clustering."""

import gc
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Flag, auto

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.communities.clustering import find_partition
from personagraph.graph.user_graph import NameVectors
from personagraph.indexing.writer import Writer
from personagraph.models.loading import Lazy
from personagraph.models.topics import Classifiers, fit_classifiers
from personagraph.records import StoreError
from personagraph.records.stored import Partition, Version
from personagraph.runtime.graphs import reading
from personagraph.stores import BusyError
from personagraph.stores.protocols import classifiers_name

logger = logging.getLogger(__name__)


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
class Loaded:
    """A graph, the parts of it that are up to date, and the partition for its communities if there is one."""

    graph: UserGraph
    partition: Partition | None = None
    parts: Parts = Parts.NONE


class PartBuilder:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._store = writer, writer.store
        self._embedder = writer.analyser.identity.embedder
        self.classifiers = Lazy(self._load_classifiers)

    def add(self, loaded: Loaded, parts: Parts, name_vectors: NameVectors) -> Loaded:
        if parts in loaded.parts:
            return loaded
        graph, partition, parts = loaded.graph, loaded.partition, parts | loaded.parts
        new = parts & ~loaded.parts
        with without_collection():
            if Parts.PREFERENCES in new:
                graph = reading.with_preferences(self._store, graph)
            if new & (Parts.NAMES | Parts.TOPICS) and graph.history:
                graph = graph.with_names(name_vectors, entities=Parts.NAMES in parts)
                graph = graph.with_topics(self.classifiers.get())
            if Parts.COMMUNITIES in new and graph.history:
                partition = partition or find_partition(graph, graph.names, graph.knowledge, graph.version)
                graph = graph.with_communities(partition)
        return Loaded(graph, partition, parts)

    def names(
        self, user: str, version: Version, spare: Mapping[str, np.ndarray] | None = None
    ) -> NameVectors:
        """Each name is embedded at the first query that needs it, unless its vector is `spare`, and saved."""

        def vectors_of(names: list[str]) -> dict[str, np.ndarray]:
            known = {} if spare else self._store.name_vectors(user, self._embedder, names)
            new = {name: spare[name] for name in names if name in spare} if spare else {}
            if missing := [name for name in names if name not in known and name not in new]:
                new |= zip(missing, self._writer.analyser.embed(missing), strict=True)
            if new:
                with unless_unwritable("The name vectors of %r were not saved: %s", user):
                    self._store.save_name_vectors(user, self._embedder, new, version)
            return known | new

        return vectors_of

    def _load_classifiers(self) -> Classifiers:
        """Those of an embedder other than the default are fitted once, and saved in the store."""
        analyser, store = self._writer.analyser, self._store
        if saved := reading.read_classifiers(store, self._embedder):
            return saved
        fitted = fit_classifiers(analyser.embed)
        with unless_unwritable("The topics for %s were not saved: %s", self._embedder):
            store.save_model(classifiers_name(self._embedder), fitted, store.counters().erased)
        return Classifiers.from_bytes(fitted)


@contextmanager
def unless_unwritable(message: str, subject: str) -> Iterator[None]:
    """A store that cannot be written can still be read. That others are writing is nothing to warn of."""
    try:
        yield
    except StoreError as error:
        logger.log(logging.INFO if isinstance(error, BusyError) else logging.WARNING, message, subject, error)


@contextmanager
def without_collection() -> Iterator[None]:
    """A graph has many objects and no cycle. Searching them for one took a third of the time to build it."""
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

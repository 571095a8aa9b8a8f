"""A user's derived graph, saved so that the next process need not derive it again. It is only a cache.

A snapshot is an archive of the graph, and then a line that names what derived it. The vectors and the
documents are in the store already, and are left out.
"""

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.history import History
from personagraph.graph.index.matrices import GrowableMatrix
from personagraph.graph.index.vectors import VectorIndex, passage_vectors
from personagraph.records.archive import DAMAGE_ERRORS, pack, unpack
from personagraph.records.stored import StoredDocument
from personagraph.stores import Store
from personagraph.stores.common import read_vector
from personagraph.stores.protocols import items_unchanged

logger = logging.getLogger(__name__)

# A shorter history is derived about as fast as it is loaded.
MIN_EVENTS = 200
# A snapshot is saved again once the history has grown by this share, and by this many events.
GROWTH = 0.05
MIN_GROWTH = 100
# What is in these folders decides what a graph holds, so any change to them outdates every snapshot.
DERIVING_CODE = ("graph", "records", "text", "extractors", "models/topics")


def next_due(events: int) -> int:
    """The length at which a history that was saved at this length is saved again."""
    return events + max(int(GROWTH * events), MIN_GROWTH)


def save(store: Store, user: str, graph: UserGraph, embedder: str) -> UserGraph:
    """Returns the same graph with its entries packed, which takes a fraction of the memory."""
    history = graph.history.all_packed()
    store.save_snapshot(user, pack(replace(graph, history=history)) + _trailer(embedder), graph.version)
    documents = {d.document.id: d for entry in graph.history.recent if (d := entry.document)}
    documents |= graph.history.packed.documents
    return replace(
        graph, history=history.joined(documents, graph.vectors.passages.rows, graph.vectors.starts)
    )


def load(store: Store, user: str, embedder: str) -> UserGraph | None:
    """The graph as it was saved. None if it is missing or damaged, or if what it rests on has changed."""
    if not (graph := _read(store, user, embedder)):
        return None
    history, counts = graph.history, graph.vectors.counts
    documents = store.documents(history.items)
    with closing(store.vectors(user, graph.version)) as batches:  # it holds a transaction open
        passages = _passages(history, batches, documents, counts)
    if passages is None or not items_unchanged(store, graph.version, history.items):
        return None
    vectors = VectorIndex(passages, counts)
    return replace(graph, vectors=vectors, history=history.joined(documents, passages.rows, vectors.starts))


def _read(store: Store, user: str, embedder: str) -> UserGraph | None:
    saved, trailer = store.snapshot(user), _trailer(embedder)
    try:
        return unpack(UserGraph, saved) if saved and saved.endswith(trailer) else None
    except DAMAGE_ERRORS as error:
        logger.warning("The snapshot of %r is damaged (%s), so it is made again.", user, type(error).__name__)
        return None


def _passages(
    history: History,
    batches: Iterable[list[bytes]],
    documents: Mapping[str, StoredDocument],
    counts: np.ndarray,
) -> GrowableMatrix | None:
    """The vectors of the events and their documents. None if they are not those of the snapshot's events."""
    by_number = [*map(documents.get, history.items), None]
    matrix, done = GrowableMatrix(), 0
    for blobs in batches:
        rows, done = slice(done, done + len(blobs)), done + len(blobs)
        if documents:
            joined = zip(
                blobs, history.packed.has_text[rows], history.packed.item_numbers[rows], strict=False
            )
            parts = (passage_vectors(read_vector(own), has_text, by_number[n]) for own, has_text, n in joined)
            blobs = [vectors.tobytes() for part in parts for vectors in part]
        block, count = read_vector(b"".join(blobs)), counts[rows].sum()
        if done > len(counts) or bool(block.size) != bool(count) or block.size % max(count, 1):
            return None
        if count:
            block = block.reshape(count, -1)
            if not len(matrix.rows):
                matrix = GrowableMatrix.with_room(counts.sum(), block)
            elif block.shape[1] != matrix.rows.shape[1]:
                return None
            matrix = matrix.extended([block])
    return matrix if done == len(counts) else None


def _trailer(embedder: str) -> bytes:
    return f"\n{_code_digest()} {embedder}\n".encode()


@cache
def _code_digest() -> str:
    root, digest = Path(__file__).parents[2], blake2b(digest_size=8)
    for path in sorted(path for folder in DERIVING_CODE for path in (root / folder).rglob("*.*")):
        if path.suffix != ".pyc":
            digest.update(path.read_bytes())
    return digest.hexdigest()

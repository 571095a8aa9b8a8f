"""Verifying a store."""

from collections.abc import Iterator, Sequence

import numpy as np

from personagraph.indexing.rebuild import PROGRESS
from personagraph.indexing.writer import batches
from personagraph.records import PersonaGraphError
from personagraph.records.stored import Analysis, Identity, StoredEvent
from personagraph.stores import Store

REBUILD = "Run personagraph rebuild."


def check(store: Store) -> Iterator[str]:
    """Each fault, with what to do about it. Every record is read."""
    yield from store.faults()
    identity = store.identity()
    if store.model(PROGRESS):
        yield f"A rebuild was interrupted. {REBUILD}"
    for ids in batches(store.document_ids()):
        try:
            for id, stored in store.documents(ids).items():
                yield from (
                    f"The document {id!r} {fault}" for fault in _analysis_faults(stored.analysis, identity)
                )
        except PersonaGraphError as error:
            yield f"Among the documents from {ids[0]!r}: {error}"
    for user in store.users():
        try:
            yield from (
                f"The user {user!r}: {fault}" for fault in _history_faults(store.events(user), identity)
            )
        except PersonaGraphError as error:
            yield f"The user {user!r}: {error}"


def _history_faults(history: Sequence[StoredEvent], identity: Identity | None) -> Iterator[str]:
    last: dict[str | None, str] = {}
    for stored in history:
        event = stored.event
        yield from (
            f"the event {event.id!r} {fault}" for fault in _analysis_faults(stored.analysis, identity)
        )
        if event.kind == "message":
            if stored.previous != last.get(event.session):
                yield f"the event {event.id!r} was read after a turn that is not the one before it. {REBUILD}"
            last[event.session] = event.id


def _analysis_faults(analysis: Analysis, identity: Identity | None) -> Iterator[str]:
    if not identity or analysis.made_by.embedder != identity.embedder:
        yield f"has the vectors of another embedder, {analysis.made_by.embedder!r}. {REBUILD}"
    elif not np.isfinite(analysis.vectors).all():
        yield f"has a damaged vector. {REBUILD}"

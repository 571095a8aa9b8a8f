"""Copying, backing up and checking a whole store. No model runs."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from personagraph.progress import ProgressChoice, show_progress
from personagraph.records import InputError, StoreError
from personagraph.records.files import private_file
from personagraph.records.stored import Analysis, ModelIdentity, StoredEvent
from personagraph.stores import Auth, Change, Location, Store, is_missing, open_store
from personagraph.stores.protocols import REBUILD_CHECKPOINT, batches, classifiers_name, items_unchanged
from personagraph.stores.sqlite import SQLiteStore

_COPY_ADVICE = "Nothing was copied. Copy into an empty store."
_REBUILD_ADVICE = "Run personagraph rebuild."


def open_existing(location: Location, auth: Auth | None) -> closing[Store]:
    """Open a store to read it. It is not migrated, so the release that wrote it can still open it."""
    if is_missing(location):
        raise StoreError(f"{location}: no such store.")
    return closing(open_store(location, auth, migrate=False))


def backup(source: Location, auth: Auth | None, path: Location) -> None:
    """Copy a store to a new SQLite file, which appears only once it is complete."""
    if not is_missing(path):
        raise InputError("A backup goes to a file that does not exist yet. Give a new path.")
    with open_existing(source, auth) as store, private_file(path) as draft:
        if isinstance(store, SQLiteStore):
            store.copy_to(draft)
        else:
            with closing(open_store(draft)) as target:
                copy(store, target, None)


def copy(source: Store, target: Store, progress: ProgressChoice) -> None:
    """Copy all of a store. The target may hold part of it, so an interrupted copy can be run again."""
    identity = source.identity()
    if not identity:
        raise StoreError(f"{source.name} is empty, so there is nothing to copy.")
    if conflict := next(_conflicts(source, target, identity.embedder), None):
        raise StoreError(f"{target.name} {conflict}. {_COPY_ADVICE}")
    target.set_identity(identity)
    if classifiers := source.model(name := classifiers_name(identity.embedder)):
        target.save_model(name, classifiers, target.counters().erased)
    with show_progress(progress) as bar:
        documents = source.document_ids()
        bar.start("Copying documents", len(documents))
        for ids in batches(documents):
            target.put_documents(list(source.documents(ids).values()))
            bar.advance(len(ids))
        target.remove_documents(source.removed_documents())
        users = source.users(emptied=True)
        bar.start("Copying users", len(users))
        for user in users:
            _copy_user(source, target, user, identity.embedder)
            bar.advance(1)


def _conflicts(source: Store, target: Store, embedder: str) -> Iterator[str]:
    """What the target holds that a copy would overwrite, or mix with the source's data."""
    if (identity := target.identity()) and identity.embedder != embedder:
        yield f"was built with the embedder {identity.embedder!r}, and {source.name} with {embedder!r}"
    for ids in batches(target.document_ids()):
        originals = source.documents(ids)
        for id, stored in target.documents(ids).items():
            if id not in originals or originals[id].document != stored.document:
                yield f"has a document of its own, {id!r}"
    for user in target.users(emptied=True):
        if target.tombstones(user) not in (b"", source.tombstones(user)):
            yield f"has forgotten events of the user {user!r}"
        events = {stored.event.id: stored.event for stored in source.events(user)}
        for event in (stored.event for stored in target.events(user)):
            if events.get(event.id) != event:
                yield f"has an event of its own, {event.id!r} of the user {user!r}"


def _copy_user(source: Store, target: Store, user: str, embedder: str) -> None:
    version = source.version(user)
    events = source.events(user)
    for batch in batches(events):
        while not target.commit([Change(user, target.version(user), batch)]):
            pass
    if tombstones := source.tombstones(user):
        target.put_tombstones(user, tombstones)
    copied = target.version(user)
    target.save_extractions(source.extractions_of(user))
    target.save_name_vectors(user, embedder, source.name_vectors(user, embedder), copied)
    for summary in reversed(source.summaries(user)):
        target.save_summary(user, summary, copied)
    partition = source.partition(user)
    if (
        partition
        and partition.version.user == version.user
        and items_unchanged(source, partition.version, (stored.event.item for stored in events))
    ):
        target.save_partition(user, replace(partition, version=copied))


def check(store: Store) -> Iterator[str]:
    """Read every record, and yield each fault with what to do about it."""
    yield from store.faults()
    identity = store.identity()
    if store.model(REBUILD_CHECKPOINT):
        yield f"A rebuild was interrupted. {_REBUILD_ADVICE}"
    for ids in batches(store.document_ids()):
        try:
            for id, stored in store.documents(ids).items():
                if fault := _analysis_fault(stored.analysis, identity):
                    yield f"The document {id!r} {fault}. {_REBUILD_ADVICE}"
        except StoreError as error:
            yield f"Among the documents from {ids[0]!r}: {error}"
    for user in store.users():
        try:
            for id, fault in _history_faults(store.events(user), identity):
                yield f"The user {user!r}: the event {id!r} {fault}. {_REBUILD_ADVICE}"
        except StoreError as error:
            yield f"The user {user!r}: {error}"


def _history_faults(
    events: Sequence[StoredEvent], identity: ModelIdentity | None
) -> Iterator[tuple[str, str]]:
    last_turn: dict[str | None, str] = {}
    for stored in events:
        event = stored.event
        if fault := _analysis_fault(stored.analysis, identity):
            yield event.id, fault
        if event.kind == "message":
            if stored.previous != last_turn.get(event.session):
                yield event.id, "was read after a turn that is not the one before it"
            last_turn[event.session] = event.id


def _analysis_fault(analysis: Analysis, identity: ModelIdentity | None) -> str | None:
    if not identity or analysis.made_by.embedder != identity.embedder:
        return f"has the vectors of another embedder, {analysis.made_by.embedder!r}"
    return None if np.isfinite(analysis.vectors).all() else "has a damaged vector"

"""Copying one store into another, with no model."""

from collections.abc import Sequence
from dataclasses import replace

from personagraph.graph.view import view_of
from personagraph.indexing.progress import ProgressChoice, show_progress
from personagraph.indexing.reading import read_graph
from personagraph.indexing.writer import batches
from personagraph.records import PersonaGraphError, Settings
from personagraph.records.stored import Identity, StoredEvent, Version
from personagraph.stores import Browsable, Change, Erasure, Store

_MAKE_ROOM = "Nothing was copied. Copy into an empty store."


def copy(source: Store, target: Store, progress: ProgressChoice) -> None:
    """The target may hold part of the source, so running an interrupted copy again finishes it."""
    identity = source.identity()
    if not identity:
        raise PersonaGraphError(f"{source.name} is empty, so there is nothing to copy.")
    _check_nothing_is_lost(source, target, identity)
    target.set_identity(identity)
    with show_progress(progress) as tell:
        documents = source.document_ids()
        tell.start("Copying documents", len(documents))
        for ids in batches(documents):
            target.put_documents(list(source.documents(ids).values()))
            tell.advance(len(ids))
        target.remove_documents(source.removed_documents())
        users = source.users(emptied=True)
        tell.start("Copying users", len(users))
        for user in users:
            _copy_user(source, target, user, identity.embedder)
            tell.advance(1)


def _check_nothing_is_lost(source: Store, target: Store, identity: Identity) -> None:
    if (theirs := target.identity()) and theirs.embedder != identity.embedder:
        raise PersonaGraphError(
            f"{target.name} was built with the embedder {theirs.embedder!r}, and {source.name} with "
            f"{identity.embedder!r}. {_MAKE_ROOM}"
        )
    for ids in batches(target.document_ids()):
        ours = source.documents(ids)
        for id, stored in target.documents(ids).items():
            if id not in ours or ours[id].document != stored.document:
                raise PersonaGraphError(f"{target.name} has a document of its own, {id!r}. {_MAKE_ROOM}")
    for user in target.users(emptied=True):
        if target.tombstones(user) not in (b"", source.tombstones(user)):
            raise PersonaGraphError(f"{target.name} has forgotten events of the user {user!r}. {_MAKE_ROOM}")
        events = {stored.event.id: stored.event for stored in source.events(user)}
        for event in (stored.event for stored in target.events(user)):
            if events.get(event.id) != event:
                raise PersonaGraphError(
                    f"{target.name} has an event of its own, {event.id!r} of the user {user!r}. {_MAKE_ROOM}"
                )


def _copy_user(source: Store, target: Store, user: str, embedder: str) -> None:
    version = source.version(user)
    for events in batches(source.events(user)):
        _commit(target, user, events)
    if tombstones := source.tombstones(user):
        _commit(target, user, [], Erasure((), tombstones))
    copied = target.version(user)
    target.save_extractions(source.extractions_of(user))
    target.save_name_vectors(user, embedder, source.name_vectors(user, embedder), copied)
    for summary in reversed(source.summaries(user)):
        target.save_summary(user, summary, copied)
    if (partition := source.partition(user)) and partition.version == version:
        target.save_partition(user, replace(partition, version=copied))
    if isinstance(target, Browsable):
        _show(target, user, copied)


def _commit(target: Store, user: str, events: Sequence[StoredEvent], erasure: Erasure | None = None) -> None:
    while not target.commit([Change(user, target.version(user), events, erasure)]):
        pass


def _show(target: Browsable, user: str, version: Version) -> None:
    graph = read_graph(target, user, version, lambda _: {}, Settings().half_life_days)
    target.show(view_of(graph, user, with_communities=bool(graph.saved)))

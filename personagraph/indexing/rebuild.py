"""Deriving everything again from the verbatim events and documents."""

import json
import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from personagraph.indexing.changes import prepare_reanalysis
from personagraph.indexing.parallel.prefetch import Prefetcher
from personagraph.indexing.parallel.workers import WorkerConfig
from personagraph.indexing.writer import Writer
from personagraph.models.usage import UsageTracker
from personagraph.progress import Progress, ProgressChoice, show_progress
from personagraph.records import Event, Turn
from personagraph.records.stored import Analysis
from personagraph.stores.protocols import REBUILD_CHECKPOINT, batches

logger = logging.getLogger(__name__)


class _Checkpoint:
    """The last record that was rebuilt, as [user, id]. Documents come first, with the user ""."""

    def __init__(self, writer: Writer) -> None:
        self._store = writer.store
        self._models = list(writer.analyser.identity)
        models, position = json.loads(self._store.model(REBUILD_CHECKPOINT) or "[null, null]")
        self.start: list[str] | None = position if models == self._models else None

    def remaining(self, user: str, ids: Sequence[str]) -> list[str]:
        return sorted(id for id in ids if not self.start or [user, id] > self.start)

    def save(self, position: list[str] | None) -> None:
        """Save the position, or for None mark the rebuild as finished."""
        saved = json.dumps([self._models, position]).encode() if position else b""
        user = position and position[0]
        erased = self._store.counters().erased
        if not user or self._store.version(user).user:  # a forgotten user's id must not be written again
            self._store.save_model(REBUILD_CHECKPOINT, saved, erased)


class _Batch(NamedTuple):
    user: str
    ids: Sequence[str]
    finishes_user: bool


def rebuild(writer: Writer, workers: WorkerConfig, progress: ProgressChoice) -> None:
    """Analyse every document and event again. An interrupted rebuild with the same models is resumed."""
    store, checkpoint = writer.store, _Checkpoint(writer)
    probe = Turn(Event(user="", role="system", text="Do the models load?"))
    writer.analyser.analyse([probe], UsageTracker(warn=True))  # a broken model must leave the store as it is
    logger.info("%s the rebuild of %s.", "Resuming" if checkpoint.start else "Starting", store.name)
    checkpoint.save(checkpoint.start or ["", ""])
    store.set_identity(writer.analyser.identity)
    with show_progress(progress) as bar:
        documents = checkpoint.remaining("", store.document_ids())
        bar.start("Rebuilding documents", len(documents))
        for ids in batches(documents):
            reanalyse_documents(writer, ids)
            checkpoint.save(["", ids[-1]])
            bar.advance(len(ids))
        _rebuild_users(writer, checkpoint, workers, bar)
    store.set_identity(writer.analyser.identity)  # outdates the graphs that were loaded meanwhile
    checkpoint.save(None)
    logger.info("Finished the rebuild of %s.", store.name)


def reanalyse_events(
    writer: Writer, user: str, ids: Sequence[str], prefetched: Mapping[Turn, Analysis] | None = None
) -> None:
    """Analyse some of a user's events again, and commit them in one transaction."""
    writer.write(lambda: [prepare_reanalysis(writer.store, user, ids)], UsageTracker(warn=True), prefetched)


def reanalyse_documents(writer: Writer, ids: Sequence[str]) -> None:
    writer.write_documents([stored.document for stored in writer.store.documents(ids).values()])


def _rebuild_users(writer: Writer, checkpoint: _Checkpoint, workers: WorkerConfig, bar: Progress) -> None:
    store = writer.store
    users = [user for user in store.users() if not checkpoint.start or user >= checkpoint.start[0]]
    bar.start("Rebuilding users", len(users))
    remaining = ((u, checkpoint.remaining(u, [event.id for event in store.log([u])])) for u in users)
    work = (_Batch(user, ids, ids[-1] == own[-1]) for user, own in remaining for ids in batches(own))

    def turns_of(batch: _Batch) -> list[Turn]:
        pending = prepare_reanalysis(store, batch.user, batch.ids).turns
        return [each.turn for each in pending if each.turn.event.text]

    with workers.pool(store.counters().written) as pool:
        for batch, prefetched in Prefetcher(pool, writer.analyser, turns_of).prefetch(work):
            reanalyse_events(writer, batch.user, batch.ids, prefetched)
            checkpoint.save([batch.user, batch.ids[-1]])
            bar.advance(batch.finishes_user)

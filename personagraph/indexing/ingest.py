"""Importing events and documents: all are validated first, then written in short transactions."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from itertools import groupby
from secrets import token_bytes
from typing import Any, TypeAlias

from personagraph.indexing.changes import IncomingEvent, PendingWrite, prepare_incoming
from personagraph.indexing.identity import KnownEvents, as_id, content_id, filled_fields, resolve_user
from personagraph.indexing.parallel.prefetch import Prefetcher, TurnForecast
from personagraph.indexing.parallel.workers import WorkerConfig
from personagraph.indexing.spool import Key, Spool, scratch_database
from personagraph.indexing.writer import Writer
from personagraph.logs import (
    EPOCH,
    IN_SEQUENCE,
    Checker,
    LogSource,
    Options,
    Row,
    former_event,
    to_document,
    to_event,
)
from personagraph.models.usage import UsageTracker
from personagraph.progress import ProgressChoice, show_progress
from personagraph.records import Document, Event, IngestReport
from personagraph.records.stored import order_key
from personagraph.stores import DocumentStore, EventStore
from personagraph.stores.protocols import BATCH_SIZE

logger = logging.getLogger(__name__)

# An `IncomingEvent` as plain values, which pickle several times faster than the record, and then the other
# arguments of `KnownEvents.match`.
_Packed: TypeAlias = tuple[dict[str, Any], bool, int, list[Event]]

CACHED_USERS = 100_000

# Analysing a text costs as much as storing this many events. Where texts are rarer, batches are larger.
TEXT_COST = 100
TEXTLESS_BATCH_SIZE = 2048


def ingest(
    writer: Writer, source: LogSource, options: Options, workers: WorkerConfig, progress: ProgressChoice
) -> IngestReport:
    """Validate a whole log into a spool on disk, and then analyse and commit it batch by batch."""
    store, usage, counts = writer.store, UsageTracker(), Counter[str]()
    with scratch_database() as database, show_progress(progress) as bar:
        spool = Spool[_Packed](database, checker := Checker(options))
        texts, has_former = _read_into(spool, writer, bar.counting("Checking rows", checker.events(source)))
        bar.start("Building graphs", len(spool))
        size = BATCH_SIZE if texts * TEXT_COST > len(spool) else TEXTLESS_BATCH_SIZE
        batches = _matched(store, spool, size, counts, all_times=has_former)
        with workers.pool(texts) as pool:
            prefetcher = Prefetcher(pool, writer.analyser, TurnForecast(store).turns)
            for batch, prefetched in prefetcher.prefetch(batches):
                counts.update(writer.write(partial(_prepare_batch, store, batch), usage, prefetched))
                bar.advance(len(batch))
        checker.omit("an event that was forgotten", counts["forgotten"])
        report = spool.report(counts)
    _log("events", report)
    return replace(report, problems=(*report.problems, *usage.problems), usage=usage.total)


def add_event(writer: Writer, fields: Mapping[str, Any], usage: UsageTracker) -> Event:
    """Add one event, with a random id and the present time unless it has its own."""
    given = writer.redacted(to_event(Row("add()", fields)))
    event = replace(given, id=given.id or as_id(token_bytes(16)), time=given.time or datetime.now(UTC))
    # The clock may not move between two adds, and a random id says nothing of their order.
    incoming = IncomingEvent(event, in_sequence=not given.id)
    writer.write(lambda: [prepare_incoming(writer.store, event.user, [incoming], is_import=False)], usage)
    return event


def add_documents(
    writer: Writer, source: LogSource, options: Options, progress: ProgressChoice
) -> IngestReport:
    """Validate all the documents, and then write those that are new or changed."""
    counts: Counter[str] = Counter()
    with scratch_database() as database, show_progress(progress) as bar:
        spool = Spool[Document](database, checker := Checker(options))
        for file, row, document in bar.counting("Checking rows", checker.records(source, to_document)):
            spool.put(row, file, ("", document.id, document.id), writer.redacted(document))
        bar.start("Reading documents", len(spool))
        for batch in spool.batches(BATCH_SIZE):
            known = writer.store.documents([document.id for document in batch])
            changed = [d for d in batch if d.id not in known or known[d.id].document != d]
            writer.write_documents(changed)
            counts.update("updated" if document.id in known else "added" for document in changed)
            counts["unchanged"] += len(batch) - len(changed)
            bar.advance(len(batch))
        report = spool.report(counts)
    _log("documents", report)
    return report


def remove_documents(store: DocumentStore, ids: Sequence[str]) -> IngestReport:
    known = store.documents(ids)
    if known:
        store.remove_documents(known)
    problems = tuple(f"There is no document {id!r}." for id in ids if id not in known)
    return IngestReport(removed=len(known), skipped=len(problems), problems=problems)


def _prepare_batch(store: EventStore, batch: Sequence[IncomingEvent]) -> list[PendingWrite]:
    by_user = groupby(batch, lambda incoming: incoming.event.user)
    return [prepare_incoming(store, user, list(events), is_import=True) for user, events in by_user]


def _log(records: str, report: IngestReport) -> None:
    counts = report.added, report.updated, report.unchanged, report.skipped
    logger.info("Imported %s: %d added, %d updated, %d unchanged, %d skipped.", records, *counts)


def _read_into(
    spool: Spool[_Packed], writer: Writer, rows: Iterable[tuple[int, Row, Event]]
) -> tuple[int, bool]:
    """Returns the number of texts, and whether store format 1 would have read any row differently."""

    @lru_cache(CACHED_USERS)
    def user_of(id: str) -> tuple[str, bool]:
        user = resolve_user(writer.store, id)
        return user, bool(writer.store.version(user).user)

    texts, has_former = 0, False
    for number, (file, row, read) in enumerate(rows, start=1):
        user, is_known = user_of(read.user)
        event = read if user == read.user else replace(read, user=user)
        readings = [event, *filter(None, [former_event(row, read.user)])] if is_known else []
        _spool_row(spool, file, row, readings, writer.redacted(event), number)
        texts, has_former = texts + bool(event.text), has_former or len(readings) > 1
    return texts, has_former


def _spool_row(
    spool: Spool[_Packed], file: int, row: Row, readings: list[Event], event: Event, number: int
) -> None:
    """An event with no id gets one from its content, and from how often its file has had that content."""
    in_sequence = event.time is None or (event.kind == "message" and not event.id) or IN_SEQUENCE in row.cells
    fields, position = filled_fields(event), number if in_sequence else 0

    def entry(occurrence: int) -> tuple[Key, _Packed]:
        id = event.id or content_id(fields, occurrence)
        key = event.user, id, order_key(event.time, position, id)
        return key, (fields | {"id": id}, in_sequence, 0 if event.id else occurrence, readings)

    key, packed = entry(1)
    if event.id:
        spool.put(row, file, key, packed)
    elif not spool.put_if_new(row, file, key, packed):
        spool.put(row, file, *entry(spool.count_repeat(file, key)))


def _matched(
    store: EventStore, spool: Spool[_Packed], size: int, counts: Counter[str], all_times: bool
) -> Iterator[list[IncomingEvent]]:
    """The spool's batches, without forgotten events, and with the ids that the store has for the others."""
    known = None
    for batch in spool.batches(size):
        incoming = []
        for fields, in_sequence, occurrence, readings in batch:
            if "time" in fields:
                fields["time"] = EPOCH + timedelta(microseconds=fields["time"])
            event = Event(**fields)
            if not known or known.user != event.user:
                since = None if all_times else event.time
                known = KnownEvents(store, event.user, since, partial(spool.has, event.user))
            if matched := known.match(event, readings, occurrence):
                incoming.append(IncomingEvent(matched, in_sequence))
        counts["forgotten"] += len(batch) - len(incoming)
        yield incoming

"""Importing events: all are validated first, then written in short transactions."""

import json
from base64 import b32encode
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import chain
from secrets import token_bytes
from typing import Any

from personagraph.extractors.ledger import open_ledger
from personagraph.indexing.ahead import Ahead
from personagraph.indexing.arrivals import Forecast, write_arrivals
from personagraph.indexing.crew import Helpers
from personagraph.indexing.direct import write_directly
from personagraph.indexing.planning import Arrival
from personagraph.indexing.progress import Progress, ProgressChoice, show_progress
from personagraph.indexing.spool import Spool, scratch_database
from personagraph.indexing.writer import BATCH_SIZE, Writer
from personagraph.logs import Checker, LogSource, Options, Row, to_event
from personagraph.logs.rows import IN_SEQUENCE
from personagraph.records import Event, IngestReport, Usage
from personagraph.records.events import EVENT_FIELDS, event_values
from personagraph.records.stored import PlacedEvent

ID_CHARACTERS = 12

_ENCODER = json.JSONEncoder(sort_keys=True, default=datetime.isoformat)


def ingest(
    writer: Writer, source: LogSource, options: Options, helpers: Helpers, progress: ProgressChoice
) -> IngestReport:
    with scratch_database() as database, show_progress(progress) as tell, open_ledger() as ledger:
        spool = Spool[Arrival](database, checker := Checker(options))
        events = checker.records(source, lambda row: writer.cleaned(to_event(row, options.user)))
        texts = 0
        for file, row, event in tell.counting("Checking rows", events):
            _spool(spool, file, row, event, tell.done)
            texts += bool(event.text)
        tell.start("Building graphs", len(spool))
        counts = _write(writer, spool.batches(BATCH_SIZE), helpers, texts, tell)
        checker.omit("an event that was forgotten", counts["forgotten"])
        report = spool.report(counts)
        return replace(
            report, problems=(*report.problems, *ledger.problems), usage=sum(ledger.spent, Usage())
        )


def add_event(writer: Writer, cells: Mapping[str, Any]) -> Event:
    event = writer.cleaned(to_event(Row("add()", cells)))
    # The clock may not move between two adds, and a made-up id says nothing of their order.
    arrival = Arrival(
        replace(event, id=event.id or _as_id(token_bytes(16)), time=event.time or datetime.now(UTC)),
        not event.id,
    )
    write_arrivals(writer, [arrival], is_import=False)
    return arrival.event


def _spool(spool: Spool[Arrival], file: int, row: Row, event: Event, number: int) -> None:
    in_sequence = event.time is None or (event.kind == "message" and not event.id) or IN_SEQUENCE in row.cells
    if not event.id:
        digest = _content_digest(event)
        id = _as_id(blake2b(b"%b%d" % (digest, spool.occurrence(digest, file))).digest())
        object.__setattr__(event, "id", id)  # nobody else has it yet, and copying is slow
    order = PlacedEvent(event, number if in_sequence else 0).order
    spool.put(row, event.user, event.id, order, Arrival(event, in_sequence))


def _content_digest(event: Event) -> bytes:
    """Part of the store's format: a change would make a second import add every row again."""
    content = {n: v for n, v in zip(EVENT_FIELDS, event_values(event), strict=True) if v or v == 0}
    return blake2b(_ENCODER.encode(content).encode(), digest_size=16).digest()


def _as_id(digest: bytes) -> str:
    return b32encode(digest[:10])[:ID_CHARACTERS].decode().lower()


def _write(
    writer: Writer, batches: Iterable[list[Arrival]], helpers: Helpers, texts: int, tell: Progress
) -> Counter[str]:
    address = helpers.shared_store
    with helpers.crew(texts, writes=bool(address)) as crew:
        if crew and address:
            return write_directly(crew, address, chain.from_iterable(batches), tell.advance)
        counts = Counter[str]()
        for batch, ahead in Ahead(crew, writer.analyser.basic(), Forecast(writer.store).turns).over(batches):
            counts += write_arrivals(writer, batch, is_import=True, ahead=ahead)
            tell.advance(len(batch))
        return counts

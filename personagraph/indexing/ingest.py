"""Importing events: all are validated first, then written in short transactions."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import chain, cycle, islice
from secrets import token_bytes
from string import ascii_lowercase
from typing import Any

from personagraph.extractors.ledger import open_ledger
from personagraph.indexing.ahead import Ahead
from personagraph.indexing.arrivals import Forecast, write_arrivals
from personagraph.indexing.crew import Helpers
from personagraph.indexing.direct import write_directly
from personagraph.indexing.planning import Arrival, Packed, unpacked
from personagraph.indexing.progress import Progress, ProgressChoice, show_progress
from personagraph.indexing.spool import Key, Spool, scratch_database
from personagraph.indexing.writer import BATCH_SIZE, Writer
from personagraph.logs import Checker, LogSource, Options, Row, to_event
from personagraph.logs.rows import IN_SEQUENCE
from personagraph.records import Event, IngestReport, Usage
from personagraph.records.stored import order_key

ID_LETTERS = 13
# Reading a text costs as much as storing this many events. Where there are few, a commit can take more.
TEXT_COST = 100
WORDLESS_BATCH_SIZE = 2048

_ENCODER = json.JSONEncoder(sort_keys=True, check_circular=False)
_LETTERS = bytes(islice(cycle(ascii_lowercase.encode()), 256))


def ingest(
    writer: Writer, source: LogSource, options: Options, helpers: Helpers, progress: ProgressChoice
) -> IngestReport:
    with scratch_database() as database, show_progress(progress) as tell, open_ledger() as ledger:
        spool = Spool[Packed](database, checker := Checker(options))
        events = checker.records(source, lambda row: writer.cleaned(to_event(row, options.user)))
        texts = 0
        for file, row, event in tell.counting("Checking rows", events):
            _spool(spool, file, row, event, tell.done)
            texts += bool(event.text)
        tell.start("Building graphs", len(spool))
        size = BATCH_SIZE if texts * TEXT_COST > len(spool) else WORDLESS_BATCH_SIZE
        counts = _write(writer, (list(map(unpacked, b)) for b in spool.batches(size)), helpers, texts, tell)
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


def _spool(spool: Spool[Packed], file: int, row: Row, event: Event, number: int) -> None:
    in_sequence = event.time is None or (event.kind == "message" and not event.id) or IN_SEQUENCE in row.cells
    fields, _ = packed = Arrival(event, in_sequence).packed()
    position = number if in_sequence else 0

    def key(id: str) -> Key:
        fields["id"] = id
        return event.user, id, order_key(event.time, position, id)

    if event.id:
        spool.put(row, file, key(event.id), packed)
        return
    content = _ENCODER.encode(fields).encode()
    if not spool.offer(row, file, first := key(_content_id(content, 1)), packed):
        spool.put(row, file, key(_content_id(content, spool.occurrence(file, first))), packed)


def _content_id(content: bytes, occurrence: int) -> str:
    """Part of the store's format: a change would make a second import add every row again."""
    return _as_id(blake2b(b"%b%d" % (content, occurrence)).digest())


def _as_id(digest: bytes) -> str:
    return digest[:ID_LETTERS].translate(_LETTERS).decode()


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

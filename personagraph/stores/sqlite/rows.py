"""Records to rows and back, and the small queries that the tables' modules share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC
from sqlite3 import Connection
from typing import Any

from pydantic import TypeAdapter

from personagraph.records import Document, Event, Extraction
from personagraph.records.stored import Analysis, ModelIdentity, Span, StoredDocument, StoredEvent, Version
from personagraph.stores.common import read_vectors, to_json, vector_bytes
from personagraph.stores.protocols import batches

# Older versions of SQLite allow a statement 999 parameters.
MAX_PARAMETERS = 512


@dataclass(frozen=True, slots=True)
class _AnalysisRecord:
    """The part of an analysis that is stored as JSON: all but its vectors."""

    extraction: Extraction
    passages: tuple[Span, ...]
    made_by: ModelIdentity


_ANALYSIS = TypeAdapter(_AnalysisRecord)
_DOCUMENT = TypeAdapter(Document)
_EVENT = TypeAdapter(Event)


def read_version(db: Connection, user: str) -> Version:
    query = "SELECT coalesce((SELECT version FROM users WHERE id = ?), 0), shared_version FROM store"
    return Version(*db.execute(query, (user,)).fetchone())


def next_version(db: Connection) -> int:
    """Advance the store's clock, and return it."""
    db.execute("UPDATE store SET clock = clock + 1")
    return int(db.execute("SELECT clock FROM store").fetchone()[0])


def select_in(db: Connection, query: str, parameters: Sequence[str], values: Iterable[str]) -> list[Any]:
    """The rows of a query that ends in `IN`, for any number of values."""
    found = []
    for some in batches(list(set(values)), MAX_PARAMETERS):
        found += db.execute(f"{query} ({','.join('?' * len(some))})", (*parameters, *some)).fetchall()
    return found


def event_rows(events: Sequence[StoredEvent]) -> list[tuple[Any, ...]]:
    """Rows of the table `events`, without the version. An analysis that events share is encoded once."""
    cells = {analysis: _analysis_cells(analysis) for analysis in {stored.analysis for stored in events}}
    return [(*_event_cells(stored), *cells[stored.analysis]) for stored in events]


def read_stored_event(
    position: int, previous: str | None, record: str, analysis: str, vectors: bytes
) -> StoredEvent:
    event = read_event(record)
    return StoredEvent(event, position, previous=previous, analysis=_read_analysis(analysis, vectors))


def read_event(record: str) -> Event:
    event = _EVENT.validate_json(record)
    if event.time:  # pydantic has a UTC of its own, and `replace` would triple the time that this takes
        object.__setattr__(event, "time", event.time.astimezone(UTC))
    return event


def document_row(stored: StoredDocument) -> tuple[Any, ...]:
    return stored.document.id, to_json(_DOCUMENT, stored.document), *_analysis_cells(stored.analysis)


def read_document(record: str, analysis: str, vectors: bytes) -> StoredDocument:
    return StoredDocument(_DOCUMENT.validate_json(record), _read_analysis(analysis, vectors))


def _event_cells(stored: StoredEvent) -> tuple[Any, ...]:
    event = stored.event
    keys = event.user, event.id, event.kind, event.session, stored.order
    return *keys, stored.position, stored.previous, to_json(_EVENT, event)


def _analysis_cells(analysis: Analysis) -> tuple[str, bytes]:
    record = _AnalysisRecord(analysis.extraction, analysis.passages, analysis.made_by)
    return to_json(_ANALYSIS, record), vector_bytes(analysis.vectors)


def _read_analysis(text: str, blob: bytes) -> Analysis:
    record = _ANALYSIS.validate_json(text)
    vectors = read_vectors(blob, len(record.passages))
    return Analysis(record.extraction, record.passages, vectors, record.made_by)

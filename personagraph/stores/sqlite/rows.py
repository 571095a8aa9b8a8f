"""Records to rows and back, and the small queries that the tables' modules share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from sqlite3 import Connection
from typing import Any

from msgspec import json

from personagraph.records import Document, Event, Extraction
from personagraph.records.stored import Analysis, ModelIdentity, Span, StoredDocument, StoredEvent, Version
from personagraph.stores.common import read_vectors, to_json, vector_bytes
from personagraph.stores.protocols import batches
from personagraph.stores.sqlite.formats import is_older

# Older versions of SQLite allow a statement 999 parameters.
MAX_PARAMETERS = 512
CACHED_ANALYSES = 10_000


@dataclass(frozen=True, slots=True)
class _AnalysisRecord:
    """The part of an analysis that is stored as JSON: all but its vectors."""

    extraction: Extraction
    passages: tuple[Span, ...]
    made_by: ModelIdentity


_ANALYSIS = json.Decoder(_AnalysisRecord)
_DOCUMENT = json.Decoder(Document)
_EVENT = json.Decoder(Event)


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


class EventRows:
    """Events as rows, made before the transaction that writes them. An analysis is encoded once."""

    def __init__(self, events: Sequence[StoredEvent]) -> None:
        self._analyses = {each: _analysis_cells(each) for each in {stored.analysis for stored in events}}
        self._events = [
            (_event_cells(stored), stored.analysis, _is_about_item(stored.event)) for stored in events
        ]

    def put(self, db: Connection, version: int) -> None:
        shared = {each for _, each, is_shared in self._events if is_shared}
        ids = {each: _shared_id(db, *self._analyses[each]) for each in shared}
        db.executemany(
            "REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (*cells, "", b"", version, ids[each])
                if is_shared
                else (*cells, *self._analyses[each], version, None)
                for cells, each, is_shared in self._events
            ),
        )


def analysis_column(db: Connection, name: str) -> str:
    """The expression for an event's `analysis` or `vectors`, be they its own or shared."""
    shared = f"(SELECT {name} FROM analyses WHERE analyses.id = shared_analysis)"
    return name if is_older(db, 3) else f"coalesce({shared}, {name})"


def drop_unused_analyses(db: Connection) -> None:
    """An item's name may be known only from an event that was forgotten."""
    if not is_older(db, 3):
        used = "SELECT shared_analysis FROM events WHERE shared_analysis IS NOT NULL"
        db.execute(f"DELETE FROM analyses WHERE id NOT IN ({used})")


def read_stored_events(found: Iterable[tuple[int, str | None, str, str, bytes]]) -> list[StoredEvent]:
    """Events that had one analysis in the store have one in memory too."""
    read_analysis = lru_cache(CACHED_ANALYSES)(_read_analysis)
    return [
        StoredEvent(
            read_event(record), position, previous=previous, analysis=read_analysis(analysis, vectors)
        )
        for position, previous, record, analysis, vectors in found
    ]


def read_event(record: str) -> Event:
    return _EVENT.decode(record)


def document_row(stored: StoredDocument) -> tuple[Any, ...]:
    return stored.document.id, to_json(stored.document), *_analysis_cells(stored.analysis)


def read_document(record: str, analysis: str, vectors: bytes) -> StoredDocument:
    return StoredDocument(_DOCUMENT.decode(record), _read_analysis(analysis, vectors))


def _is_about_item(event: Event) -> bool:
    return not event.text or event.kind not in ("message", "note", "search", "rating")


def _shared_id(db: Connection, analysis: str, vectors: bytes) -> int:
    digest = blake2b(analysis.encode() + vectors, digest_size=16).digest()
    if known := db.execute("SELECT id FROM analyses WHERE digest = ?", (digest,)).fetchone():
        return int(known[0])
    return (
        db.execute("INSERT INTO analyses VALUES (NULL, ?, ?, ?)", (digest, analysis, vectors)).lastrowid or 0
    )


def _event_cells(stored: StoredEvent) -> tuple[Any, ...]:
    event = stored.event
    keys = event.user, event.id, event.kind, event.session, stored.order
    return *keys, stored.position, stored.previous, to_json(event)


def _analysis_cells(analysis: Analysis) -> tuple[str, bytes]:
    record = _AnalysisRecord(analysis.extraction, analysis.passages, analysis.made_by)
    return to_json(record), vector_bytes(analysis.vectors)


def _read_analysis(text: str, blob: bytes) -> Analysis:
    record = _ANALYSIS.decode(text)
    vectors = read_vectors(blob, len(record.passages))
    return Analysis(record.extraction, record.passages, vectors, record.made_by)

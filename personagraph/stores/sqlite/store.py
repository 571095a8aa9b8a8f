"""The Store protocol on SQLite."""

import sqlite3
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np

from personagraph.records import Event, Extraction, PersonaGraphError
from personagraph.records.stored import (
    CacheKey,
    Identity,
    Partition,
    StoredDocument,
    StoredEvent,
    Summary,
    Tally,
    Version,
)
from personagraph.stores.protocol import Change
from personagraph.stores.sqlite import erasing, rows
from personagraph.stores.sqlite.database import Database
from personagraph.stores.vectors import read_vector, vector_bytes
from personagraph.text.phrases import phrase_key

_EVENTS = "SELECT position, previous, record, analysis, vectors FROM events WHERE user = ?"
_TURNS = f"{_EVENTS} AND kind = 'message' AND session IS ?"
# Seconds to wait where giving up costs little: a query must not stall to save what it worked out.
BRIEFLY = 0.25
MOST_VALUES = 512


class SQLiteStore:
    def __init__(self, location: str) -> None:
        self.name = location
        self._database = Database(location)
        try:
            self.scrub(BRIEFLY)
        except PersonaGraphError as error:
            warnings.warn(str(error), stacklevel=1)

    def identity(self) -> Identity | None:
        found = self._select("SELECT embedder, extractor FROM store WHERE embedder IS NOT NULL")
        return Identity(*found[0]) if found else None

    def set_identity(self, identity: Identity) -> None:
        with self._database.writing() as db:
            db.execute(
                "UPDATE store SET embedder = ?, extractor = ?, shared_version = ?", (*identity, _tick(db))
            )

    def users(self, *, emptied: bool = False) -> list[str]:
        query = (
            "SELECT id FROM users WHERE ? OR EXISTS (SELECT 1 FROM events WHERE user = users.id) ORDER BY id"
        )
        return [user for (user,) in self._select(query, emptied)]

    def version(self, user: str) -> Version:
        with self._database.reading() as db:
            return _version(db, user)

    def tally(self) -> Tally:
        return Tally(*self._select("SELECT written, erased, shared_version FROM store")[0])

    def events(self, user: str, ids: Collection[str] | None = None) -> list[StoredEvent]:
        with self._database.reading() as db:
            if ids is None:
                return _in_order(db.execute(_EVENTS, (user,)))
            return _in_order(_among(db, _EVENTS, (user,), "id", ids))

    def events_since(self, user: str, version: Version) -> list[StoredEvent]:
        with self._database.reading() as db:
            return _in_order(db.execute(f"{_EVENTS} AND version > ?", (user, version.user)))

    def log(self, users: Collection[str]) -> list[Event]:
        query = "SELECT record FROM events WHERE user = ? ORDER BY sort_key"
        with self._database.reading() as db:
            return [
                rows.read_bare_event(*row) for user in sorted(users) for row in db.execute(query, (user,))
            ]

    def turns(self, user: str, session: str | None, first: str, last: str) -> list[StoredEvent]:
        with self._database.reading() as db:
            before = db.execute(
                f"{_TURNS} AND sort_key < ? ORDER BY sort_key DESC LIMIT 1", (user, session, first)
            )
            within = db.execute(f"{_TURNS} AND sort_key BETWEEN ? AND ?", (user, session, first, last))
            after = db.execute(f"{_TURNS} AND sort_key > ? ORDER BY sort_key LIMIT 1", (user, session, last))
            return _in_order([*before, *within, *after])

    def last_position(self, user: str) -> int:
        return max(
            (n for (n,) in self._select("SELECT last_position FROM users WHERE id = ?", user)), default=0
        )

    def commit(self, changes: Sequence[Change]) -> bool:
        with self._database.writing() as db:
            if any(_version(db, change.user).user != change.based_on.user for change in changes):
                return False
            version = _tick(db)
            for change in (change for change in changes if change.events or change.erasure):
                user, events = change.user, change.events
                erasing.erase_events(db, change)
                db.execute(
                    "INSERT INTO users VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
                    "version = excluded.version, last_position = max(last_position, excluded.last_position)",
                    (user, version, max((event.position for event in events), default=0)),
                )
            written = [stored for change in changes for stored in change.events]
            db.executemany(
                "REPLACE INTO events VALUES (?,?,?,?,?,?,?,?,?,?,?)", rows.event_rows(written, version)
            )
            db.execute("UPDATE store SET written = written + ?", (len(written),))
            return True

    def tombstones(self, user: str) -> bytes:
        return b"".join(
            blob for (blob,) in self._select("SELECT digests FROM tombstones WHERE user = ?", user)
        )

    def erase_user(self, user: str) -> int:
        with self._database.writing() as db:
            return erasing.erase_user(db, user)

    def scrub(self, wait: float) -> None:
        erasing.scrub(self._database, wait)

    def faults(self) -> list[str]:
        found = [
            f"SQLite: {line}. Restore a backup."
            for (line,) in self._select("PRAGMA integrity_check")
            if line != "ok"
        ]
        unfinished = "The bytes of something forgotten are still there. End other readers, and check again."
        return [*found, *([unfinished] if erasing.unscrubbed(self._database) else [])]

    def snapshot(self, path: Path) -> None:
        """Into an empty file. It holds no deleted byte."""
        with self._database.reading() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)
            copy.execute("VACUUM")

    def document_ids(self) -> list[str]:
        return [id for (id,) in self._select("SELECT id FROM documents ORDER BY id")]

    def documents(self, ids: Collection[str]) -> dict[str, StoredDocument]:
        query = "SELECT record, analysis, vectors FROM documents WHERE id = ?"
        with self._database.reading() as db:
            return {id: rows.read_document(*row) for id in ids for row in db.execute(query, (id,))}

    def put_documents(self, documents: Sequence[StoredDocument]) -> None:
        with self._database.writing() as db:
            db.executemany("REPLACE INTO documents VALUES (?, ?, ?, ?)", map(rows.document_row, documents))
            for stored in documents:
                id = stored.document.id
                db.execute("DELETE FROM removed_documents WHERE id = ?", (id,))
                db.execute("DELETE FROM topics WHERE document = ?", (id,))
                db.executemany(
                    "REPLACE INTO topics VALUES (?, ?)", ((phrase_key(t), id) for t in stored.topics)
                )
            db.execute("UPDATE store SET shared_version = ?", (_tick(db),))

    def remove_documents(self, ids: Collection[str]) -> None:
        with self._database.writing() as db:
            db.executemany("DELETE FROM documents WHERE id = ?", zip(ids))
            db.executemany("DELETE FROM topics WHERE document = ?", zip(ids))
            db.executemany("REPLACE INTO removed_documents VALUES (?)", zip(ids))
            db.execute("UPDATE store SET shared_version = ?", (_tick(db),))

    def removed_documents(self) -> set[str]:
        return {id for (id,) in self._select("SELECT id FROM removed_documents")}

    def topic_shares(self, keys: Collection[str]) -> dict[str, float]:
        with self._database.reading() as db:
            (total,) = db.execute("SELECT count(*) FROM documents").fetchone()
            query = "SELECT count(*) FROM topics WHERE topic = ?"
            return {key: count / total for key in keys for (count,) in db.execute(query, (key,)) if count}

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]:
        query = "SELECT record FROM extractions WHERE (user, event, extractor, basis) = (?, ?, ?, ?)"
        with self._database.reading() as db:
            return {key: rows.read_extraction(*row) for key in keys for row in db.execute(query, key)}

    def extractions_of(self, user: str) -> dict[CacheKey, Extraction]:
        query = "SELECT event, extractor, basis, record FROM extractions WHERE user = ?"
        with self._database.reading() as db:
            return {
                CacheKey(user, *key): rows.read_extraction(text) for *key, text in db.execute(query, (user,))
            }

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None:
        cells = [(*key, rows.extraction_cell(extraction)) for key, extraction in extractions.items()]
        with self._database.writing() as db:
            db.executemany("REPLACE INTO extractions VALUES (?, ?, ?, ?, ?)", cells)

    def partition(self, user: str) -> Partition | None:
        with self._database.reading() as db:
            found = db.execute("SELECT record FROM partitions WHERE user = ?", (user,)).fetchone()
            return rows.read_partition(*found) if found else None

    def save_partition(self, user: str, partition: Partition) -> None:
        with self._database.writing(BRIEFLY) as db:
            if _version(db, user) == partition.version:
                db.execute("REPLACE INTO partitions VALUES (?, ?)", (user, rows.partition_cell(partition)))

    def summaries(self, user: str) -> list[Summary]:
        with self._database.reading() as db:
            return [
                rows.read_summary(*row)
                for row in db.execute(
                    "SELECT record FROM summaries WHERE user = ? ORDER BY rowid DESC", (user,)
                )
            ]

    def save_summary(self, user: str, summary: Summary, version: Version) -> None:
        cells = (user, summary.community, rows.summary_cell(summary))
        with self._database.writing() as db:
            if _version(db, user).user == version.user:
                db.execute("REPLACE INTO summaries VALUES (?, ?, ?)", cells)

    def name_vectors(
        self, user: str, embedder: str, names: Collection[str] | None = None
    ) -> dict[str, np.ndarray]:
        query = "SELECT name, vector FROM names WHERE user = ? AND embedder = ?"
        with self._database.reading() as db:
            found = (
                db.execute(query, (user, embedder))
                if names is None
                else _among(db, query, (user, embedder), "name", names)
            )
            return {name: read_vector(vector) for name, vector in found}

    def save_name_vectors(
        self, user: str, embedder: str, vectors: Mapping[str, np.ndarray], version: Version
    ) -> None:
        cells = [(user, name, embedder, vector_bytes(vector)) for name, vector in vectors.items()]
        with self._database.writing(BRIEFLY) as db:
            if _version(db, user).user == version.user:
                db.executemany("REPLACE INTO names VALUES (?, ?, ?, ?)", cells)

    def model(self, name: str) -> bytes | None:
        return next(
            (model for (model,) in self._select("SELECT arrays FROM models WHERE name = ?", name)), None
        )

    def save_model(self, name: str, model: bytes, erased: int) -> None:
        with self._database.writing() as db:
            db.execute("REPLACE INTO models SELECT ?, ? FROM store WHERE erased = ?", (name, model, erased))

    def close(self) -> None:
        self._database.close()

    def _select(self, query: str, *parameters: object) -> list[Any]:
        with self._database.reading() as db:
            return db.execute(query, parameters).fetchall()


def _tick(db: Connection) -> int:
    db.execute("UPDATE store SET clock = clock + 1")
    return int(db.execute("SELECT clock FROM store").fetchone()[0])


def _version(db: Connection, user: str) -> Version:
    query = "SELECT coalesce((SELECT version FROM users WHERE id = ?), 0), shared_version FROM store"
    return Version(*db.execute(query, (user,)).fetchone())


def _among(
    db: Connection, query: str, parameters: Sequence[str], column: str, values: Iterable[str]
) -> Iterator[Any]:
    """The query's rows that have one of the values in a column."""
    distinct = list(set(values))
    for some in (distinct[start : start + MOST_VALUES] for start in range(0, len(distinct), MOST_VALUES)):
        yield from db.execute(f"{query} AND {column} IN ({','.join('?' * len(some))})", (*parameters, *some))


def _in_order(found: Iterable[Any]) -> list[StoredEvent]:
    return sorted((rows.read_event(*row) for row in found), key=lambda stored: stored.order)

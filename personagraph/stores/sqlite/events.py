"""Users' events in SQLite, and erasing them with all that was derived from them."""

from collections.abc import Collection, Generator, Sequence
from operator import attrgetter
from sqlite3 import Connection
from typing import Any

from personagraph.records import Event
from personagraph.records.stored import StoredEvent, Version
from personagraph.stores.protocols import IMPERSONAL, Change, EventStore
from personagraph.stores.sqlite import rows
from personagraph.stores.sqlite.database import Database

VECTORS_PER_BATCH = 4096

_TURNS = "AND kind = 'message' AND session IS ?"
_PUT_TOMBSTONES = "REPLACE INTO tombstones VALUES (?, ?)"
_PUT_USER = """
INSERT INTO users VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE
SET version = excluded.version, last_position = max(last_position, excluded.last_position)
"""
_DERIVED_TABLES = ("snapshots", "partitions", "summaries", "names")


class SQLiteEvents(EventStore):
    _database: Database

    def users(self, *, emptied: bool = False) -> list[str]:
        query = "SELECT id FROM users WHERE ? OR EXISTS (SELECT 1 FROM events WHERE user = users.id)"
        return self._database.column(f"{query} ORDER BY id", emptied)

    def version(self, user: str) -> Version:
        with self._database.reading() as db:
            return rows.read_version(db, user)

    def events(self, user: str, ids: Collection[str] | None = None) -> list[StoredEvent]:
        with self._database.reading() as db:
            if ids is None:
                found = db.execute(f"{_events(db)} ORDER BY sort_key", (user,)).fetchall()
            else:
                found = rows.select_in(db, f"{_events(db)} AND id IN", [user], ids)
        return self._parsed(found) if ids is None else self._in_order(found)

    def events_since(self, user: str, version: Version) -> list[StoredEvent]:
        with self._database.reading() as db:
            found = db.execute(f"{_events(db)} AND version > ?", (user, version.user)).fetchall()
        return self._in_order(found)

    def vectors(self, user: str, version: Version) -> Generator[list[bytes], None, None]:
        with self._database.reading() as db:
            query = (
                f"SELECT {rows.analysis_column(db, 'vectors')} FROM events WHERE user = ? AND +version <= ?"
            )
            cursor = db.execute(f"{query} ORDER BY sort_key", (user, version.user))
            while found := cursor.fetchmany(VECTORS_PER_BATCH):
                yield [blob for (blob,) in found]

    def count_unchanged(self, user: str, version: Version) -> int:
        query = "SELECT count(*) FROM events WHERE user = ? AND version <= ?"
        return int(self._database.column(query, user, version.user)[0])

    def log(self, users: Collection[str], since: str = "") -> list[Event]:
        query = "SELECT record FROM events WHERE user = ? AND sort_key >= ? ORDER BY sort_key"
        with self._database.reading() as db:
            found = [row for user in sorted(users) for row in db.execute(query, (user, since))]
        return self._database.parse(rows.read_event, found)

    def page(self, user: str, offset: int, limit: int, *, latest_first: bool = False) -> list[Event]:
        query = f"SELECT record FROM events WHERE user = ? ORDER BY sort_key {'DESC' * latest_first}"
        found = self._database.select(f"{query} LIMIT ? OFFSET ?", user, limit, offset)
        return self._database.parse(rows.read_event, found)

    def turns(self, user: str, session: str | None, first: str, last: str) -> list[StoredEvent]:
        with self._database.reading() as db:
            query = f"{_events(db)} {_TURNS}"
            found = [
                *db.execute(
                    f"{query} AND sort_key < ? ORDER BY sort_key DESC LIMIT 1", (user, session, first)
                ),
                *db.execute(f"{query} AND sort_key BETWEEN ? AND ?", (user, session, first, last)),
                *db.execute(f"{query} AND sort_key > ? ORDER BY sort_key LIMIT 1", (user, session, last)),
            ]
        return self._in_order(found)

    def last_position(self, user: str) -> int:
        return int(
            max(self._database.column("SELECT last_position FROM users WHERE id = ?", user), default=0)
        )

    def commit(self, changes: Sequence[Change]) -> bool:
        new_rows = rows.EventRows(events := [stored for change in changes for stored in change.events])
        with self._database.writing() as db:
            if any(rows.read_version(db, change.user).user != change.based_on.user for change in changes):
                return False
            if effective := [change for change in changes if _erase_events(db, change) or change.events]:
                version = rows.next_version(db)
                db.executemany(_PUT_USER, ((c.user, version, c.last_position) for c in effective))
                new_rows.put(db, version)
                db.execute("UPDATE store SET written = written + ?", (len(events),))
            return True

    def tombstones(self, user: str) -> bytes:
        return b"".join(self._database.column("SELECT digests FROM tombstones WHERE user = ?", user))

    def put_tombstones(self, user: str, tombstones: bytes) -> None:
        with self._database.writing() as db:
            db.execute(_PUT_USER, (user, rows.next_version(db), 0))
            db.execute(_PUT_TOMBSTONES, (user, tombstones))

    def erase_user(self, user: str) -> int:
        with self._database.writing() as db:
            changes_before = db.total_changes
            count = db.execute("DELETE FROM events WHERE user = ?", (user,)).rowcount
            db.execute("DELETE FROM users WHERE id = ?", (user,))
            _delete_rows(db, user, (*_DERIVED_TABLES, "extractions", "tombstones"))
            if db.total_changes > changes_before:
                _record_erasure(db)
            return count

    def _in_order(self, found: list[Any]) -> list[StoredEvent]:
        return sorted(self._parsed(found), key=attrgetter("order"))

    def _parsed(self, found: list[Any]) -> list[StoredEvent]:
        return self._database.parse(rows.read_stored_events, [[found]])[0]


def _events(db: Connection) -> str:
    analysis = ", ".join(rows.analysis_column(db, name) for name in ("analysis", "vectors"))
    return f"SELECT position, previous, record, {analysis} FROM events WHERE user = ?"


def _erase_events(db: Connection, change: Change) -> bool:
    """Apply the change's erasure. Returns whether it matched any event."""
    if not change.erasure:
        return False
    user, (ids, tombstones) = change.user, change.erasure
    if not db.executemany(
        "DELETE FROM events WHERE user = ? AND id = ?", ((user, id) for id in ids)
    ).rowcount:
        return False
    outdated = [(user, id) for id in (*ids, *(stored.event.id for stored in change.events))]
    db.executemany("DELETE FROM extractions WHERE user = ? AND event = ?", outdated)
    db.execute(_PUT_TOMBSTONES, (user, tombstones))
    _delete_rows(db, user, _DERIVED_TABLES)
    _record_erasure(db)
    return True


def _delete_rows(db: Connection, user: str, tables: Sequence[str]) -> None:
    for table in tables:
        db.execute(f"DELETE FROM {table} WHERE user = ?", (user,))


def _record_erasure(db: Connection) -> None:
    """Count the erasure, and drop the models across users, which may have learned from what was erased."""
    db.execute("UPDATE store SET erased = erased + 1")
    db.execute("DELETE FROM models WHERE name NOT GLOB ?", (f"{IMPERSONAL}*",))

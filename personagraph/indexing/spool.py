"""Holding an import on disk until all of it has been validated."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeAlias, TypeVar

from personagraph.logs import Checker, Row
from personagraph.records import IngestReport, StoreError

T = TypeVar("T")
# A record's owner, its id, and its place in the order of its owner's records.
Key: TypeAlias = tuple[str, str, str]

# Rows come in no order, so writes to the index of ids are scattered and need a large page cache.
CACHE_KIB = 16_000

_DISK_ERRORS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_SCHEMA = """
CREATE TABLE records (owner, id, sort_key, file, place, record, PRIMARY KEY (owner, id));
CREATE TABLE repeats (owner, id, file, seen, PRIMARY KEY (owner, id)) WITHOUT ROWID;
"""
_ID = "owner = ? AND id = ?"
_BY_ID = f"FROM records WHERE {_ID}"


class Spool(Generic[T]):
    """Valid records in a temporary database, so that memory stays flat however long the log is."""

    def __init__(self, database: sqlite3.Connection, checker: Checker) -> None:
        self._db = database
        self._checker = checker
        self._db.executescript(_SCHEMA)

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM records").fetchone()[0])

    def has(self, owner: str, id: str) -> bool:
        return bool(self._db.execute(f"SELECT 1 {_BY_ID}", (owner, id)).fetchone())

    def put_if_new(self, row: Row, file: int, key: Key, record: T) -> bool:
        """Keep a record and return True, unless its owner already has one with that id."""
        cells = (*key, file, row.where.encode(errors="replace"), pickle.dumps(record))
        return self._db.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?)", cells).rowcount > 0

    def put(self, row: Row, file: int, key: Key, record: T) -> None:
        """Keep a record. It replaces an earlier one with the same id, which is reported."""
        if self.put_if_new(row, file, key, record):
            return
        place, earlier = self._db.execute(f"SELECT place, record {_BY_ID}", key[:2]).fetchone()
        if pickle.loads(earlier) == record:
            self._checker.omit("a repeat of an earlier row")
        else:
            self._checker.skip(f"{place.decode()}: a later row has the same id, {key[1]!r}, and replaces it.")
            self._db.execute(f"DELETE {_BY_ID}", key[:2])
            self.put_if_new(row, file, key, record)

    def count_repeat(self, file: int, key: Key) -> int:
        """Note that a key has come again, and return how often it has now come in this file."""
        self._db.execute(f"INSERT OR IGNORE INTO repeats SELECT owner, id, file, 1 {_BY_ID}", key[:2])
        update = f"UPDATE repeats SET seen = seen * (file = ?) + 1, file = ? WHERE {_ID}"
        self._db.execute(update, (file, file, *key[:2]))
        return int(self._db.execute(f"SELECT seen FROM repeats WHERE {_ID}", key[:2]).fetchone()[0])

    def batches(self, size: int) -> Iterator[list[T]]:
        """The records, owner by owner and each owner's in order."""
        cursor = self._db.execute("SELECT record FROM records ORDER BY owner, sort_key")
        while batch := cursor.fetchmany(size):
            yield [pickle.loads(record) for (record,) in batch]

    def report(self, counts: Counter[str]) -> IngestReport:
        checker = self._checker
        done = counts["added"], counts["updated"], counts["unchanged"]
        return IngestReport(*done, checker.skipped, checker.problems, notes=checker.notes)


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """A temporary database on disk, which SQLite deletes even if the process is killed."""
    database = sqlite3.connect("")
    try:
        database.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        yield database
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in _DISK_ERRORS:
            raise
        raise StoreError(
            f"The import's temporary file failed: {error}. Point TMPDIR at a disk with room."
        ) from error
    finally:
        database.close()

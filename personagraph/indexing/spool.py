"""Holding an import on disk until all of it has been validated."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from personagraph.logs import Checker, Row
from personagraph.records import IngestReport, PersonaGraphError

T = TypeVar("T")


class Spool(Generic[T]):
    """Valid records in a nameless temporary database, so that memory stays flat however long the log is."""

    def __init__(self, database: sqlite3.Connection, checker: Checker) -> None:
        self._db = database
        self._checker = checker
        self._db.execute("CREATE TABLE records (owner, id, sort_key, place, record, PRIMARY KEY (owner, id))")
        self._db.execute("CREATE TABLE contents (digest PRIMARY KEY, file, seen) WITHOUT ROWID")

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM records").fetchone()[0])

    def put(self, row: Row, owner: str, id: str, sort_key: str, record: T) -> None:
        """Of two rows with one id, the later counts."""
        cells = (owner, id, sort_key, row.where.encode(errors="replace"), pickle.dumps(record))
        if self._db.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?)", cells).rowcount:
            return
        query = "SELECT place, record FROM records WHERE owner = ? AND id = ?"
        place, earlier = self._db.execute(query, (owner, id)).fetchone()
        if pickle.loads(earlier) == record:
            self._checker.omit("a repeat of an earlier row")
        else:
            self._checker.skip(f"{place.decode()}: a later row has the same id, {id!r}, and replaces it.")
            self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", cells)

    def occurrence(self, digest: bytes, file: int) -> int:
        """How often this content has come in this file, counting this time."""
        if self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, 1)", (digest, file)).rowcount:
            return 1
        self._db.execute(
            "UPDATE contents SET seen = seen * (file = ?2) + 1, file = ?2 WHERE digest = ?1", (digest, file)
        )
        return int(self._db.execute("SELECT seen FROM contents WHERE digest = ?", (digest,)).fetchone()[0])

    def batches(self, size: int) -> Iterator[list[T]]:
        cursor = self._db.execute("SELECT record FROM records ORDER BY owner, sort_key")
        while batch := cursor.fetchmany(size):
            yield [pickle.loads(record) for (record,) in batch]

    def report(self, counts: Counter[str]) -> IngestReport:
        checker = self._checker
        done = counts["added"], counts["updated"], counts["unchanged"]
        return IngestReport(*done, checker.skipped, checker.problems, notes=checker.notes)


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    database = sqlite3.connect("")
    try:
        yield database
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
            sqlite3.SQLITE_CANTOPEN,
        ):
            raise
        raise PersonaGraphError(
            f"The import's temporary file failed: {error}. Point TMPDIR at a disk with room."
        ) from error
    finally:
        database.close()

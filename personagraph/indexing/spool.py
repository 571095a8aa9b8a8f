"""Holding an import on disk until all of it has been validated."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, Literal, TypeVar, get_args

from personagraph.logs import BadRowError, Row
from personagraph.records import IngestReport, PersonaGraphError

T = TypeVar("T")
OnError = Literal["raise", "skip"]

MOST_PROBLEMS = 1000


class Spool(Generic[T]):
    """Valid records in a nameless temporary database, so that memory stays flat however long the log is."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._db.execute("CREATE TABLE records (owner, id, sort_key, place, record, PRIMARY KEY (owner, id))")
        self._db.execute("CREATE TABLE contents (digest PRIMARY KEY, seen) WITHOUT ROWID")
        self._skipped = 0
        self._problems: list[str] = []

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM records").fetchone()[0])

    def fill(self, rows: Iterable[Row], take: Callable[[Row], None], on_error: OnError) -> None:
        if on_error not in get_args(OnError):
            raise PersonaGraphError(f'on_error is "raise" or "skip", not {on_error!r}.')
        for row in rows:
            try:
                take(row)
            except BadRowError as error:
                if on_error == "raise":
                    raise
                self._skip(str(error))

    def put(self, row: Row, owner: str, id: str, sort_key: str, record: T) -> None:
        """Of two rows with one id, the later counts."""
        for (place,) in self._db.execute("SELECT place FROM records WHERE owner = ? AND id = ?", (owner, id)):
            self._skip(f"{pickle.loads(place)}: a later row has the same id, {id!r}, and replaces it.")
        cells = (owner, id, sort_key, pickle.dumps(row.where), pickle.dumps(record))
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", cells)

    def occurrence(self, digest: bytes) -> int:
        """How often this content has come so far, counting this time."""
        self._db.execute(
            "INSERT INTO contents VALUES (?, 1) ON CONFLICT (digest) DO UPDATE SET seen = seen + 1", (digest,)
        )
        return int(self._db.execute("SELECT seen FROM contents WHERE digest = ?", (digest,)).fetchone()[0])

    def batches(self, size: int) -> Iterator[list[T]]:
        cursor = self._db.execute("SELECT record FROM records ORDER BY owner, sort_key")
        while batch := cursor.fetchmany(size):
            yield [pickle.loads(record) for (record,) in batch]

    def report(self, counts: Counter[str]) -> IngestReport:
        unlisted = self._skipped - len(self._problems)
        problems = (*self._problems, *([f"… and {unlisted:,} more."] if unlisted else []))
        return IngestReport(counts["added"], counts["updated"], counts["unchanged"], self._skipped, problems)

    def _skip(self, problem: str) -> None:
        self._skipped += 1
        if len(self._problems) < MOST_PROBLEMS:
            self._problems.append(problem)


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

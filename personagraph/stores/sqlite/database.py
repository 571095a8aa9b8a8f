"""One SQLite file: its transactions and errors."""

import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import starmap
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

from personagraph.records import StoreError
from personagraph.stores.common import BusyError, damaged_error
from personagraph.stores.sqlite import formats
from personagraph.stores.sqlite.connections import IN_MEMORY, Connections

logger = logging.getLogger(__name__)

T = TypeVar("T")

# For writes that may be skipped: a query must not stall in order to cache its results.
SHORT_WAIT_SECONDS = 0.25
# SQLite's own wait cannot be interrupted, and backs off so far that a busy writer would starve the others.
POLL_SECONDS = 0.002


class Database:
    """Writes take turns on one connection. Each read borrows one from a pool, so it waits for nothing.

    An in-memory database has only the one connection. To hold it briefly, callers fetch their rows
    within a transaction and `parse` them after it.
    """

    def __init__(self, location: str, *, migrate: bool, timeout: float) -> None:
        self.name = location
        self._timeout = timeout
        self._path: Path | None
        self._path, self._is_new = (None, False) if location == IN_MEMORY else _private_file(location)
        self._connections = Connections(
            location, f"{self._path.as_uri()}?mode=rw" if self._path else location
        )
        try:
            self._prepare(migrate)
        except BaseException:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one snapshot of the store."""
        borrowed = self._connections.reader() if self._path else self._connections.writer(self._timeout)
        return self._transaction(borrowed, "BEGIN", self._timeout)

    def writing(self, wait: float | None = None) -> AbstractContextManager[Connection]:
        wait = wait or self._timeout
        return self._transaction(self._connections.writer(wait), "BEGIN IMMEDIATE", wait)

    def select(self, query: str, *parameters: object) -> list[Any]:
        """The rows of one query."""
        with self.reading() as db:
            return db.execute(query, parameters).fetchall()

    def column(self, query: str, *parameters: object) -> list[Any]:
        """The values of a query that selects one column."""
        return [value for (value,) in self.select(query, *parameters)]

    def parse(self, read: Callable[..., T], rows: Iterable[Any]) -> list[T]:
        """`read(*row)` for each row. A row that it cannot read is reported as damage."""
        with self._as_store_errors():
            return list(starmap(read, rows))

    def vacuum(self, wait: float) -> None:
        """Leave no deleted byte in the file or its log. `secure_delete` alone misses some."""
        with self._borrow_writer(wait) as db:
            self._execute_when_free(db, "VACUUM", wait)
            deadline = time.monotonic() + wait
            while self._execute_when_free(db, "PRAGMA wal_checkpoint(TRUNCATE)", wait)[0][0]:
                self._pause(deadline)

    def close(self) -> None:
        self._connections.close()

    def delete_if_unused(self) -> None:
        """Delete a file that this object created, unless it has been written to or is open elsewhere."""
        if not (self._path and self._is_new):
            return
        self._connections.pause()
        self._connections.resume()
        try:
            with self._connections.writer(SHORT_WAIT_SECONDS) as db:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
                db.execute("PRAGMA journal_mode = DELETE")  # this fails if any other connection is open
                if db.execute("SELECT clock FROM store").fetchone()[0]:
                    db.execute("PRAGMA journal_mode = WAL")
                else:
                    self._path.unlink()
        except (sqlite3.Error, OSError, StoreError) as error:
            logger.info("The empty store %s was kept: %s", self.name, error)

    def _prepare(self, migrate: bool) -> None:
        """Create the tables of a new store, or migrate an old one."""
        with self.reading() as db:
            found = formats.format_of(db, self.name)
        if found == formats.FORMAT_VERSION or (found and not migrate):
            return
        try:
            with self._borrow_writer(self._timeout) as db:
                self._execute_when_free(db, "PRAGMA journal_mode = WAL", self._timeout)
            with self.writing() as db:
                formats.make_current(db, self.name)
        except StoreError as error:
            if not (found and error_code(error.__cause__) == sqlite3.SQLITE_READONLY):
                raise
            logger.info("%s is read-only, so it stays in format %d.", self.name, found)

    @contextmanager
    def _borrow_writer(self, wait: float) -> Iterator[Connection]:
        with self._as_store_errors(), self._connections.writer(wait) as db:
            yield db

    @contextmanager
    def _transaction(
        self, borrowed: AbstractContextManager[Connection], begin: str, wait: float
    ) -> Iterator[Connection]:
        with self._as_store_errors(), borrowed as db, db:
            self._execute_when_free(db, begin, wait)
            self._execute_when_free(db, "PRAGMA schema_version", wait)  # takes the snapshot
            yield db

    def _execute_when_free(self, db: Connection, statement: str, wait: float) -> list[Any]:
        deadline = time.monotonic() + wait
        while True:
            try:
                return db.execute(statement).fetchall()
            except sqlite3.OperationalError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY:
                    raise
            self._pause(deadline)

    def _pause(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            raise BusyError(self.name)
        time.sleep(POLL_SECONDS)

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise damaged_error(self.name) from error
        except sqlite3.Error as error:
            if error_code(error) == sqlite3.SQLITE_NOTADB:
                raise formats.not_a_store_error(self.name) from error
            if error_code(error) == sqlite3.SQLITE_CORRUPT:
                raise damaged_error(self.name) from error
            advice = "Check the file, its permissions and the free disk space."
            raise StoreError(f"{self.name}: {error}. {advice}") from error


def error_code(error: BaseException | None) -> int:
    """SQLite's primary result code, or 0 for an error that is not SQLite's."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _private_file(location: str) -> tuple[Path, bool]:
    """The file's absolute path, and whether it is new. A new file is made readable by its owner only."""
    path, is_new = Path(location).expanduser(), False
    try:
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            is_new = True
    except OSError as error:
        raise StoreError(f"{location}: cannot be created: {error.strerror}. Check its folder.") from error
    # SQLite takes a file of one byte for an empty database, and would overwrite it.
    if path.is_dir() or (path.is_file() and path.stat().st_size == 1):
        raise formats.not_a_store_error(location)
    return path.resolve(), is_new

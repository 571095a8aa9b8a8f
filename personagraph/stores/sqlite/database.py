"""One SQLite file: its connections, transactions and errors."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from personagraph.records import PersonaGraphError
from personagraph.stores.errors import closed, damaged
from personagraph.stores.sqlite.formats import format_of, is_current, make_current, not_a_store

# Long enough for another process to vacuum a large file.
BUSY_SECONDS = 600.0
# SQLite's own wait cannot be interrupted, and backs off so far that a busy writer would starve the others.
POLL_SECONDS = 0.002
IN_MEMORY = ":memory:"


class BusyError(PersonaGraphError):
    """The wait for another connection ran out."""


class _Link:
    """A connection, for one thread at a time."""

    def __init__(self, path: str) -> None:
        self.connection = sqlite3.connect(path, timeout=0.02, isolation_level=None, check_same_thread=False)
        self.lock = threading.Lock()


class Database:
    """Reads have a connection of their own, so they never queue behind a write."""

    def __init__(self, location: str) -> None:
        self.name = location
        self._closed = False
        path = location if location == IN_MEMORY else _private_file(location)
        with self._clear_errors():
            self._writer = _Link(path)
            self._reader = self._writer if location == IN_MEMORY else _Link(path)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction(self._reader, "BEGIN", BUSY_SECONDS)

    def writing(self, wait: float = BUSY_SECONDS) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction(self._writer, "BEGIN IMMEDIATE", wait)

    def scrub(self, wait: float) -> None:
        """Leave no deleted byte in the file or its log. `secure_delete` alone misses some."""
        with self._holding(self._writer, wait) as connection:
            self._patiently(connection, "VACUUM", wait)
            deadline = time.monotonic() + wait
            while self._patiently(connection, "PRAGMA wal_checkpoint(TRUNCATE)", wait).fetchone()[0]:
                self._pause(deadline)

    def close(self) -> None:
        self._closed = True
        for link in (self._reader, self._writer):
            with link.lock:
                link.connection.close()

    @contextmanager
    def _transaction(self, link: _Link, begin: str, wait: float) -> Iterator[sqlite3.Connection]:
        with self._holding(link, wait) as connection, connection:
            self._patiently(connection, begin, wait)
            self._patiently(connection, "PRAGMA schema_version", wait).fetchall()  # takes the snapshot
            yield connection

    @contextmanager
    def _holding(self, link: _Link, wait: float) -> Iterator[sqlite3.Connection]:
        if not link.lock.acquire(timeout=wait):
            self._pause(0)
        try:
            if self._closed:
                raise closed(self.name)
            with self._clear_errors():
                yield link.connection
        finally:
            link.lock.release()

    def _patiently(self, connection: sqlite3.Connection, statement: str, wait: float) -> sqlite3.Cursor:
        deadline = time.monotonic() + wait
        while True:
            try:
                return connection.execute(statement)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
            self._pause(deadline)

    def _pause(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            raise BusyError(
                f"{self.name}: another program has held it for too long. End that, and try again."
            )
        time.sleep(POLL_SECONDS)

    def _prepare(self) -> None:
        with self.reading() as connection:
            if is_current(format_of(connection, self.name)):
                return
        with self._holding(self._writer, BUSY_SECONDS) as connection:
            self._patiently(connection, "PRAGMA journal_mode = WAL", BUSY_SECONDS).fetchall()
        with self.writing() as connection:
            make_current(connection, self.name)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise damaged(self.name) from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise (not_a_store if code == sqlite3.SQLITE_NOTADB else damaged)(self.name) from error
            raise PersonaGraphError(
                f"{self.name}: {error}. Check the file, its permissions and the free disk space."
            ) from error


def _private_file(location: str) -> str:
    """The file's path. A new one is made readable by its owner only, since it holds private histories."""
    path = Path(location).expanduser()
    try:
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError as error:
        raise PersonaGraphError(
            f"{location}: cannot be created: {error.strerror}. Check its folder."
        ) from error
    # SQLite takes a file of one byte for an empty database, and would overwrite it.
    if path.is_dir() or (path.is_file() and path.stat().st_size == 1):
        raise not_a_store(location)
    return str(path)

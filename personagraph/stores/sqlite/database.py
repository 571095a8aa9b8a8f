"""One SQLite file: opening it, its format version, transactions and errors."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from personagraph.records import PersonaGraphError
from personagraph.stores.errors import closed, damaged, other_format

APPLICATION_ID = int.from_bytes(b"PGRF")
FORMAT_VERSION = 1
BUSY_SECONDS = 60
IN_MEMORY = ":memory:"


class Database:
    def __init__(self, location: str) -> None:
        self.name = location
        self._lock = threading.Lock()
        self._closed = False
        path = location if location == IN_MEMORY else _private_file(location)
        with self._clear_errors():
            self._connection = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN IMMEDIATE")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._clear_errors():
            if self._closed:
                raise closed(self.name)
            with self._connection:
                self._connection.execute(begin)
                yield self._connection

    def _prepare(self) -> None:
        with self.reading() as connection:
            if not self._is_blank(connection):
                return
        with self._clear_errors():
            self._switch_to_wal()
        with self.writing() as connection:
            if self._is_blank(connection):  # another process may have got there first
                _create_schema(connection)

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """True for a database with nothing in it, False for a store. Anything else is refused untouched."""
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if application == 0 and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            return True
        if application != APPLICATION_ID:
            raise _not_a_store(self.name)
        if version != FORMAT_VERSION:
            raise other_format(self.name, version, FORMAT_VERSION)
        return False

    def _switch_to_wal(self) -> None:
        """SQLite does not wait for a lock here, as it does everywhere else."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            raise damaged(self.name) from error
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise _not_a_store(self.name) from error
            raise PersonaGraphError(
                f"{self.name}: {error}. Check the file, its permissions and the free disk space."
            ) from error


def _not_a_store(location: str) -> PersonaGraphError:
    return PersonaGraphError(f"{location}: not a personagraph store. Give a store's path, or a new one.")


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
        raise _not_a_store(location)
    return str(path)


def _create_schema(connection: sqlite3.Connection) -> None:
    # executescript would commit the open transaction.
    for statement in files(__package__).joinpath("schema.sql").read_text(encoding="utf-8").split(";\n"):
        connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

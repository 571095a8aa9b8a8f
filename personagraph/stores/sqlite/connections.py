"""The connections to one SQLite file: one for writes, and a pool for reads.

A connection must not cross a fork. The child would inherit SQLite's record of its file locks without the
locks themselves, so the parent could delete the log that the child writes to. All connections are therefore
closed before a fork, and each process opens its own at their next use.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from weakref import WeakSet

from personagraph.stores.common import BusyError, closed_error

IN_MEMORY = ":memory:"
MAX_READERS = 32


class Connections:
    """Lends connections, each to one thread at a time. An in-memory database has only the writer."""

    def __init__(self, name: str, uri: str) -> None:
        self._name, self._uri = name, uri
        self._writer: Connection | None = None
        self._idle_readers: list[Connection] = []
        self._closed = False
        self.reset_locks()
        if uri != IN_MEMORY:
            _FORK_GUARD.add(self)

    @contextmanager
    def writer(self, wait: float) -> Iterator[Connection]:
        if not self._writer_lock.acquire(timeout=wait):
            raise BusyError(self._name)
        try:
            self._writer = self._writer or self._connect()
            yield self._writer
        finally:
            self._writer_lock.release()

    @contextmanager
    def reader(self) -> Iterator[Connection]:
        with self._reader_slots:
            try:
                db = self._idle_readers.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            finally:
                self._idle_readers.append(db)

    def close(self) -> None:
        self.pause()
        self._closed = True
        self.resume()

    def pause(self) -> None:
        """Wait for the transactions under way, close every connection, and lend none until `resume`."""
        self._writer_lock.acquire()
        for _ in range(MAX_READERS):
            self._reader_slots.acquire()
        for db in filter(None, [*self._idle_readers, self._writer]):
            db.close()
        self._writer, self._idle_readers = None, []

    def resume(self) -> None:
        self._reader_slots.release(MAX_READERS)
        self._writer_lock.release()

    def reset_locks(self) -> None:
        self._writer_lock = threading.Lock()
        self._reader_slots = threading.Semaphore(MAX_READERS)

    def _connect(self) -> Connection:
        if self._closed:
            raise closed_error(self._name)
        return sqlite3.connect(
            self._uri, uri=True, timeout=0.02, isolation_level=None, check_same_thread=False
        )


class _ForkGuard:
    """Pauses all connections for the moment of a fork."""

    def __init__(self) -> None:
        self._all: WeakSet[Connections] = WeakSet()
        self._lock = threading.Lock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._pause, after_in_parent=self._resume, after_in_child=self._reset)

    def add(self, connections: Connections) -> None:
        with self._lock:
            self._all.add(connections)

    def _pause(self) -> None:
        self._lock.acquire()
        for connections in self._all:
            connections.pause()

    def _resume(self) -> None:
        for connections in self._all:
            connections.resume()
        self._lock.release()

    def _reset(self) -> None:
        for connections in self._all:
            connections.reset_locks()
        self._lock.release()


_FORK_GUARD = _ForkGuard()

"""The default store: one SQLite file, with the tables of schema.sql."""

import sqlite3
import threading
import warnings
from contextlib import closing
from pathlib import Path

from personagraph.records import StoreError
from personagraph.records.settings import STORE_TIMEOUT
from personagraph.records.stored import Counters, ModelIdentity
from personagraph.stores.common import BusyError
from personagraph.stores.protocols import Store
from personagraph.stores.sqlite import rows
from personagraph.stores.sqlite.cache import SQLiteCache
from personagraph.stores.sqlite.database import SHORT_WAIT_SECONDS, Database
from personagraph.stores.sqlite.documents import SQLiteDocuments
from personagraph.stores.sqlite.events import SQLiteEvents


class SQLiteStore(SQLiteEvents, SQLiteDocuments, SQLiteCache, Store):
    """Opening a store also finishes an erasure that was interrupted."""

    def __init__(self, location: str, *, migrate: bool = True, timeout: float = STORE_TIMEOUT) -> None:
        self._database = Database(location, migrate=migrate, timeout=timeout)
        self._scrubbing = threading.Lock()
        try:
            self.scrub(SHORT_WAIT_SECONDS)
        except StoreError as error:
            warnings.warn(str(error), stacklevel=1)

    @property
    def name(self) -> str:
        return self._database.name

    def identity(self) -> ModelIdentity | None:
        found = self._database.select("SELECT embedder, extractor FROM store WHERE embedder IS NOT NULL")
        return ModelIdentity(*found[0]) if found else None

    def set_identity(self, identity: ModelIdentity) -> None:
        with self._database.writing() as db:
            version = rows.next_version(db)
            db.execute("UPDATE store SET embedder = ?, extractor = ?", identity)
            db.execute("UPDATE store SET shared_version = ?, reset_version = ?", (version, version))

    def counters(self) -> Counters:
        return Counters(*self._database.select("SELECT written, erased, shared_version FROM store")[0])

    def scrub(self, wait: float) -> None:
        """Threads take turns, and one rewrite of the file serves all who forgot before it began."""
        if self._unscrubbed_erasure():
            with self._scrubbing:
                self._scrub(wait)

    def _scrub(self, wait: float) -> None:
        if not (erasure := self._unscrubbed_erasure()):
            return
        try:
            with self._database.writing(wait) as db:
                rows.drop_unused_analyses(db)
            self._database.vacuum(wait)
        except StoreError as error:
            is_busy = isinstance(error, BusyError)
            cause = f"another connection was busy with it for {wait:g} s" if is_busy else error.__cause__
            raise StoreError(
                f"{self.name}: what was forgotten is out of every result, but its bytes are still in the "
                f"file ({cause}). The next open or forget finishes the erasure."
            ) from error
        with self._database.writing() as db:
            db.execute("UPDATE store SET scrubbed = max(scrubbed, ?)", (erasure,))

    def faults(self) -> list[str]:
        lines = self._database.column("PRAGMA integrity_check")
        faults = [f"SQLite: {line}. Restore a backup." for line in lines if line != "ok"]
        if self._unscrubbed_erasure():
            faults.append(
                "The bytes of something forgotten are still there. End other readers, and check again."
            )
        return faults

    def copy_to(self, path: Path) -> None:
        """Copy the store into an empty file, without any deleted byte."""
        with self._database.reading() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)
            with copy:
                rows.drop_unused_analyses(copy)
            copy.execute("VACUUM")

    def close(self, *, keep_empty: bool = True) -> None:
        if not keep_empty:
            self._database.delete_if_unused()
        self._database.close()

    def _unscrubbed_erasure(self) -> int:
        """The number of the latest erasure if its bytes may still be in the file, or else 0."""
        return sum(self._database.column("SELECT erased FROM store WHERE erased > scrubbed"))

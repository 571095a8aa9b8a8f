"""The default store: one SQLite file."""

from personagraph.stores.sqlite.store import SQLiteStore

__all__ = ["SQLiteStore"]

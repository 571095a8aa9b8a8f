"""The stores, SQLite and Neo4j, which keep events, documents and what was derived from them."""

import os
from pathlib import Path
from typing import TypeAlias

from personagraph.records import InputError
from personagraph.records.settings import STORE_TIMEOUT
from personagraph.stores.common import BusyError
from personagraph.stores.neo4j.address import SCHEMES, Auth
from personagraph.stores.protocols import (
    Change,
    DerivedCache,
    DocumentStore,
    Erasure,
    EventStore,
    ProjectionStore,
    Store,
    batches,
)
from personagraph.stores.sqlite import SQLiteStore

Location: TypeAlias = str | os.PathLike[str]

_CHOICES = 'a file\'s path, ":memory:" or a neo4j:// address'


def open_store(
    location: Location, auth: Auth | None = None, *, migrate: bool = True, timeout: float = STORE_TIMEOUT
) -> Store:
    """Open or create a store. Pass `migrate=False` to read one of an older format and leave it so."""
    if not isinstance(location, str | os.PathLike) or not os.fspath(location):
        raise InputError(f"A store is {_CHOICES}, not {location!r}.")
    scheme, is_url, _ = os.fspath(location).partition("://")
    if not is_url:
        return SQLiteStore(os.fspath(location), migrate=migrate, timeout=timeout)
    if scheme.lower() not in SCHEMES:
        raise InputError(f"There is no store for {scheme}:// addresses. Give {_CHOICES}.")
    from personagraph.stores.neo4j.store import Neo4jStore  # the driver is slow to import

    return Neo4jStore(os.fspath(location), auth, migrate=migrate, timeout=timeout)


def is_missing(location: Location) -> bool:
    """Whether the location is a path with no file at it."""
    return "://" not in str(location) and not Path(location).expanduser().exists()

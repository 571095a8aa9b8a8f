"""Where events and what was derived from them are kept."""

import os
from pathlib import Path
from typing import TypeAlias

from personagraph.records import PersonaGraphError
from personagraph.stores.neo4j.address import SCHEMES, Auth
from personagraph.stores.protocol import Browsable, Change, Erasure, Store
from personagraph.stores.sqlite import SQLiteStore

__all__ = ["Auth", "Browsable", "Change", "Erasure", "Location", "Store", "is_missing", "open_store"]

Location: TypeAlias = str | os.PathLike[str]

_CHOICES = 'a file\'s path, ":memory:" or a neo4j:// address'


def open_store(location: Location, auth: Auth | None = None) -> Store:
    if not isinstance(location, str | os.PathLike) or not os.fspath(location):
        raise PersonaGraphError(f"A store is {_CHOICES}, not {location!r}.")
    scheme, is_url, _ = os.fspath(location).partition("://")
    if not is_url:
        return SQLiteStore(os.fspath(location))
    if scheme.lower() not in SCHEMES:
        raise PersonaGraphError(f"There is no store for {scheme}:// addresses. Give {_CHOICES}.")
    from personagraph.stores.neo4j.store import Neo4jStore  # the driver is slow to import

    return Neo4jStore(os.fspath(location), auth)


def is_missing(location: Location) -> bool:
    """Whether opening it would create a file."""
    return "://" not in str(location) and not Path(location).expanduser().exists()

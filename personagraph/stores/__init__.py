"""Where events and what was derived from them are kept."""

import os

from personagraph.records import PersonaGraphError
from personagraph.stores.protocol import Change, Store
from personagraph.stores.sqlite import SQLiteStore

__all__ = ["Change", "Store", "open_store"]


def open_store(location: str | os.PathLike[str]) -> Store:
    if not isinstance(location, str | os.PathLike) or not os.fspath(location):
        raise PersonaGraphError(f'A store is a file\'s path or ":memory:", not {location!r}.')
    scheme, is_url, _ = os.fspath(location).partition("://")
    if is_url:
        raise PersonaGraphError(f'There is no store for {scheme}:// addresses. Give a path or ":memory:".')
    return SQLiteStore(os.fspath(location))

"""What is done to a store as a whole, with no model."""

from contextlib import closing

from personagraph import indexing
from personagraph.indexing import ProgressChoice
from personagraph.indexing.checking import check
from personagraph.records import PersonaGraphError
from personagraph.records.writing import private_file
from personagraph.stores import Auth, Location, Store, is_missing, open_store
from personagraph.stores.sqlite import SQLiteStore


def copy_store(
    source: Location,
    target: Location,
    *,
    source_auth: Auth | None = None,
    target_auth: Auth | None = None,
    progress: ProgressChoice = None,
) -> None:
    """Copy all users and documents, with what was derived from them. No model runs.

    The target must hold nothing that the source lacks. Run an interrupted copy again to finish it.
    """
    with closing(_open_existing(source, source_auth)) as old, closing(open_store(target, target_auth)) as new:
        indexing.copy(old, new, progress)


def backup_store(source: Location, path: Location, *, auth: Auth | None = None) -> None:
    """Copy a store that may be in use to a new SQLite file. That of an SQLite store is a snapshot."""
    if not is_missing(path):
        raise PersonaGraphError("A backup goes to a file that does not exist yet. Give a new path.")
    with closing(_open_existing(source, auth)) as store, private_file(path) as draft:
        if isinstance(store, SQLiteStore):
            store.snapshot(draft)
        else:
            with closing(open_store(draft)) as target:
                indexing.copy(store, target, None)


def check_store(location: Location, *, auth: Auth | None = None) -> list[str]:
    """Read all of a store, and list its faults. A sound one has none."""
    with closing(_open_existing(location, auth)) as store:
        return list(check(store))


def _open_existing(location: Location, auth: Auth | None) -> Store:
    if is_missing(location):
        raise PersonaGraphError(f"{location}: no such store.")
    return open_store(location, auth)

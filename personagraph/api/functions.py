"""The public functions: they work on a store or a log as a whole, and run no model."""

from collections.abc import Mapping
from contextlib import closing

from personagraph import logs
from personagraph.api import arguments
from personagraph.logs import DateOrder, LogFormat, LogSource
from personagraph.progress import ProgressChoice
from personagraph.records import Preview
from personagraph.runtime.graphs.projection import project_store
from personagraph.stores import Auth, Location, admin, open_store


def copy_store(
    source: Location,
    target: Location,
    *,
    source_auth: Auth | None = None,
    target_auth: Auth | None = None,
    progress: ProgressChoice = None,
) -> None:
    """Copy all users and documents, with what was derived from them. Run it again if it is interrupted.

    Args:
        source: The store to copy: an SQLite file or a Neo4j address.
        target: The store to copy to. It must hold nothing that the source lacks.
        source_auth, target_auth: The name and password of a Neo4j account.
        progress: As for `PersonaGraph.ingest`.

    Raises:
        StoreError: A store cannot be opened, or the target holds other data.
    """
    with admin.open_existing(source, source_auth) as old, closing(open_store(target, target_auth)) as new:
        admin.copy(old, new, progress)
        project_store(new)


def backup_store(source: Location, path: Location, *, auth: Auth | None = None) -> None:
    """Copy a store, which may be in use, to a new SQLite file. The copy of an SQLite store is a snapshot.

    Args:
        source: The store to copy: an SQLite file or a Neo4j address.
        path: The file to create.
        auth: The name and password of a Neo4j account.

    Raises:
        PersonaGraphError: The source cannot be read, or the file exists already.
    """
    admin.backup(source, auth, path)


def check_store(location: Location, *, auth: Auth | None = None) -> list[str]:
    """Read all of a store, and look for damage.

    Args:
        location: An SQLite file or a Neo4j address.
        auth: The name and password of a Neo4j account.

    Returns:
        A description of each fault. A sound store has none.

    Raises:
        StoreError: The store cannot be opened.
    """
    with admin.open_existing(location, auth) as store:
        return list(admin.check(store))


def preview(
    source: LogSource,
    *,
    user: str | None = None,
    format: str | LogFormat | None = None,
    columns: Mapping[str, str] | None = None,
    kinds: Mapping[str, str] | None = None,
    speaker: str | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
) -> Preview:
    """Read and check a source as `PersonaGraph.ingest` would, with the same options, and write nothing.

    Returns:
        How the source was read, its users, its first events and its bad rows.

    Raises:
        InputError: The source cannot be read at all.

    Example:
        >>> preview([{"customer": "zoe", "text": "Hello"}], columns={"user": "customer"}).users
        {'zoe': 1}
    """
    options = arguments.log_options(
        user,
        format=format,
        columns=columns,
        kinds=kinds,
        speaker=speaker,
        date_order=date_order,
        encoding=encoding,
        on_error="skip",
    )
    return logs.preview(source, options)

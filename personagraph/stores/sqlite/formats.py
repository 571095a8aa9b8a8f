"""The file's format: making it, recognising it, and migrating an older one."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from sqlite3 import Connection

from personagraph.records import PersonaGraphError
from personagraph.stores.errors import other_format

APPLICATION_ID = int.from_bytes(b"PGRF")
FORMAT_VERSION = 1
# By the format that each starts from. Keep a store of every format in tests/stores/formats/.
MIGRATIONS: Mapping[int, Callable[[Connection], object]] = {}


def format_of(connection: Connection, name: str) -> int:
    """0 for a database with nothing in it. What cannot become a current store is refused untouched."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if application == 0 and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        return 0
    if application != APPLICATION_ID:
        raise not_a_store(name)
    if version != FORMAT_VERSION and version not in MIGRATIONS:
        raise other_format(name, version, FORMAT_VERSION)
    return int(version)


def is_current(version: int) -> bool:
    return version == FORMAT_VERSION


def make_current(connection: Connection, name: str) -> None:
    """Within the caller's transaction. Another process may have got there first."""
    if version := format_of(connection, name):
        for older in range(version, FORMAT_VERSION):
            MIGRATIONS[older](connection)
    else:
        # executescript would commit the open transaction.
        for statement in files(__package__).joinpath("schema.sql").read_text(encoding="utf-8").split(";\n"):
            connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def not_a_store(location: str) -> PersonaGraphError:
    return PersonaGraphError(f"{location}: not a personagraph store. Give a store's path, or a new one.")

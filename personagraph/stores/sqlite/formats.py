"""The file's format: recognising it, creating it, and migrating an older one."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from sqlite3 import Connection

from personagraph.records import StoreError
from personagraph.stores.common import format_error

APPLICATION_ID = int.from_bytes(b"PGRF")
FORMAT_VERSION = 3


def _track_document_changes(db: Connection) -> None:
    db.execute("ALTER TABLE store ADD COLUMN reset_version INTEGER NOT NULL DEFAULT 0")
    db.execute("UPDATE store SET reset_version = shared_version")
    db.execute("CREATE TABLE document_changes (id TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID")
    db.execute("CREATE INDEX document_changes_by_version ON document_changes (version)")


def _add_shared_analyses_and_snapshots(db: Connection) -> None:
    """The events that are there keep their own analyses, until a rebuild."""
    db.execute("CREATE INDEX event_order ON events (user, sort_key)")
    db.execute("ALTER TABLE events ADD COLUMN shared_analysis INTEGER")
    db.execute(
        "CREATE TABLE analyses (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,"
        " analysis TEXT NOT NULL, vectors BLOB NOT NULL)"
    )
    db.execute("CREATE TABLE snapshots (user TEXT PRIMARY KEY, archive BLOB NOT NULL)")


def is_older(db: Connection, version: int) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] < version)


# By the format that each starts from. Keep a store of every format in tests/stores/formats/.
# A read-only file cannot be migrated, so every read must also work on the older formats.
MIGRATIONS: Mapping[int, Callable[[Connection], object]] = {
    1: _track_document_changes,
    2: _add_shared_analyses_and_snapshots,
}


def format_of(db: Connection, name: str) -> int:
    """The store's format, or 0 for an empty database. Raises for a newer format or a foreign file."""
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if application == 0 and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        return 0
    if application != APPLICATION_ID:
        raise not_a_store_error(name)
    if version != FORMAT_VERSION and version not in MIGRATIONS:
        raise format_error(name, version, FORMAT_VERSION)
    return int(version)


def make_current(db: Connection, name: str) -> None:
    """Create or migrate the store within the caller's transaction, unless another process already has."""
    if version := format_of(db, name):
        for older in range(version, FORMAT_VERSION):
            MIGRATIONS[older](db)
    else:
        # executescript would commit the open transaction.
        for statement in files(__package__).joinpath("schema.sql").read_text(encoding="utf-8").split(";\n"):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def not_a_store_error(location: str) -> StoreError:
    return StoreError(f"{location}: not a personagraph store. Give a store's path, or a new one.")

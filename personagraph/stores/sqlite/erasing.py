"""Deleting events with all that was derived from them, and then their bytes."""

from sqlite3 import Connection

from personagraph.records import PersonaGraphError
from personagraph.stores.protocol import Change
from personagraph.stores.sqlite.database import BusyError, Database

_DERIVED = ("partitions", "summaries", "names")


def erase_events(db: Connection, change: Change) -> None:
    if not change.erasure:
        return
    user, (ids, tombstones) = change.user, change.erasure
    db.executemany("DELETE FROM events WHERE user = ? AND id = ?", ((user, id) for id in ids))
    reread = (stored.event.id for stored in change.events)
    db.executemany(
        "DELETE FROM extractions WHERE user = ? AND event = ?", ((user, id) for id in (*ids, *reread))
    )
    db.execute("REPLACE INTO tombstones VALUES (?, ?)", (user, tombstones))
    _drop_derived(db, user, _DERIVED)


def erase_user(db: Connection, user: str) -> int:
    count = db.execute("DELETE FROM events WHERE user = ?", (user,)).rowcount
    db.execute("DELETE FROM users WHERE id = ?", (user,))
    _drop_derived(db, user, (*_DERIVED, "extractions", "tombstones"))
    return count


def unscrubbed(database: Database) -> int:
    """The number of the latest erasure, if its bytes may still be there."""
    with database.reading() as db:
        return int(db.execute("SELECT erased * (erased > scrubbed) FROM store").fetchone()[0])


def scrub(database: Database, wait: float) -> None:
    if not (erasure := unscrubbed(database)):
        return
    try:
        database.scrub(wait)
    except PersonaGraphError as error:
        cause = (
            f"another connection was busy with it for {wait:g} s"
            if isinstance(error, BusyError)
            else error.__cause__
        )
        raise PersonaGraphError(
            f"{database.name}: what was forgotten is out of every result, but its bytes are still in the "
            f"file ({cause}). The next open or forget finishes the erasure."
        ) from error
    with database.writing() as db:
        db.execute("UPDATE store SET scrubbed = max(scrubbed, ?)", (erasure,))


def _drop_derived(db: Connection, user: str, tables: tuple[str, ...]) -> None:
    for table in tables:
        db.execute(f"DELETE FROM {table} WHERE user = ?", (user,))
    db.execute("DELETE FROM models")
    db.execute("UPDATE store SET erased = erased + 1")

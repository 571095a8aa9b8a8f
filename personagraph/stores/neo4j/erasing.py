"""Erasing events and users in batches, since a server limits the memory of one transaction.

One transaction marks what is to go, on the user's node. `sweep` then deletes it. If that is cut short, the
next sweep by any process goes on from there. Events written after the mark are spared.
"""

from typing import Any

from personagraph.stores.neo4j import cypher
from personagraph.stores.neo4j.database import Database, Transaction
from personagraph.stores.protocols import IMPERSONAL, Change, batches

EVENTS_PER_BATCH = 1000
# Of derived nodes and relationships, which are much smaller.
RECORDS_PER_BATCH = 10_000

_MARK = f"{cypher.USER} SET u:PgErasing, u.erase_until = u.version"
_MARKED = "MATCH (u:PgErasing) RETURN u.id, u.erase_until, u.erase_all, coalesce(u.erase_ids, [])"
_EVENTS = f"{cypher.USER}-[:DID]->(n:PgEvent)"
_DROP_MODELS = (
    "MATCH (n:PgSaved {user: '', kind: 'model'}) WHERE NOT n.name STARTS WITH $kept DETACH DELETE n"
)
_SAVED = "MATCH (n:PgSaved {user: $user}) WHERE n.kind IS NOT NULL AND n.kind <> 'model'"
_DERIVED = "MATCH (n:PgDerived {user: $user})"
_DELETE = "WITH n LIMIT $limit DETACH DELETE n RETURN count(*)"
_DELETE_EVENTS = f"""
WHERE n.version <= $until WITH n LIMIT $limit {cypher.DELETE_STATEMENTS} DETACH DELETE n RETURN count(*)
"""
_DELETE_EXTRACTIONS = f"{_SAVED} AND n.kind = 'extraction' AND n.event IN $ids DETACH DELETE n"
_NEXT_VERSION = f"{cypher.LOCK_USER} SET u:PgOutdated, u.version = {cypher.NEXT_VERSION.format('u')}"
_UNMARK = f"""
{_NEXT_VERSION} WITH u WHERE u.erase_until = $until
REMOVE u:PgErasing, u.erase_until, u.erase_all, u.erase_ids
WITH u WHERE u.tombstones IS NULL AND NOT (u)-[:DID]->()
DETACH DELETE u
"""


def mark_events(tx: Transaction, change: Change) -> bool:
    """Mark the change's erasure, under the user's lock. Returns whether it matches any event."""
    if not change.erasure:
        return False
    user, ids = change.user, list(change.erasure.ids)
    if not tx.run(f"{cypher.EVENTS_BY_ID} RETURN 1 LIMIT 1", user=user, ids=ids).value():
        return False
    mark = f"{_MARK}, u.erase_ids = coalesce(u.erase_ids, []) + $ids, u.tombstones = $tombstones"
    tx.run(mark, user=user, ids=ids, tombstones=change.erasure.tombstones)
    tx.run(_DELETE_EXTRACTIONS, user=user, ids=[stored.event.id for stored in change.events])
    return True


def mark_user(user: str, tx: Transaction) -> int:
    """Mark all of a user's data, if there is any. Returns the number of their events."""
    has_saved_data = tx.run(f"{_SAVED} RETURN 1 LIMIT 1", user=user).value()
    if has_saved_data:
        tx.run(cypher.CREATE_AND_LOCK_USERS, users=[user])
    tx.run(f"{cypher.LOCK_USER} WITH u {_MARK}, u.erase_all = true, u.tombstones = null", user=user)
    tx.run(_NEXT_VERSION, user=user)
    return int(tx.run(f"{_EVENTS} RETURN count(n)", user=user).value()[0])


def sweep(database: Database) -> None:
    """Finish every erasure that is marked."""
    for user, until, erase_all, ids in database.query(_MARKED, tuple):
        scope = {"user": user, "until": until, "limit": EVENTS_PER_BATCH}
        if erase_all:
            _repeat(database, f"{_EVENTS} {_DELETE_EVENTS}", **scope)
        for some in batches(ids, EVENTS_PER_BATCH):
            database.run(f"{cypher.EVENTS_BY_ID} {_DELETE_EVENTS}", ids=some, **scope)
            database.run(_DELETE_EXTRACTIONS, user=user, ids=some)
        # From here on, nothing that was derived from the erased events can be saved.
        database.run(_NEXT_VERSION, user=user)
        database.run(f"{cypher.LOCK_STORE} SET s.erased = s.erased + 1")
        database.run(_DROP_MODELS, kept=IMPERSONAL)
        saved = _SAVED if erase_all else f"{_SAVED} AND n.kind <> 'extraction'"
        _repeat(database, f"{saved} {_DELETE}", **scope)
        links = f"{_DERIVED}-[r]-() WITH DISTINCT r LIMIT $limit DELETE r RETURN count(*)"
        for statement in (links, f"{_DERIVED} {_DELETE}"):
            _repeat(database, statement, user=user, limit=RECORDS_PER_BATCH)
        database.run(_UNMARK, user=user, until=until)


def _repeat(database: Database, statement: str, **parameters: Any) -> None:
    """Run a deletion until it finds nothing more."""
    while database.column(statement, **parameters)[0]:
        pass

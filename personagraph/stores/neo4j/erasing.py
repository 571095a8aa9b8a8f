"""Deleting events with all that was derived from them."""

from personagraph.stores.neo4j import cypher
from personagraph.stores.neo4j.database import Transaction
from personagraph.stores.protocol import Change

_DELETE_EVENT = """
CALL (n) { MATCH (n)-[:STATES]->(said:PgSignal|PgClaim) DETACH DELETE said }
DETACH DELETE n
RETURN count(*)
"""
_EVENTS = f"UNWIND $ids AS id MATCH (n:PgEvent {{user: $user, id: id}}) {_DELETE_EVENT}"
_ALL_EVENTS = f"MATCH (:PgUser {{id: $user}})-[:DID]->(n:PgEvent) {_DELETE_EVENT}"
_SAVED = """
MATCH (n:PgSaved {user: $user}) WHERE n.kind IS NOT NULL
AND (n.kind <> 'extraction' OR $ids IS NULL OR n.event IN $ids)
DETACH DELETE n
"""


def erase_events(tx: Transaction, change: Change) -> None:
    if not change.erasure:
        return
    user, (ids, tombstones) = change.user, change.erasure
    tx.run(_EVENTS, user=user, ids=list(ids))
    tx.run("MATCH (u:PgUser {id: $user}) SET u.tombstones = $tombstones", user=user, tombstones=tombstones)
    _drop_derived(tx, user, [*ids, *(stored.event.id for stored in change.events)])


def erase_user(tx: Transaction, user: str) -> int:
    tx.run(cypher.LOCK_USER, user=user)
    count: int = tx.run(_ALL_EVENTS, user=user).value()[0]
    _drop_derived(tx, user, None)
    tx.run("MATCH (u:PgUser {id: $user}) DETACH DELETE u", user=user)
    return count


def _drop_derived(tx: Transaction, user: str, events: list[str] | None) -> None:
    """The count comes first, since its lock keeps a model from being saved meanwhile."""
    tx.run(f"{cypher.LOCK_STORE} SET s.erased = s.erased + 1")
    tx.run("MATCH (n:PgSaved {user: '', kind: 'model'}) DETACH DELETE n")
    tx.run("MATCH (n:PgDerived {user: $user}) DETACH DELETE n", user=user)
    tx.run(_SAVED, user=user, ids=events)

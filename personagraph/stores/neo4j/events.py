"""Users' events in Neo4j."""

from collections.abc import Collection, Generator, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

from personagraph.records import Event
from personagraph.records.stored import StoredEvent, Version
from personagraph.stores.neo4j import cypher, erasing
from personagraph.stores.neo4j.database import Database, Transaction
from personagraph.stores.neo4j.properties import digest, event_row, read_event, read_stored_event
from personagraph.stores.protocols import Change, EventStore

_ALL = f"{cypher.USER}-[:DID]->(n:PgEvent)"
_RETURN_EVENT = (
    "RETURN n {.*, vectors: [], passages: [], mentions: [], mention_types: [], disclosures: []} AS node"
)
_LOG = f"""
UNWIND $users AS user
MATCH (:PgUser {{id: user}})-[:DID]->(n:PgEvent) WHERE n.order >= $since
{_RETURN_EVENT}
"""
_PAGE = """
MATCH (n:PgEvent) WHERE n.user = $user AND n.order >= ''
WITH n ORDER BY n.user {0}, n.order {0} SKIP $offset LIMIT $limit
"""
_UNCHANGED = "MATCH (n:PgEvent) WHERE n.user = $user AND n.version < $version"
_SESSION = "MATCH (n:PgEvent) USING INDEX n:PgEvent(thread, order) WHERE n.thread = $thread"
_TURNS = f"""
CALL () {{
    {_SESSION} AND n.order < $first RETURN n ORDER BY n.thread DESC, n.order DESC LIMIT 1
    UNION ALL {_SESSION} AND $first <= n.order <= $last RETURN n
    UNION ALL {_SESSION} AND n.order > $last RETURN n ORDER BY n.thread, n.order LIMIT 1
}}
"""

_NEXT_USER_VERSIONS = f"""
UNWIND $users AS user
MATCH (u:PgUser {{id: user.id}})
{cypher.LOCK.format("u")}
SET u:PgOutdated, u.version = {cypher.NEXT_VERSION.format("u")},
    u.last_position = CASE WHEN user.position > u.last_position THEN user.position ELSE u.last_position END
"""
_PUT_EVENTS = f"""
UNWIND $rows AS row
MATCH (u:PgUser {{id: row.node.user}})
MERGE (n:PgEvent {{user: row.node.user, id: row.node.id}})
MERGE (n)<-[:DID]-(u)
{cypher.REPLACE_FROM_ROW}
SET n.version = u.version
"""
_LINK_TURNS = """
UNWIND $turns AS turn
MATCH (n:PgEvent {user: turn[0], id: turn[1]})
CALL (n) { MATCH (n)-[old:FOLLOWS]->(:PgEvent) DELETE old }
MATCH (before:PgEvent {user: n.user, id: n.previous})
CREATE (n)-[:FOLLOWS]->(before)
"""
_PUT_TOMBSTONES = f"{cypher.USER} SET u.tombstones = $tombstones"


class _StaleError(Exception):
    """Rolls back a commit that is based on an old version."""


class Neo4jEvents(EventStore):
    _database: Database

    def users(self, *, emptied: bool = False) -> list[str]:
        query = "MATCH (u:PgUser) WHERE $emptied OR EXISTS { (u)-[:DID]->() } RETURN u.id"
        return sorted(self._database.column(query, emptied=emptied))

    def version(self, user: str) -> Version:
        return self._database.query(cypher.VERSION, Version._make, user=user)[0]

    def events(self, user: str, ids: Collection[str] | None = None) -> list[StoredEvent]:
        return self._matching(
            _ALL if ids is None else cypher.EVENTS_BY_ID, user=user, ids=list(set(ids or ()))
        )

    def events_since(self, user: str, version: Version) -> list[StoredEvent]:
        match = "MATCH (n:PgEvent) WHERE n.user = $user AND n.version >= $version"
        return self._matching(match, user=user, version=version.user)

    def vectors(self, user: str, version: Version) -> Generator[list[bytes], None, None]:
        query = f"{_UNCHANGED} RETURN n.vectors ORDER BY n.order"
        yield self._database.column(query, user=user, version=version.user)

    def count_unchanged(self, user: str, version: Version) -> int:
        query = f"{_UNCHANGED} RETURN count(n)"
        return sum(self._database.column(query, user=user, version=version.user))

    def log(self, users: Collection[str], since: str = "") -> list[Event]:
        found = self._database.query(
            _LOG,
            lambda row: (row["node"]["user"], row["node"]["order"], read_event(row)),
            users=list(users),
            since=since,
        )
        return [event for _, _, event in sorted(found, key=itemgetter(0, 1))]

    def page(self, user: str, offset: int, limit: int, *, latest_first: bool = False) -> list[Event]:
        query = _PAGE.format("DESC" if latest_first else "ASC") + _RETURN_EVENT
        return self._database.query(query, read_event, user=user, offset=offset, limit=limit)

    def turns(self, user: str, session: str | None, first: str, last: str) -> list[StoredEvent]:
        return self._matching(_TURNS, thread=digest(user, session), first=first, last=last)

    def last_position(self, user: str) -> int:
        return int(max(self._database.column(f"{cypher.USER} RETURN u.last_position", user=user), default=0))

    def commit(self, changes: Sequence[Change]) -> bool:
        # A user with no version has nothing to erase. Locking users in one order prevents deadlocks.
        changes = [change for change in changes if change.events or (change.erasure and change.based_on.user)]
        changes.sort(key=attrgetter("user"))
        events = [stored for change in changes for stored in change.events]
        rows = list(map(event_row, events))

        def write(tx: Transaction) -> list[dict[str, object]]:
            versions = dict(tx.run(cypher.CREATE_AND_LOCK_USERS, users=[c.user for c in changes]).values())
            if any(versions[change.user] != change.based_on.user for change in changes):
                raise _StaleError
            effective = [change for change in changes if erasing.mark_events(tx, change) or change.events]
            users = [{"id": change.user, "position": change.last_position} for change in effective]
            tx.run(_NEXT_USER_VERSIONS, users=users)
            tx.run(_PUT_EVENTS, rows=rows)
            tx.run(_LINK_TURNS, turns=[[stored.event.user, stored.event.id] for stored in events])
            return users

        try:
            users = self._database.transact(write)
        except _StaleError:
            return False
        self._database.run(_NEXT_USER_VERSIONS, users=users)  # the second advance: see cypher.py
        self._database.run(f"{cypher.LOCK_STORE} SET s.written = s.written + $count", count=len(events))
        if any(change.erasure for change in changes):
            erasing.sweep(self._database)
        return True

    def tombstones(self, user: str) -> bytes:
        return b"".join(filter(None, self._database.column(f"{cypher.USER} RETURN u.tombstones", user=user)))

    def put_tombstones(self, user: str, tombstones: bytes) -> None:
        def write(tx: Transaction) -> None:
            tx.run(cypher.CREATE_AND_LOCK_USERS, users=[user])
            tx.run(_NEXT_USER_VERSIONS, users=[{"id": user, "position": 0}])
            tx.run(_PUT_TOMBSTONES, user=user, tombstones=tombstones)

        self._database.transact(write)

    def erase_user(self, user: str) -> int:
        count = self._database.transact(partial(erasing.mark_user, user))
        erasing.sweep(self._database)
        return count

    def _matching(self, match: str, **parameters: Any) -> list[StoredEvent]:
        """The events that a clause binds to `n`, in order."""
        query = f"{match} {cypher.RETURN_WITH_STATEMENTS}"
        return sorted(self._database.query(query, read_stored_event, **parameters), key=attrgetter("order"))

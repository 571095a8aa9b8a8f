"""Cypher that the store's modules share. Whatever comes from a user is always a parameter.

Neo4j has no snapshots, so a reader may see a write's new version beside only some of its nodes. Each write
therefore advances the version twice: within its transaction, where it marks the nodes, and again after
it. "Since a version" then includes the nodes that are marked with that version itself.
"""

# The server's clock keeps a version from repeating, with no counter that a long write would hold locked.
NEXT_VERSION = "CASE WHEN {0}.version < timestamp() THEN timestamp() ELSE {0}.version + 1 END"
# Writing a property takes the node's lock. Only then is it safe to read its version.
LOCK = "SET {0}.lock = true REMOVE {0}.lock"

STORE = "MATCH (s:PgStore {id: 1})"
USER = "MATCH (u:PgUser {id: $user})"
LOCK_STORE = f"{STORE} {LOCK.format('s')}"
LOCK_USER = f"{USER} {LOCK.format('u')}"
CREATE_AND_LOCK_USERS = f"""
UNWIND $users AS id
MERGE (u:PgUser {{id: id}}) ON CREATE SET u.version = 0, u.last_position = 0
{LOCK.format("u")}
RETURN u.id, u.version
"""
EVENTS_BY_ID = "UNWIND $ids AS id MATCH (n:PgEvent {user: $user, id: id})"
NEXT_SHARED_VERSION = f"{LOCK_STORE} SET s.version = {NEXT_VERSION.format('s')}"
VERSION = f"OPTIONAL {STORE} OPTIONAL {USER} RETURN coalesce(u.version, 0), coalesce(s.version, 0)"
# The user's version, which then cannot change until the transaction ends. An unknown user gives no row.
LOCKED_VERSION = f"{LOCK_USER} WITH u AS locked {VERSION}"

# These apply to an event or a document `n`, whose signals and claims are nodes of their own.
RETURN_WITH_STATEMENTS = """
RETURN properties(n) AS node,
       [(n)-[:STATES]->(s:PgSignal) | properties(s)] AS signals,
       [(n)-[:STATES]->(c:PgClaim) | properties(c)] AS claims
"""
DELETE_STATEMENTS = "CALL (n) { MATCH (n)-[:STATES]->(old:PgSignal|PgClaim) DETACH DELETE old }"
REPLACE_FROM_ROW = f"""
SET n = row.node
WITH *
{DELETE_STATEMENTS}
FOREACH (signal IN row.signals | CREATE (n)-[:STATES]->(said:PgSignal) SET said = signal)
FOREACH (claim IN row.claims | CREATE (n)-[:STATES]->(said:PgClaim) SET said = claim)
"""

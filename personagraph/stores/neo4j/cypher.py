"""The longer statements of the store. Whatever comes from a user is a parameter."""

# The server's clock keeps a version from repeating, with no counter that a long write would hold locked.
_NEXT = "CASE WHEN {0}.version < timestamp() THEN timestamp() ELSE {0}.version + 1 END"
# Writing a property takes the node's lock. Only then is it safe to read its version.
_LOCK = "SET {0}.lock = true REMOVE {0}.lock"

ANALYSED = """
RETURN properties(n) AS node,
       [(n)-[:STATES]->(s:PgSignal) | properties(s)] AS signals,
       [(n)-[:STATES]->(c:PgClaim) | properties(c)] AS claims
"""
_REPLACE_ANALYSED = """
SET n = row.node
WITH *
CALL (n) { MATCH (n)-[:STATES]->(old:PgSignal|PgClaim) DETACH DELETE old }
FOREACH (signal IN row.signals | CREATE (n)-[:STATES]->(s:PgSignal) SET s = signal)
FOREACH (claim IN row.claims | CREATE (n)-[:STATES]->(c:PgClaim) SET c = claim)
"""

VERSION = """
OPTIONAL MATCH (s:PgStore {id: 1})
OPTIONAL MATCH (u:PgUser {id: $user})
RETURN coalesce(u.version, 0), coalesce(s.version, 0)
"""
LOCK_STORE = f"MATCH (s:PgStore {{id: 1}}) {_LOCK.format('s')}"
NEXT_SHARED_VERSION = f"{LOCK_STORE} SET s.version = {_NEXT.format('s')}"
COUNT_WRITTEN = f"{LOCK_STORE} SET s.written = s.written + $count"
LOCK_USER = f"MATCH (u:PgUser {{id: $user}}) {_LOCK.format('u')}"

CLAIM_USERS = f"""
UNWIND $users AS id
MERGE (u:PgUser {{id: id}}) ON CREATE SET u.version = 0, u.last_position = 0
{_LOCK.format("u")}
RETURN u.id, u.version
"""
NEXT_USER_VERSIONS = f"""
UNWIND $users AS user
MATCH (u:PgUser {{id: user.id}})
{_LOCK.format("u")}
SET u:PgOutdated, u.version = {_NEXT.format("u")},
    u.last_position = CASE WHEN user.position > u.last_position THEN user.position ELSE u.last_position END
"""
PUT_EVENTS = f"""
UNWIND $rows AS row
MATCH (u:PgUser {{id: row.node.user}})
MERGE (n:PgEvent {{user: row.node.user, id: row.node.id}})
MERGE (n)<-[:DID]-(u)
{_REPLACE_ANALYSED}
SET n.version = u.version
"""
LINK_TURNS = """
UNWIND $turns AS turn
MATCH (n:PgEvent {user: turn[0], id: turn[1]})
CALL (n) { MATCH (n)-[old:FOLLOWS]->(:PgEvent) DELETE old }
MATCH (before:PgEvent {user: n.user, id: n.previous})
CREATE (n)-[:FOLLOWS]->(before)
"""

EVENTS = f"MATCH (:PgUser {{id: $user}})-[:DID]->(n:PgEvent) {ANALYSED}"
EVENTS_BY_ID = f"UNWIND $ids AS id MATCH (n:PgEvent {{user: $user, id: id}}) {ANALYSED}"
# It includes the version itself, which a reader may have met beside only some of its events.
EVENTS_SINCE = f"MATCH (n:PgEvent) WHERE n.user = $user AND n.version >= $version {ANALYSED}"
LOG = """
UNWIND $users AS user
MATCH (:PgUser {id: user})-[:DID]->(n:PgEvent)
RETURN n {.*, vectors: [], passages: [], mentions: [], mention_types: []} AS node
"""
_TURN = "MATCH (n:PgEvent) USING INDEX n:PgEvent(thread, order) WHERE n.thread = $thread"
TURNS = f"""
CALL () {{
    {_TURN} AND n.order < $first RETURN n ORDER BY n.thread DESC, n.order DESC LIMIT 1
    UNION ALL {_TURN} AND $first <= n.order <= $last RETURN n
    UNION ALL {_TURN} AND n.order > $last RETURN n ORDER BY n.thread, n.order LIMIT 1
}}
{ANALYSED}
"""

DOCUMENTS = f"UNWIND $ids AS id MATCH (n:PgDocument {{id: id}}) {ANALYSED}"
UNLINK_TOPICS = """
UNWIND $ids AS id
MATCH (:PgDocument {id: id})-[old:HAS_TOPIC]->(t:PgTopic)
DELETE old
WITH DISTINCT t WHERE NOT (t)<-[:HAS_TOPIC]-()
DETACH DELETE t
"""
PUT_DOCUMENTS = f"""
UNWIND $rows AS row
CALL (row) {{ MATCH (gone:PgRemoved {{id: row.node.id}}) DELETE gone }}
MERGE (n:PgDocument {{id: row.node.id}})
{_REPLACE_ANALYSED}
FOREACH (topic IN row.topics | MERGE (t:PgTopic {{id: topic}}) CREATE (n)-[:HAS_TOPIC]->(t))
"""
REMOVE_DOCUMENTS = """
UNWIND $ids AS id
MERGE (:PgRemoved {id: id})
WITH id
MATCH (n:PgDocument {id: id})
CALL (n) { MATCH (n)-[:STATES]->(old:PgSignal|PgClaim) DETACH DELETE old }
DETACH DELETE n
"""
OUTDATE_READERS = """
UNWIND $ids AS id
MATCH (e:PgEvent {item: id})
WITH DISTINCT e.user AS user ORDER BY user
MATCH (u:PgUser {id: user})
SET u:PgOutdated
"""
TOPIC_SHARES = """
CALL () { MATCH (d:PgDocument) RETURN count(d) AS total }
UNWIND $keys AS key
MATCH (t:PgTopic {id: key})
RETURN key, toFloat(COUNT { (t)<-[:HAS_TOPIC]-() }) / total
"""

SAVE = "UNWIND $nodes AS node MERGE (n:PgSaved {key: node.key}) SET n = node, n.saved = datetime.realtime()"
SAVE_IF_STILL = f"{LOCK_USER} WITH u WHERE u.version = $version {SAVE}"
SAVE_MODEL = f"{LOCK_STORE} WITH s WHERE s.erased = $erased {SAVE}"
SAVED = "MATCH (n:PgSaved {user: $user, kind: $kind}) RETURN n {.*, saved: null} ORDER BY n.saved DESC"
SAVED_BY_KEY = "UNWIND $keys AS key MATCH (n:PgSaved {key: key}) RETURN n {.*, saved: null}"

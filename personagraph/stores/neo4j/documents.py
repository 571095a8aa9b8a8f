"""The catalogue of documents in Neo4j."""

from collections.abc import Collection, Sequence
from typing import Any

from personagraph.records.stored import StoredDocument, Version
from personagraph.stores.neo4j import cypher
from personagraph.stores.neo4j.database import Database, Transaction
from personagraph.stores.neo4j.properties import document_row, read_document
from personagraph.stores.protocols import DocumentStore

_BY_ID = f"UNWIND $ids AS id MATCH (n:PgDocument {{id: id}}) {cypher.RETURN_WITH_STATEMENTS}"
# Format 1 has no `reset_version` and marks no documents, so there any later version counts as a reset.
_CHANGED = f"""
{cypher.STORE}
RETURN coalesce(s.reset_version, s.version) > $version,
       COLLECT {{ MATCH (n:PgDocument) WHERE n.version >= $version RETURN n.id }} +
       COLLECT {{ MATCH (n:PgRemoved) WHERE n.version >= $version RETURN n.id }}
"""
_TOPIC_SHARES = """
CALL () { MATCH (d:PgDocument) RETURN count(d) AS total }
UNWIND $keys AS key
MATCH (t:PgTopic {id: key})
RETURN key, toFloat(COUNT { (t)<-[:HAS_TOPIC]-() }) / total
"""

_UNLINK_TOPICS = """
UNWIND $ids AS id
MATCH (:PgDocument {id: id})-[old:HAS_TOPIC]->(t:PgTopic)
DELETE old
WITH DISTINCT t WHERE NOT (t)<-[:HAS_TOPIC]-()
DETACH DELETE t
"""
_PUT = f"""
UNWIND $rows AS row
CALL (row) {{ MATCH (removed:PgRemoved {{id: row.node.id}}) DELETE removed }}
MERGE (n:PgDocument {{id: row.node.id}})
{cypher.REPLACE_FROM_ROW}
SET n.version = $version
FOREACH (topic IN row.topics | MERGE (t:PgTopic {{id: topic}}) CREATE (n)-[:HAS_TOPIC]->(t))
"""
_REMOVE = f"""
UNWIND $ids AS id
MERGE (removed:PgRemoved {{id: id}}) SET removed.version = $version
WITH id
MATCH (n:PgDocument {{id: id}})
{cypher.DELETE_STATEMENTS}
DETACH DELETE n
"""
_OUTDATE_USERS = """
UNWIND $ids AS id
MATCH (e:PgEvent {item: id})
WITH DISTINCT e.user AS user ORDER BY user
MATCH (u:PgUser {id: user})
SET u:PgOutdated
"""


class Neo4jDocuments(DocumentStore):
    _database: Database

    def document_ids(self) -> list[str]:
        return sorted(self._database.column("MATCH (d:PgDocument) RETURN d.id"))

    def documents(self, ids: Collection[str]) -> dict[str, StoredDocument]:
        found = self._database.query(_BY_ID, read_document, ids=list(ids)) if ids else []
        return {stored.document.id: stored for stored in found}

    def put_documents(self, documents: Sequence[StoredDocument]) -> None:
        self._change(
            _PUT, [stored.document.id for stored in documents], rows=list(map(document_row, documents))
        )

    def remove_documents(self, ids: Collection[str]) -> None:
        self._change(_REMOVE, list(ids))

    def removed_documents(self) -> set[str]:
        return set(self._database.column("MATCH (n:PgRemoved) RETURN n.id"))

    def changed_documents(self, since: Version) -> set[str] | None:
        ((is_reset, ids),) = self._database.query(_CHANGED, tuple, version=since.shared)
        return None if is_reset else set(ids)

    def topic_shares(self, keys: Collection[str]) -> dict[str, float]:
        return dict(self._database.query(_TOPIC_SHARES, tuple, keys=list(keys))) if keys else {}

    def _change(self, statement: str, ids: list[str], **parameters: Any) -> None:
        """Put or remove documents, and outdate the projections of the users whose events refer to them."""

        def write(tx: Transaction) -> None:
            (version,) = tx.run(f"{cypher.NEXT_SHARED_VERSION} RETURN s.version").value()
            tx.run(_UNLINK_TOPICS, ids=ids)
            tx.run(statement, parameters, ids=ids, version=version)
            tx.run(_OUTDATE_USERS, ids=ids)

        self._database.transact(write)
        self._database.run(cypher.NEXT_SHARED_VERSION)  # the second advance: see cypher.py

"""The Store protocol on Neo4j."""

from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from personagraph.records import Event, Extraction
from personagraph.records.stored import (
    CacheKey,
    Identity,
    Partition,
    StoredDocument,
    StoredEvent,
    Summary,
    Tally,
    Version,
)
from personagraph.records.view import GraphView
from personagraph.stores.neo4j import cypher, derived, erasing
from personagraph.stores.neo4j.address import Auth
from personagraph.stores.neo4j.database import Database, Transaction
from personagraph.stores.neo4j.properties import (
    Properties,
    digest,
    document_row,
    event_row,
    read_bare_event,
    read_document,
    read_event,
)
from personagraph.stores.protocol import Change
from personagraph.stores.vectors import read_vector, vector_bytes

_FIRST = itemgetter(0)
_EXTRACTION = TypeAdapter(Extraction)


class _StaleError(Exception):
    """Rolls a transaction back."""


class Neo4jStore:
    def __init__(self, location: str, auth: Auth | None) -> None:
        self._database = Database(location, auth)
        self._query = self._database.query
        self.name = self._database.name

    def identity(self) -> Identity | None:
        query = "MATCH (s:PgStore {id: 1}) WHERE s.embedder IS NOT NULL RETURN s.embedder, s.extractor"
        return next(iter(self._query(query, Identity._make)), None)

    def set_identity(self, identity: Identity) -> None:
        self._database.run(f"{cypher.NEXT_SHARED_VERSION} SET s += $identity", identity=identity._asdict())

    def users(self, *, emptied: bool = False) -> list[str]:
        query = "MATCH (u:PgUser) WHERE $emptied OR EXISTS { (u)-[:DID]->() } RETURN u.id"
        return sorted(self._query(query, _FIRST, emptied=emptied))

    def version(self, user: str) -> Version:
        return self._query(cypher.VERSION, Version._make, user=user)[0]

    def tally(self) -> Tally:
        return self._query("MATCH (s:PgStore {id: 1}) RETURN s.written, s.erased, s.version", Tally._make)[0]

    def events(self, user: str, ids: Collection[str] | None = None) -> list[StoredEvent]:
        query = cypher.EVENTS if ids is None else cypher.EVENTS_BY_ID
        return _in_order(self._query(query, read_event, user=user, ids=list(set(ids or ()))))

    def events_since(self, user: str, version: Version) -> list[StoredEvent]:
        return _in_order(self._query(cypher.EVENTS_SINCE, read_event, user=user, version=version.user))

    def log(self, users: Collection[str]) -> list[Event]:
        found = self._query(
            cypher.LOG, lambda row: (row[0]["order"], read_bare_event(row)), users=list(users)
        )
        return [event for _, event in sorted(found, key=lambda pair: (pair[1].user, pair[0]))]

    def turns(self, user: str, session: str | None, first: str, last: str) -> list[StoredEvent]:
        thread = digest(user, session)
        return _in_order(self._query(cypher.TURNS, read_event, thread=thread, first=first, last=last))

    def last_position(self, user: str) -> int:
        query = "MATCH (u:PgUser {id: $user}) RETURN u.last_position"
        return max(self._query(query, _FIRST, user=user), default=0)

    def commit(self, changes: Sequence[Change]) -> bool:
        """Users are locked in one order, so that writers do not deadlock."""
        busy = sorted((change for change in changes if change.events or change.erasure), key=_FIRST)
        events = [stored for change in busy for stored in change.events]
        users = [{"id": c.user, "position": max((s.position for s in c.events), default=0)} for c in busy]
        turns = [[s.event.user, s.event.id] for s in events]
        rows = list(map(event_row, events))

        def write(tx: Transaction) -> None:
            versions = dict(tx.run(cypher.CLAIM_USERS, users=[change.user for change in busy]).values())
            if any(versions[change.user] != change.based_on.user for change in busy):
                raise _StaleError
            for change in busy:
                erasing.erase_events(tx, change)
            tx.run(cypher.NEXT_USER_VERSIONS, users=users)
            tx.run(cypher.PUT_EVENTS, rows=rows)
            tx.run(cypher.LINK_TURNS, turns=turns)

        try:
            self._database.transact(write)
        except _StaleError:
            return False
        # Neo4j has no snapshots: a reader may have met the new version beside only some of its events.
        self._database.run(cypher.NEXT_USER_VERSIONS, users=users)
        self._database.run(cypher.COUNT_WRITTEN, count=len(events))
        return True

    def tombstones(self, user: str) -> bytes:
        found = self._query("MATCH (u:PgUser {id: $user}) RETURN u.tombstones", _FIRST, user=user)
        return b"".join(filter(None, found))

    def erase_user(self, user: str) -> int:
        return self._database.transact(lambda tx: erasing.erase_user(tx, user))

    def scrub(self, wait: float) -> None:
        """The server's files are the server's to clean."""

    def faults(self) -> list[str]:
        query = "MATCH (n:PgEvent) WHERE NOT (n)<-[:DID]-(:PgUser) RETURN DISTINCT n.user"
        return [
            f"Events of {user!r} are cut off from their user. Import them again."
            for user in self._query(query, _FIRST)
        ]

    def document_ids(self) -> list[str]:
        return sorted(self._query("MATCH (d:PgDocument) RETURN d.id", _FIRST))

    def documents(self, ids: Collection[str]) -> dict[str, StoredDocument]:
        found = self._query(cypher.DOCUMENTS, read_document, ids=list(ids)) if ids else []
        return {stored.document.id: stored for stored in found}

    def put_documents(self, documents: Sequence[StoredDocument]) -> None:
        ids, rows = [stored.document.id for stored in documents], list(map(document_row, documents))
        self._change_documents(ids, cypher.PUT_DOCUMENTS, rows=rows)

    def remove_documents(self, ids: Collection[str]) -> None:
        self._change_documents(list(ids), cypher.REMOVE_DOCUMENTS)

    def removed_documents(self) -> set[str]:
        return set(self._query("MATCH (n:PgRemoved) RETURN n.id", _FIRST))

    def topic_shares(self, keys: Collection[str]) -> dict[str, float]:
        return dict(self._query(cypher.TOPIC_SHARES, tuple, keys=list(keys))) if keys else {}

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]:
        digests = [digest("extraction", key.user, key.event, key.extractor) for key in keys]
        found = self._query(cypher.SAVED_BY_KEY, lambda row: _read_extraction(row[0]), keys=digests)
        wanted = set(keys)
        return {key: extraction for key, extraction in found if key in wanted}

    def extractions_of(self, user: str) -> dict[CacheKey, Extraction]:
        return dict(map(_read_extraction, self._saved("extraction", user)))

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None:
        nodes = [
            _node("extraction", k.user, k.event, k.extractor) | k._asdict() | {"found": _as_json(found)}
            for k, found in extractions.items()
        ]
        self._database.run(cypher.SAVE, nodes=nodes)

    def partition(self, user: str) -> Partition | None:
        for node in self._saved("partition", user):
            paths = np.reshape(node["paths"], (len(node["events"]), -1)).tolist()
            by_event = dict(zip(node["events"], map(tuple, paths), strict=True))
            return Partition(
                Version(*node["version"]), by_event, tuple(node["titles"]), tuple(node["summaries"])
            )
        return None

    def save_partition(self, user: str, partition: Partition) -> None:
        paths = [label for path in partition.paths.values() for label in path]
        node = {"version": list(partition.version), "events": list(partition.paths), "paths": paths}
        node |= {"titles": list(partition.titles), "summaries": list(partition.summaries)}

        def write(tx: Transaction) -> None:
            if derived.is_still(tx, user, partition.version):
                tx.run(cypher.SAVE, nodes=[_node("partition", user) | node])

        self._database.transact(write)

    def summaries(self, user: str) -> list[Summary]:
        return [
            Summary(
                node["community"], node["writer"], frozenset(node["members"]), node["title"], node["text"]
            )
            for node in self._saved("summary", user)
        ]

    def save_summary(self, user: str, summary: Summary, version: Version) -> None:
        written = {"writer": summary.writer, "title": summary.title, "text": summary.text}
        about = {"community": summary.community, "members": sorted(summary.members)}
        self._save_if_still(user, version, [_node("summary", user, summary.community) | about | written])

    def name_vectors(
        self, user: str, embedder: str, names: Collection[str] | None = None
    ) -> dict[str, np.ndarray]:
        keys = [digest("name", user, name) for name in names or ()]
        nodes = (
            self._saved("name", user)
            if names is None
            else self._query(cypher.SAVED_BY_KEY, _FIRST, keys=keys)
        )
        return {node["name"]: read_vector(node["vector"]) for node in nodes if node["embedder"] == embedder}

    def save_name_vectors(
        self, user: str, embedder: str, vectors: Mapping[str, np.ndarray], version: Version
    ) -> None:
        nodes = [
            _node("name", user, name) | {"name": name, "embedder": embedder, "vector": vector_bytes(vector)}
            for name, vector in vectors.items()
        ]
        self._save_if_still(user, version, nodes)

    def model(self, name: str) -> bytes | None:
        found = self._query(cypher.SAVED_BY_KEY, _FIRST, keys=[digest("model", "", name)])
        return bytes(found[0]["arrays"]) if found else None

    def save_model(self, name: str, model: bytes, erased: int) -> None:
        node = _node("model", "", name) | {"name": name, "arrays": model}
        self._database.run(cypher.SAVE_MODEL, nodes=[node], erased=erased)

    def outdated_users(self) -> list[str]:
        return sorted(self._query("MATCH (u:PgOutdated) RETURN u.id", _FIRST))

    def event_count(self, user: str) -> int:
        return sum(
            self._query("MATCH (u:PgUser {id: $user}) RETURN COUNT { (u)-[:DID]->() }", _FIRST, user=user)
        )

    def show(self, view: GraphView) -> None:
        derived.show(self._database, view)

    def close(self) -> None:
        self._database.close()

    def _change_documents(self, ids: list[str], change: str, **parameters: Any) -> None:
        def write(tx: Transaction) -> None:
            tx.run(cypher.NEXT_SHARED_VERSION)
            tx.run(cypher.UNLINK_TOPICS, ids=ids)
            tx.run(change, parameters, ids=ids)
            tx.run(cypher.OUTDATE_READERS, ids=ids)

        self._database.transact(write)
        self._database.run(cypher.NEXT_SHARED_VERSION)  # as in `commit`

    def _saved(self, kind: str, user: str) -> list[Any]:
        return self._query(cypher.SAVED, _FIRST, user=user, kind=kind)

    def _save_if_still(self, user: str, version: Version, nodes: list[Properties]) -> None:
        self._database.run(cypher.SAVE_IF_STILL, nodes=nodes, user=user, version=version.user)


def _node(kind: str, user: str, *which: str) -> Properties:
    return {"key": digest(kind, user, *which), "kind": kind, "user": user}


def _as_json(extraction: Extraction) -> str:
    return _EXTRACTION.dump_json(extraction, exclude_defaults=True).decode()


def _read_extraction(node: Properties) -> tuple[CacheKey, Extraction]:
    return CacheKey(*(node[name] for name in CacheKey._fields)), _EXTRACTION.validate_json(node["found"])


def _in_order(events: list[StoredEvent]) -> list[StoredEvent]:
    return sorted(events, key=lambda stored: stored.order)

"""Derived data in Neo4j. Each result is one `PgSaved` node, with a `kind`, a `user` and a unique `key`."""

from collections.abc import Collection, Mapping
from dataclasses import asdict

import numpy as np
from msgspec import json
from neo4j import Record

from personagraph.records import Extraction
from personagraph.records.stored import CacheKey, Partition, Summary, Version
from personagraph.stores.common import read_vector, to_json, vector_bytes
from personagraph.stores.neo4j import cypher
from personagraph.stores.neo4j.database import Database, Transaction
from personagraph.stores.neo4j.properties import Properties, digest
from personagraph.stores.protocols import DerivedCache

_OF_USER = "MATCH (n:PgSaved {user: $user, kind: $kind}) RETURN n {.*, saved: null} ORDER BY n.saved DESC"
_BY_KEY = "UNWIND $keys AS key MATCH (n:PgSaved {key: key}) RETURN n {.*, saved: null}"
_SAVE = "UNWIND $nodes AS node MERGE (n:PgSaved {key: node.key}) SET n = node, n.saved = datetime.realtime()"
_SAVE_IF_CURRENT = f"{cypher.LOCK_USER} WITH u WHERE u.version = $version {_SAVE}"
_SAVE_MODEL = f"{cypher.LOCK_STORE} WITH s WHERE s.erased = $erased {_SAVE}"


class Neo4jCache(DerivedCache):
    _database: Database

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]:
        digests = [digest("extraction", key.user, key.event, key.extractor) for key in keys]
        found, wanted = self._database.query(_BY_KEY, _read_extraction, keys=digests), set(keys)
        return {key: extraction for key, extraction in found if key in wanted}

    def extractions_of(self, user: str) -> dict[CacheKey, Extraction]:
        return dict(self._database.query(_OF_USER, _read_extraction, user=user, kind="extraction"))

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None:
        nodes = [
            _node("extraction", key.user, key.event, key.extractor)
            | key._asdict()
            | {"found": to_json(extraction)}
            for key, extraction in extractions.items()
        ]
        self._database.run(_SAVE, nodes=nodes)

    def snapshot(self, user: str) -> bytes | None:
        found = self._database.column(_BY_KEY, keys=[digest("snapshot", user)])
        return bytes(found[0]["archive"]) if found else None

    def save_snapshot(self, user: str, snapshot: bytes, version: Version) -> None:
        node = _node("snapshot", user) | {"archive": snapshot}
        self._database.run(_SAVE_IF_CURRENT, nodes=[node], user=user, version=version.user)

    def partition(self, user: str) -> Partition | None:
        return next(iter(self._database.query(_OF_USER, _read_partition, user=user, kind="partition")), None)

    def save_partition(self, user: str, partition: Partition) -> None:
        node = _node("partition", user) | {
            "version": list(partition.version),
            "events": list(partition.paths),
            "paths": [label for path in partition.paths.values() for label in path],
            "titles": list(partition.titles),
            "summaries": list(partition.summaries),
            "topics": list(partition.topics),
        }

        def write(tx: Transaction) -> None:
            if tx.run(cypher.LOCKED_VERSION, user=user).values() == [list(partition.version)]:
                tx.run(_SAVE, nodes=[node])

        self._database.transact(write)

    def summaries(self, user: str) -> list[Summary]:
        return self._database.query(_OF_USER, _read_summary, user=user, kind="summary")

    def save_summary(self, user: str, summary: Summary, version: Version) -> None:
        node = (
            _node("summary", user, summary.community) | asdict(summary) | {"members": sorted(summary.members)}
        )
        self._database.run(_SAVE_IF_CURRENT, nodes=[node], user=user, version=version.user)

    def name_vectors(
        self, user: str, embedder: str, names: Collection[str] | None = None
    ) -> dict[str, np.ndarray]:
        if names is None:
            nodes = self._database.column(_OF_USER, user=user, kind="name")
        else:
            nodes = self._database.column(_BY_KEY, keys=[digest("name", user, name) for name in names])
        return {node["name"]: read_vector(node["vector"]) for node in nodes if node["embedder"] == embedder}

    def save_name_vectors(
        self, user: str, embedder: str, vectors: Mapping[str, np.ndarray], version: Version
    ) -> None:
        nodes = [
            _node("name", user, name) | {"name": name, "embedder": embedder, "vector": vector_bytes(vector)}
            for name, vector in vectors.items()
        ]
        self._database.run(_SAVE_IF_CURRENT, nodes=nodes, user=user, version=version.user)

    def model(self, name: str) -> bytes | None:
        found = self._database.column(_BY_KEY, keys=[digest("model", "", name)])
        return bytes(found[0]["arrays"]) if found else None

    def save_model(self, name: str, model: bytes, erased: int) -> None:
        node = _node("model", "", name) | {"name": name, "arrays": model}
        self._database.run(_SAVE_MODEL, nodes=[node], erased=erased)


def _node(kind: str, user: str, *identifiers: str) -> Properties:
    return {"key": digest(kind, user, *identifiers), "kind": kind, "user": user}


def _read_extraction(row: Record) -> tuple[CacheKey, Extraction]:
    (node,) = row
    return CacheKey(*(node[name] for name in CacheKey._fields)), json.decode(node["found"], type=Extraction)


def _read_partition(row: Record) -> Partition:
    (node,) = row
    paths = np.reshape(node["paths"], (len(node["events"]), -1)).tolist()
    by_event = dict(zip(node["events"], map(tuple, paths), strict=True))
    texts = (tuple(node.get(name, ())) for name in ("titles", "summaries", "topics"))
    return Partition(Version(*node["version"]), by_event, *texts)


def _read_summary(row: Record) -> Summary:
    (node,) = row
    return Summary(node["community"], node["writer"], frozenset(node["members"]), node["title"], node["text"])

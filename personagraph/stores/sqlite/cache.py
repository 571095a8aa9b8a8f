"""Derived data in SQLite: LLM output, communities, the vectors of names, and models across users."""

from collections.abc import Collection, Mapping

import numpy as np
from msgspec import json

from personagraph.records import Extraction
from personagraph.records.stored import CacheKey, Partition, Summary, Version
from personagraph.stores.common import read_vector, to_json, vector_bytes
from personagraph.stores.protocols import IMPERSONAL, DerivedCache
from personagraph.stores.sqlite.database import SHORT_WAIT_SECONDS, Database
from personagraph.stores.sqlite.formats import is_older
from personagraph.stores.sqlite.rows import read_version, select_in

_EXTRACTIONS = "SELECT record, user, event, extractor, basis FROM extractions"


class SQLiteCache(DerivedCache):
    _database: Database

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]:
        query = f"{_EXTRACTIONS} WHERE (user, event, extractor, basis) = (?, ?, ?, ?)"
        with self._database.reading() as db:
            found = [row for key in keys for row in db.execute(query, key)]
        return dict(self._database.parse(_read_extraction, found))

    def extractions_of(self, user: str) -> dict[CacheKey, Extraction]:
        found = self._database.select(f"{_EXTRACTIONS} WHERE user = ?", user)
        return dict(self._database.parse(_read_extraction, found))

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None:
        rows = [(*key, to_json(extraction)) for key, extraction in extractions.items()]
        with self._database.writing() as db:
            db.executemany("REPLACE INTO extractions VALUES (?, ?, ?, ?, ?)", rows)

    def snapshot(self, user: str) -> bytes | None:
        query = "SELECT CAST(archive AS BLOB) FROM snapshots WHERE user = ?"
        with self._database.reading() as db:
            return None if is_older(db, 3) else next((row[0] for row in db.execute(query, (user,))), None)

    def save_snapshot(self, user: str, snapshot: bytes, version: Version) -> None:
        with self._database.writing(SHORT_WAIT_SECONDS) as db:
            if read_version(db, user).user == version.user:
                db.execute("REPLACE INTO snapshots VALUES (?, ?)", (user, snapshot))

    def partition(self, user: str) -> Partition | None:
        found = self._database.select("SELECT record FROM partitions WHERE user = ?", user)
        return self._database.parse(json.Decoder(Partition).decode, found)[0] if found else None

    def save_partition(self, user: str, partition: Partition) -> None:
        row = user, json.encode(partition).decode()
        with self._database.writing(SHORT_WAIT_SECONDS) as db:
            if read_version(db, user) == partition.version:
                db.execute("REPLACE INTO partitions VALUES (?, ?)", row)

    def summaries(self, user: str) -> list[Summary]:
        found = self._database.select("SELECT record FROM summaries WHERE user = ? ORDER BY rowid DESC", user)
        return self._database.parse(json.Decoder(Summary).decode, found)

    def save_summary(self, user: str, summary: Summary, version: Version) -> None:
        row = user, summary.community, to_json(summary)
        with self._database.writing() as db:
            if read_version(db, user).user == version.user:
                db.execute("REPLACE INTO summaries VALUES (?, ?, ?)", row)

    def name_vectors(
        self, user: str, embedder: str, names: Collection[str] | None = None
    ) -> dict[str, np.ndarray]:
        query = "SELECT name, vector FROM names WHERE user = ? AND embedder = ?"
        with self._database.reading() as db:
            if names is None:
                found = db.execute(query, (user, embedder)).fetchall()
            else:
                found = select_in(db, f"{query} AND name IN", (user, embedder), names)
        return dict(self._database.parse(lambda name, blob: (name, read_vector(blob)), found))

    def save_name_vectors(
        self, user: str, embedder: str, vectors: Mapping[str, np.ndarray], version: Version
    ) -> None:
        rows = [(user, name, embedder, vector_bytes(vector)) for name, vector in vectors.items()]
        with self._database.writing(SHORT_WAIT_SECONDS) as db:
            if read_version(db, user).user == version.user:
                db.executemany("REPLACE INTO names VALUES (?, ?, ?, ?)", rows)

    def model(self, name: str) -> bytes | None:
        return next(iter(self._database.column("SELECT arrays FROM models WHERE name = ?", name)), None)

    def save_model(self, name: str, model: bytes, erased: int) -> None:
        with self._database.writing(SHORT_WAIT_SECONDS if name.startswith(IMPERSONAL) else None) as db:
            db.execute("REPLACE INTO models SELECT ?, ? FROM store WHERE erased = ?", (name, model, erased))


def _read_extraction(record: str, *key: str) -> tuple[CacheKey, Extraction]:
    return CacheKey(*key), json.decode(record, type=Extraction)

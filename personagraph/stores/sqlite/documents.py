"""The catalogue of documents in SQLite."""

from collections.abc import Collection, Sequence
from sqlite3 import Connection

from personagraph.records.stored import StoredDocument, Version
from personagraph.stores.protocols import DocumentStore
from personagraph.stores.sqlite import rows
from personagraph.stores.sqlite.database import Database
from personagraph.stores.sqlite.formats import is_older
from personagraph.text.terms import phrase_key


class SQLiteDocuments(DocumentStore):
    _database: Database

    def document_ids(self) -> list[str]:
        return self._database.column("SELECT id FROM documents ORDER BY id")

    def documents(self, ids: Collection[str]) -> dict[str, StoredDocument]:
        query = "SELECT record, analysis, vectors FROM documents WHERE id = ?"
        with self._database.reading() as db:
            found = [row for id in ids for row in db.execute(query, (id,))]
        return {stored.document.id: stored for stored in self._database.parse(rows.read_document, found)}

    def put_documents(self, documents: Sequence[StoredDocument]) -> None:
        ids, new_rows = [stored.document.id for stored in documents], list(map(rows.document_row, documents))
        topics = [(phrase_key(topic), stored.document.id) for stored in documents for topic in stored.topics]
        with self._database.writing() as db:
            db.executemany("REPLACE INTO documents VALUES (?, ?, ?, ?)", new_rows)
            db.executemany("DELETE FROM removed_documents WHERE id = ?", zip(ids))
            db.executemany("DELETE FROM topics WHERE document = ?", zip(ids))
            db.executemany("REPLACE INTO topics VALUES (?, ?)", topics)
            _record_changes(db, ids)

    def remove_documents(self, ids: Collection[str]) -> None:
        with self._database.writing() as db:
            db.executemany("DELETE FROM documents WHERE id = ?", zip(ids))
            db.executemany("DELETE FROM topics WHERE document = ?", zip(ids))
            db.executemany("REPLACE INTO removed_documents VALUES (?)", zip(ids))
            _record_changes(db, ids)

    def removed_documents(self) -> set[str]:
        return set(self._database.column("SELECT id FROM removed_documents"))

    def changed_documents(self, since: Version) -> set[str] | None:
        with self._database.reading() as db:
            if db.execute("SELECT shared_version FROM store").fetchone()[0] == since.shared:
                return set()
            if is_older(db, 2):  # which records no changes
                return None
            if db.execute("SELECT reset_version FROM store").fetchone()[0] > since.shared:
                return None
            found = db.execute("SELECT id FROM document_changes WHERE version > ?", (since.shared,))
            return {id for (id,) in found}

    def topic_shares(self, keys: Collection[str]) -> dict[str, float]:
        query = "SELECT count(*) FROM topics WHERE topic = ?"
        with self._database.reading() as db:
            (total,) = db.execute("SELECT count(*) FROM documents").fetchone()
            return {key: count / total for key in keys for (count,) in db.execute(query, (key,)) if count}


def _record_changes(db: Connection, ids: Collection[str]) -> None:
    version = rows.next_version(db)
    db.execute("UPDATE store SET shared_version = ?", (version,))
    db.executemany("REPLACE INTO document_changes VALUES (?, ?)", ((id, version) for id in ids))

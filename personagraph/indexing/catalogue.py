"""Reading the documents from the store, again whenever they change."""

import threading

from personagraph.catalogue import Catalogue
from personagraph.indexing.rebuild import rederive_documents
from personagraph.indexing.writer import Writer, batches
from personagraph.records.stored import StoredDocument


class CatalogueLoader:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._lock = threading.Lock()
        self._version: int | None = None
        self._catalogue = Catalogue([])

    def get(self) -> Catalogue:
        with self._lock:
            if (version := self._writer.store.tally().shared) != self._version:
                self._catalogue, self._version = Catalogue(self._read()), version
            return self._catalogue

    def _read(self) -> list[StoredDocument]:
        """What an interrupted rebuild left with another model's vectors is embedded again first."""
        self._writer.check_embedder()
        store, ours = self._writer.store, self._writer.analyser.identity.embedder
        documents = []
        for ids in batches(store.document_ids()):
            found = store.documents(ids)
            if stale := [id for id, stored in found.items() if stored.analysis.made_by.embedder != ours]:
                rederive_documents(self._writer, stale)
                found = store.documents(ids)
            documents += [found[id] for id in sorted(found)]
        return documents

"""Importing the catalogue."""

from collections import Counter
from collections.abc import Iterable, Mapping

from personagraph.indexing.progress import ProgressChoice, show_progress
from personagraph.indexing.spool import OnError, Spool, scratch_database
from personagraph.indexing.writer import BATCH_SIZE, Writer
from personagraph.logs import Row, to_document
from personagraph.records import Document, IngestReport


def add_documents(
    writer: Writer,
    rows: Iterable[Row],
    columns: Mapping[str, str] | None,
    on_error: OnError,
    progress: ProgressChoice,
) -> IngestReport:
    counts: Counter[str] = Counter()
    with scratch_database() as database, show_progress(progress) as tell:
        spool = Spool[Document](database)
        spool.fill(
            tell.counting("Checking rows", rows),
            lambda row: _spool(spool, row, to_document(row, columns)),
            on_error,
        )
        tell.start("Reading documents", len(spool))
        for batch in spool.batches(BATCH_SIZE):
            known = {
                id: stored.document for id, stored in writer.store.documents([d.id for d in batch]).items()
            }
            changed = [document for document in batch if known.get(document.id) != document]
            writer.write_documents(changed)
            counts.update("updated" if document.id in known else "added" for document in changed)
            counts["unchanged"] += len(batch) - len(changed)
            tell.advance(len(batch))
        return spool.report(counts)


def _spool(spool: Spool[Document], row: Row, document: Document) -> None:
    spool.put(row, "", document.id, document.id, document)

"""Changing the catalogue."""

from collections import Counter
from collections.abc import Sequence

from personagraph.indexing.progress import ProgressChoice, show_progress
from personagraph.indexing.spool import Spool, scratch_database
from personagraph.indexing.writer import BATCH_SIZE, Writer
from personagraph.logs import Checker, LogSource, Options, to_document
from personagraph.records import Document, IngestReport
from personagraph.stores import Store


def add_documents(
    writer: Writer, source: LogSource, options: Options, progress: ProgressChoice
) -> IngestReport:
    counts: Counter[str] = Counter()
    with scratch_database() as database, show_progress(progress) as tell:
        spool = Spool[Document](database, checker := Checker(options))
        for file, row, document in tell.counting("Checking rows", checker.records(source, to_document)):
            spool.put(row, file, ("", document.id, document.id), writer.cleaned(document))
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


def remove_documents(store: Store, ids: Sequence[str]) -> IngestReport:
    known = store.documents(ids)
    if known:
        store.remove_documents(known)
    problems = tuple(f"There is no document {id!r}." for id in ids if id not in known)
    return IngestReport(removed=len(known), skipped=len(problems), problems=problems)

"""Analysing pending events and committing them, with optimistic concurrency."""

import logging
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from personagraph.indexing.analyser import Analyser
from personagraph.indexing.changes import PendingTurn, PendingWrite
from personagraph.models.usage import UsageTracker
from personagraph.records import Document, StoreError, Turn
from personagraph.records.stored import Analysis, StoredDocument, StoredEvent
from personagraph.stores import Change, Store
from personagraph.stores.protocols import IMPERSONAL
from personagraph.text.redaction import RecordT, redacted_record

logger = logging.getLogger(__name__)

RULES_PREFIX = "rules-"
REBUILD_NOTICE = f"{IMPERSONAL}rebuild notice"


@dataclass(frozen=True)
class Writer:
    """Every write of events or documents goes through it, from the models to the store."""

    store: Store
    analyser: Analyser

    def write(
        self,
        prepare: Callable[[], Sequence[PendingWrite]],
        usage: UsageTracker,
        prefetched: Mapping[Turn, Analysis] | None = None,
    ) -> Counter[str]:
        """Commit what `prepare` returns in one transaction, and return its counts.

        Models run outside the transaction. If another writer changes one of the users meanwhile, `prepare`
        is called again, and only the turns that are new to it are analysed.
        """
        analysed: dict[Turn, Analysis] = {}
        while True:
            self.check_embedder()
            writes = prepare()
            turns = [pending.turn for write in writes for pending in write.turns]
            new = [turn for turn in turns if turn not in analysed] if analysed else turns
            fresh = iter(self.analyser.analyse(new, usage, prefetched) if new else ())
            analyses = [analysed[turn] if analysed and turn in analysed else next(fresh) for turn in turns]
            if self._commit(writes, analyses):
                return sum((write.counts for write in writes), Counter())
            logger.debug("Another writer committed first, so a batch of %d events is retried.", len(turns))
            analysed |= zip(turns, analyses, strict=True)

    def write_documents(self, documents: Sequence[Document]) -> None:
        if documents:
            analyses = self.analyser.analyse_documents(documents)
            self._record_identity()
            self.store.put_documents(list(map(StoredDocument, documents, analyses)))

    def redacted(self, record: RecordT) -> RecordT:
        """The record as it may be stored: redacted, if the settings ask for that."""
        return redacted_record(record) if self.analyser.redact else record

    def check_embedder(self) -> None:
        """Raise `StoreError` if the store holds the vectors of another embedder."""
        stored, ours = self.store.identity(), self.analyser.identity.embedder
        if stored and stored.embedder != ours:
            raise StoreError(
                f"{self.store.name} was built with the embedder {stored.embedder!r}, not {ours!r}. "
                f"Open it with embedder={stored.embedder!r} (--embedder), or rebuild it for the other with "
                f"rebuild=True (personagraph rebuild --embedder {ours})."
            )

    def suggest_rebuild(self) -> None:
        """Say once that a store which version 0.1.0 built with rules would gain from the reader."""
        identity = self.store.identity()
        if identity and identity.extractor.startswith(RULES_PREFIX) and not self.store.model(REBUILD_NOTICE):
            advice = (
                "It works as it is, and rebuild() (personagraph rebuild) finds many more facts and tastes."
            )
            warnings.warn(f"{self.store.name} was built by version 0.1.0. {advice}", stacklevel=4)
            try:
                self.store.save_model(REBUILD_NOTICE, b"given", self.store.counters().erased)
            except StoreError as error:  # a store that cannot be written can still be read
                logger.debug("The notice will be given again: %s", error)

    def _commit(self, writes: Sequence[PendingWrite], analyses: Sequence[Analysis]) -> bool:
        remaining = iter(analyses)
        changes = [
            Change(write.user, write.based_on, list(map(_stored, write.turns, remaining)), write.erasure)
            for write in writes
            if write.turns or write.erasure
        ]
        if not changes:
            return True
        self._record_identity()
        return self.store.commit(changes)

    def _record_identity(self) -> None:
        """A store takes its identity from the first write, by when the models are known to work."""
        self.check_embedder()
        stored, ours = self.store.identity(), self.analyser.identity
        if not stored:
            self.store.set_identity(ours)
        elif stored.extractor != ours.extractor and not stored.extractor.startswith(RULES_PREFIX):
            warnings.warn(
                f"{self.store.name} was built with the extractor {stored.extractor!r}, and new events are "
                f"read with {ours.extractor!r}. Call rebuild() to read them all alike.",
                stacklevel=2,
            )


def _stored(pending: PendingTurn, analysis: Analysis) -> StoredEvent:
    event, previous = pending.turn.event, pending.turn.previous
    return StoredEvent(event, pending.position, previous=previous.id if previous else None, analysis=analysis)

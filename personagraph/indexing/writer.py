"""Analysing planned events and committing them, in step with other writers."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from personagraph.indexing.analyser import Analyser
from personagraph.indexing.planning import Job, Plan
from personagraph.records import Document, PersonaGraphError, Turn
from personagraph.records.stored import Analysis, StoredDocument, StoredEvent
from personagraph.stores import Change, Store
from personagraph.text.redaction import R, redacted_record

T = TypeVar("T")

# A batch is one transaction, and the most work that an interruption can waste.
BATCH_SIZE = 256


@dataclass(frozen=True)
class Writer:
    store: Store
    analyser: Analyser

    def check_embedder(self) -> None:
        theirs, ours = self.store.identity(), self.analyser.identity.embedder
        if theirs and theirs.embedder != ours:
            raise PersonaGraphError(
                f"{self.store.name} was built with the embedder {theirs.embedder!r}, not {ours!r}. "
                f"Open it with embedder={theirs.embedder!r} (--embedder), or rebuild it for the other with "
                f"rebuild=True (personagraph rebuild --embedder {ours})."
            )

    def write(
        self, plan: Callable[[], Sequence[Plan]], ahead: Mapping[Turn, Analysis] | None = None
    ) -> Counter[str]:
        """Models run outside the transaction. If another writer gets in first, only planning repeats."""
        done: dict[Turn, Analysis] = {}
        while True:
            self.check_embedder()
            plans = plan()
            if busy := [p for p in plans if p.jobs or p.erasure]:
                turns = [job.turn for p in busy for job in p.jobs]
                fresh = iter(self.analyser.analyse([t for t in turns if not (done and t in done)], ahead))
                analyses = [done[turn] if done and turn in done else next(fresh) for turn in turns]
                self._claim()
                found = iter(analyses)
                changes = [
                    Change(p.user, p.based_on, list(map(_stored, p.jobs, found)), p.erasure) for p in busy
                ]
                if not self.store.commit(changes):
                    done |= zip(turns, analyses, strict=True)
                    continue
            return sum((p.counts for p in plans), Counter())

    def cleaned(self, record: R) -> R:
        """The record as it may be stored."""
        return redacted_record(record) if self.analyser.redact else record

    def write_documents(self, documents: Sequence[Document]) -> None:
        if documents:
            analyses = self.analyser.analyse_documents(documents)
            self._claim()
            self.store.put_documents(list(map(StoredDocument, documents, analyses)))

    def _claim(self) -> None:
        """A store takes its identity from the first write, once the models have shown that they work."""
        self.check_embedder()
        theirs, ours = self.store.identity(), self.analyser.identity
        if not theirs:
            self.store.set_identity(ours)
        elif theirs.extractor != ours.extractor:
            warnings.warn(
                f"{self.store.name} was built with the extractor {theirs.extractor!r}, and new events are "
                f"read with {ours.extractor!r}. Call rebuild() to read them all alike.",
                stacklevel=2,
            )


def batches(items: Sequence[T], size: int = BATCH_SIZE) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _stored(job: Job, analysis: Analysis) -> StoredEvent:
    previous = job.turn.previous
    return StoredEvent(
        job.turn.event, job.position, previous=previous.id if previous else None, analysis=analysis
    )

"""Records to rows and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from pydantic import TypeAdapter

from personagraph.records import Document, Event, Extraction
from personagraph.records.stored import (
    Analysis,
    Identity,
    Partition,
    Span,
    StoredDocument,
    StoredEvent,
    Summary,
)
from personagraph.stores.vectors import read_vectors, vector_bytes


@dataclass(frozen=True, slots=True)
class _Findings:
    """An analysis without its vectors."""

    extraction: Extraction
    passages: tuple[Span, ...]
    made_by: Identity


_EVENT = TypeAdapter(Event)
_DOCUMENT = TypeAdapter(Document)
_EXTRACTION = TypeAdapter(Extraction)
_FINDINGS = TypeAdapter(_Findings)
_SUMMARY = TypeAdapter(Summary)
_PARTITION = TypeAdapter(Partition)


def event_rows(events: Sequence[StoredEvent], version: int) -> Iterator[tuple[Any, ...]]:
    """Events of one item share their analysis."""
    cells = {analysis: _analysis_cells(analysis) for analysis in {stored.analysis for stored in events}}
    for stored in events:
        event = stored.event
        keys = (event.user, event.id, event.kind, event.session, stored.order)
        yield *keys, stored.position, stored.previous, _json(_EVENT, event), *cells[stored.analysis], version


def read_event(
    position: int, previous: str | None, record: str, findings: str, vectors: bytes
) -> StoredEvent:
    analysis = _read_analysis(findings, vectors)
    return StoredEvent(read_bare_event(record), position, previous=previous, analysis=analysis)


def read_bare_event(record: str) -> Event:
    event = _EVENT.validate_json(record)
    if event.time:  # pydantic has a UTC of its own, and `replace` would triple the time that this takes
        object.__setattr__(event, "time", event.time.astimezone(UTC))
    return event


def document_row(stored: StoredDocument) -> tuple[Any, ...]:
    return stored.document.id, _json(_DOCUMENT, stored.document), *_analysis_cells(stored.analysis)


def read_document(record: str, findings: str, vectors: bytes) -> StoredDocument:
    return StoredDocument(_DOCUMENT.validate_json(record), _read_analysis(findings, vectors))


def extraction_cell(extraction: Extraction) -> str:
    return _json(_EXTRACTION, extraction)


def read_extraction(record: str) -> Extraction:
    return _EXTRACTION.validate_json(record)


def summary_cell(summary: Summary) -> str:
    return _json(_SUMMARY, summary)


def read_summary(record: str) -> Summary:
    return _SUMMARY.validate_json(record)


def partition_cell(partition: Partition) -> str:
    return _json(_PARTITION, partition)


def read_partition(record: str) -> Partition:
    return _PARTITION.validate_json(record)


def _json(adapter: TypeAdapter[Any], record: object) -> str:
    return adapter.dump_json(record, exclude_defaults=True).decode()


def _analysis_cells(analysis: Analysis) -> tuple[str, bytes]:
    findings = _Findings(analysis.extraction, analysis.passages, analysis.made_by)
    return _json(_FINDINGS, findings), vector_bytes(analysis.vectors)


def _read_analysis(record: str, blob: bytes) -> Analysis:
    findings = _FINDINGS.validate_json(record)
    vectors = read_vectors(blob, len(findings.passages))
    return Analysis(findings.extraction, findings.passages, vectors, findings.made_by)

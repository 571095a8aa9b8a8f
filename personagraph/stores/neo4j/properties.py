"""Records to nodes' properties and back. A property cannot be a map, so `metadata` alone is JSON."""

import json
from collections.abc import Mapping
from dataclasses import fields
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, TypeAlias

from neo4j import Record
from neo4j.time import DateTime
from pydantic import TypeAdapter

from personagraph.records import Document, Event, Extraction
from personagraph.records.stored import Analysis, ModelIdentity, StoredDocument, StoredEvent
from personagraph.stores.common import read_vectors, vector_bytes
from personagraph.text.terms import phrase_key

Properties: TypeAlias = dict[str, Any]

_EVENT = TypeAdapter(Event)
_DOCUMENT = TypeAdapter(Document)
_EXTRACTION = TypeAdapter(Extraction)


def digest(*parts: object) -> str:
    """A key of bounded length, since an index takes no value over 8 kB."""
    return blake2b(json.dumps(parts, default=str).encode(), digest_size=16).hexdigest()


def properties(record: Any, *, without: tuple[str, ...] = ()) -> Properties:
    """A dataclass's fields as properties, without the empty ones."""
    values = ((field.name, getattr(record, field.name)) for field in fields(record))
    return {name: _to_neo4j(v) for name, v in values if v not in (None, (), {}) and name not in without}


def event_row(stored: StoredEvent) -> Properties:
    """The event's `node`, `signals` and `claims`. `thread` is the indexed key of a turn's session."""
    event = stored.event
    place = {"order": stored.order, "position": stored.position, "previous": stored.previous}
    thread = {"thread": digest(event.user, event.session)} if event.kind == "message" else {}
    return _row(properties(event) | place | thread, stored.analysis)


def document_row(stored: StoredDocument) -> Properties:
    topics = sorted(set(map(phrase_key, stored.topics)))
    return _row(properties(stored.document), stored.analysis) | {"topics": topics}


def read_stored_event(record: Record) -> StoredEvent:
    node = _from_neo4j(record["node"])
    return StoredEvent(
        _EVENT.validate_python(node),
        node["position"],
        previous=node.get("previous"),
        analysis=_read_analysis(node, record),
    )


def read_event(record: Record) -> Event:
    return _EVENT.validate_python(_from_neo4j(record["node"]))


def read_document(record: Record) -> StoredDocument:
    node = _from_neo4j(record["node"])
    return StoredDocument(_DOCUMENT.validate_python(node), _read_analysis(node, record))


def _row(own: Properties, analysis: Analysis) -> Properties:
    found = analysis.extraction
    analysed = {
        "mentions": [mention.name for mention in found.mentions] or None,
        "mention_types": [mention.type for mention in found.mentions] or None,
        "disclosures": list(found.disclosures) or None,
        "passages": [offset for span in analysis.passages for offset in span],
        "vectors": vector_bytes(analysis.vectors),
        **analysis.made_by._asdict(),
    }
    return {
        "node": own | analysed,
        "signals": [properties(signal) | {"number": n} for n, signal in enumerate(found.signals)],
        "claims": [properties(claim) | {"number": n} for n, claim in enumerate(found.claims)],
    }


def _read_analysis(node: Properties, record: Record) -> Analysis:
    named = zip(node.get("mentions", ()), node.get("mention_types", ()), strict=False)
    found = {
        part: sorted(map(_from_neo4j, record[part]), key=lambda statement: statement["number"])
        for part in ("signals", "claims")
    }
    extraction = {"mentions": [{"name": name, "type": kind} for name, kind in named], **found}
    extraction["disclosures"] = node.get("disclosures", [])
    passages = tuple(zip(node["passages"][::2], node["passages"][1::2], strict=False))
    return Analysis(
        _EXTRACTION.validate_python(extraction),
        passages,
        read_vectors(node["vectors"], len(passages)),
        ModelIdentity(node["embedder"], node["extractor"]),
    )


def _to_neo4j(value: object) -> object:
    if isinstance(value, Mapping):
        return json.dumps(value, ensure_ascii=False)
    return value.astimezone(UTC) if isinstance(value, datetime) and value.tzinfo else value


def _from_neo4j(node: Properties) -> Properties:
    for name in ("time", "since", "until"):
        if isinstance(value := node.get(name), DateTime):
            node[name] = value.to_native().replace(tzinfo=UTC if value.tzinfo else None)
    if "metadata" in node:
        node["metadata"] = json.loads(node["metadata"])
    return node

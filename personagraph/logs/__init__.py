"""Files, frames and iterables in; valid events and documents out."""

from personagraph.logs.rows import BadRowError, Row
from personagraph.logs.sources import LogSource, read_documents, read_rows
from personagraph.logs.validation import to_document, to_event

__all__ = ["BadRowError", "LogSource", "Row", "read_documents", "read_rows", "to_document", "to_event"]

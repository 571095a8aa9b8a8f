"""Files, frames and iterables in; valid events and documents out."""

from personagraph.logs.checking import Checker
from personagraph.logs.formats import LogFormat
from personagraph.logs.options import OnError, Options
from personagraph.logs.rows import BadRowError, Row
from personagraph.logs.sources import LogSource, read_table
from personagraph.logs.times import DateOrder
from personagraph.logs.validation import to_document, to_event

__all__ = [
    "BadRowError",
    "Checker",
    "DateOrder",
    "LogFormat",
    "LogSource",
    "OnError",
    "Options",
    "Row",
    "read_table",
    "to_document",
    "to_event",
]

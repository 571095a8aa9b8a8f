"""The typed, immutable values that every other part passes around."""

from personagraph.records.collection import Records
from personagraph.records.errors import PersonaGraphError
from personagraph.records.events import Document, Event, Kind, Role
from personagraph.records.extraction import Extraction, Mention, Signal, Turn
from personagraph.records.knowledge import Community, Entity, Polarity, Preference, Source
from personagraph.records.results import Answer, Completion, Context, Hit, IngestReport, Message, Usage
from personagraph.records.settings import Settings

__all__ = [
    "Answer",
    "Community",
    "Completion",
    "Context",
    "Document",
    "Entity",
    "Event",
    "Extraction",
    "Hit",
    "IngestReport",
    "Kind",
    "Mention",
    "Message",
    "PersonaGraphError",
    "Polarity",
    "Preference",
    "Records",
    "Role",
    "Settings",
    "Signal",
    "Source",
    "Turn",
    "Usage",
]

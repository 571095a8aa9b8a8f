"""The typed, immutable values that every other part passes around."""

from personagraph.records.collection import Records
from personagraph.records.crowd import Cohort, SimilarUser
from personagraph.records.errors import PersonaGraphError
from personagraph.records.events import Document, Event, Kind, Role
from personagraph.records.extraction import Claim, Extraction, Mention, Signal, Turn
from personagraph.records.knowledge import Community, Entity, Fact, Polarity, Preference, Profile, Source
from personagraph.records.prompt import Prompt
from personagraph.records.reports import IngestReport, Preview
from personagraph.records.results import (
    Answer,
    AnswerStream,
    Completion,
    Context,
    Hit,
    Message,
    Prediction,
    Step,
    Usage,
)
from personagraph.records.settings import Settings

__all__ = [
    "Answer",
    "AnswerStream",
    "Claim",
    "Cohort",
    "Community",
    "Completion",
    "Context",
    "Document",
    "Entity",
    "Event",
    "Extraction",
    "Fact",
    "Hit",
    "IngestReport",
    "Kind",
    "Mention",
    "Message",
    "PersonaGraphError",
    "Polarity",
    "Prediction",
    "Preference",
    "Preview",
    "Profile",
    "Prompt",
    "Records",
    "Role",
    "Settings",
    "Signal",
    "SimilarUser",
    "Source",
    "Step",
    "Turn",
    "Usage",
]

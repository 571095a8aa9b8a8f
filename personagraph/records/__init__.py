"""The typed, immutable values that every other part passes around."""

from personagraph.records.collection import Records
from personagraph.records.errors import InputError, ModelError, PersonaGraphError, StoreError
from personagraph.records.events import Document, Event, Kind, Role
from personagraph.records.extraction import Claim, Extraction, Mention, Signal, Turn
from personagraph.records.knowledge import (
    Cohort,
    Community,
    Entity,
    EntityDetails,
    Fact,
    Polarity,
    Preference,
    Profile,
    SimilarUser,
    Source,
)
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
from personagraph.records.settings import Prompt, Relation, Settings

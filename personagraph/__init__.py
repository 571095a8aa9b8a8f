"""Personalized GraphRAG: a knowledge graph of each user's logs, and answers grounded in it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from personagraph.api import PersonaGraph, Session, Tools, User, copy_store
    from personagraph.records import (
        Answer,
        AnswerStream,
        Claim,
        Cohort,
        Community,
        Completion,
        Context,
        Document,
        Entity,
        Event,
        Extraction,
        Fact,
        Hit,
        IngestReport,
        Mention,
        PersonaGraphError,
        Prediction,
        Preference,
        Prompt,
        Settings,
        Signal,
        SimilarUser,
        Step,
        Turn,
        Usage,
    )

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
    "Mention",
    "PersonaGraph",
    "PersonaGraphError",
    "Prediction",
    "Preference",
    "Prompt",
    "Session",
    "Settings",
    "Signal",
    "SimilarUser",
    "Step",
    "Tools",
    "Turn",
    "Usage",
    "User",
    "copy_store",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "api" if name in ("PersonaGraph", "Session", "Tools", "User", "copy_store") else "records"
    return getattr(import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return __all__

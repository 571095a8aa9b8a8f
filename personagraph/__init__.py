"""Personalized GraphRAG: a knowledge graph of each user's logs, and answers grounded in it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from personagraph.api import (
        PersonaGraph,
        Session,
        Tools,
        User,
        backup_store,
        check_store,
        copy_store,
        preview,
    )
    from personagraph.logs import LogFormat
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
        EntityDetails,
        Event,
        Extraction,
        Fact,
        Hit,
        IngestReport,
        InputError,
        Mention,
        ModelError,
        PersonaGraphError,
        Prediction,
        Preference,
        Preview,
        Prompt,
        Relation,
        Settings,
        Signal,
        SimilarUser,
        Step,
        StoreError,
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
    "EntityDetails",
    "Event",
    "Extraction",
    "Fact",
    "Hit",
    "IngestReport",
    "InputError",
    "LogFormat",
    "Mention",
    "ModelError",
    "PersonaGraph",
    "PersonaGraphError",
    "Prediction",
    "Preference",
    "Preview",
    "Prompt",
    "Relation",
    "Session",
    "Settings",
    "Signal",
    "SimilarUser",
    "Step",
    "StoreError",
    "Tools",
    "Turn",
    "Usage",
    "User",
    "backup_store",
    "check_store",
    "copy_store",
    "preview",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (import_module(f"{__name__}.{home}") for home in ("records", "api", "logs"))
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def __dir__() -> list[str]:
    return __all__

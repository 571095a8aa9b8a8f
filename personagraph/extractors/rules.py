"""The built-in extractor: a spaCy parse, read by rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from personagraph.extractors.english import find_signals
from personagraph.extractors.mentions import find_mentions
from personagraph.models import Pipeline
from personagraph.records import Event, Extraction, Turn

if TYPE_CHECKING:
    from spacy.tokens import Doc

RULES_VERSION = 1
# The parser needs about 10 kB a character. The rest of a longer text is searched, but not parsed.
PARSED_CHARACTERS = 20_000
OWN_WORDS = ("message", "note", "rating", "like", "dislike")


class RuleExtractor:
    def __init__(self, pipeline: Pipeline) -> None:
        self.name = f"rules-{RULES_VERSION}/{pipeline.name}"
        self._pipeline = pipeline

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        texts = list(dict.fromkeys(text for turn in turns for text in _texts(turn) if text))
        parsed = self._pipeline.parse(text[:PARSED_CHARACTERS] for text in texts) if texts else []
        docs: dict[str | None, Doc] = dict(zip(texts, parsed, strict=True))
        return [_read(turn, *map(docs.get, _texts(turn))) for turn in turns]


def _texts(turn: Turn) -> tuple[str | None, str | None, str | None]:
    """The title, the text, and the turn before if the text may be an answer to it."""
    event = turn.event
    return event.title, event.text, turn.previous.text if turn.previous and _speaks_for_user(event) else None


def _speaks_for_user(event: Event) -> bool:
    return event.role == "user" and event.kind in OWN_WORDS


def _read(turn: Turn, title: Doc | None, text: Doc | None, before: Doc | None) -> Extraction:
    mentions = tuple(dict.fromkeys(m for doc in (title, text) if doc for m in find_mentions(doc)))
    if not (text and text.lang_ == "en" and text.has_annotation("DEP") and _speaks_for_user(turn.event)):
        return Extraction(mentions)
    return Extraction(mentions, find_signals(text, before))

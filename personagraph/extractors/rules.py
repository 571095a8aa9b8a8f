"""The built-in extractor: a spaCy parse, read by rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from personagraph.extractors.english import find_claims, find_signals
from personagraph.extractors.mentions import find_mentions
from personagraph.extractors.protocol import speaks_for_user
from personagraph.models import Pipeline
from personagraph.records import Event, Extraction, Turn
from personagraph.records.extraction import THE_USER
from personagraph.text.passages import sentences

if TYPE_CHECKING:
    from spacy.tokens import Doc

RULES_VERSION = 1
# The parser needs about 10 kB a character. The rest of a longer text is searched, but not parsed.
PARSED_CHARACTERS = 20_000
GIST_CHARACTERS = 300

_PLAIN = str.maketrans("‘’“”\xa0\u202f\t\r", "''\"\"    ")
_LONE_I = re.compile(r"(?<![\w.(-])i(?=[' ][a-z])")


class RuleExtractor:
    def __init__(self, pipeline: Pipeline) -> None:
        self.name = f"rules-{RULES_VERSION}/{pipeline.name}"
        self._pipeline = pipeline

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        docs = self.parse(text for turn in turns for text in _texts(turn))
        return [_read(turn, *map(docs.get, _texts(turn))) for turn in turns]

    def parse(self, texts: Iterable[str | None]) -> dict[str | None, Doc]:
        distinct = list(dict.fromkeys(filter(None, texts)))
        return dict(
            zip(distinct, self._pipeline.parse(map(self._tidied, distinct)) if distinct else [], strict=True)
        )

    def _tidied(self, text: str) -> str:
        """The text as parsers know it. Its length stays, so that a quote can be cut from the original."""
        plain = text[:PARSED_CHARACTERS].translate(_PLAIN)
        return _LONE_I.sub("I", plain) if self._pipeline.language == "en" else plain


def _as_written(quote: str, doc: Doc, original: str) -> str:
    start = doc.text.index(quote)
    return original[start : start + len(quote)]


def _texts(turn: Turn) -> tuple[str | None, str | None, str | None]:
    """The title, the text, and the turn before if the text may be an answer to it."""
    event = turn.event
    return (
        event.title,
        _gist(event),
        _gist(turn.previous) if turn.previous and speaks_for_user(event) else None,
    )


def _gist(event: Event) -> str | None:
    """An assistant names its topic first and asks last. The long middle, most of a log, goes unparsed."""
    text = event.text
    if not text or event.role in ("user", "other") or len(text) <= 2 * GIST_CHARACTERS:
        return text
    spans = sentences(text)
    head = max(end for _, end in spans if end <= max(GIST_CHARACTERS, spans[0][1]))
    tail = min(start for start, _ in spans if start >= min(len(text) - GIST_CHARACTERS, spans[-1][0]))
    return f"{text[:head]}\n{text[max(head, tail) :]}"


def _read(turn: Turn, title: Doc | None, text: Doc | None, before: Doc | None) -> Extraction:
    event = turn.event
    mentions = tuple(dict.fromkeys(m for doc in (title, text) if doc for m in find_mentions(doc)))
    speaker = THE_USER if speaks_for_user(event) else _other_speaker(event)
    if not (speaker and text and text.lang_ == "en" and text.has_annotation("DEP")):
        return Extraction(mentions)
    signals = find_signals(text, before) if speaks_for_user(event) else ()
    claims = find_claims(text, speaker, event.time)
    original = event.text or ""
    return Extraction(
        mentions,
        tuple(replace(signal, quote=_as_written(signal.quote, text, original)) for signal in signals),
        tuple(replace(claim, quote=_as_written(claim.quote, text, original)) for claim in claims),
    )


def _other_speaker(event: Event) -> str | None:
    """Someone that the user talks with can state facts about themselves, but nothing about the user."""
    is_person = (
        event.role == "other" and event.kind == "message" and (event.speaker or "").lower() != THE_USER
    )
    return event.speaker if is_person else None

"""The built-in extractor, which needs no LLM: spaCy for entities, and the reader for statements."""

from __future__ import annotations

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from personagraph.extractors.authorship import speaker_of, speaks_for_user
from personagraph.extractors.entities import find_mentions
from personagraph.extractors.statements import Message, read_message, to_claims, to_signals
from personagraph.extractors.statements.dates import dated_actions
from personagraph.models import Pipeline
from personagraph.models.reader import Reader
from personagraph.models.reader.windows import TASTES
from personagraph.records import Event, Extraction, Turn
from personagraph.text.passages import sentences
from personagraph.text.terms import UNSPACED

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Entities are looked for in this much of a text. The reader and the embedder read all of it.
MAX_TAGGED_CHARACTERS = 20_000
EXCERPT_CHARACTERS = 300
# spaCy's tokenizer takes quadratic time on a long run without spaces, so the rest of one is blanked.
MAX_RUN, MAX_SYMBOLS = 200, 12

COMMON_NOUNS = (*TASTES, "practises", "has_condition", "works_as", "is_a")

_TO_ASCII = str.maketrans("‘’“”\xa0\u202f\t\r", "''\"\"    ")
_LONG_RUNS = [
    regex.compile(rf"(?P<kept>[^\w\s]{{3}})[^\w\s]{{{MAX_SYMBOLS},}}"),
    regex.compile(rf"(?P<kept>[^\s{UNSPACED}]{{{MAX_RUN}}})[^\s{UNSPACED}]+"),
]
_CONTINUES = re.compile(
    r"(?i)\W{0,3}(?:and|also|plus|especially|oh and)\b|(?=.{0,60}$).*\b(?:it|them|too|there)\b"
)
_LOWER_CASE_I = re.compile(r"(?<![\w.(-])i(?=[' ][a-z])")


class BuiltinExtractor:
    """Finds mentions in any language that the pipeline reads, and preferences and facts in English."""

    def __init__(self, pipeline: Pipeline, reader: Reader) -> None:
        self.name = f"{reader.name}/{pipeline.name}"
        self._pipeline = pipeline
        self._reader = reader

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        texts = [(turn.event.title, _excerpt(turn.event)) for turn in turns]
        distinct = list(dict.fromkeys(text for pair in texts for text in pair if text))
        with ThreadPoolExecutor(1) as thread:  # the reader runs outside the GIL, while spaCy holds it
            messages = thread.submit(list, map(self._read, turns))
            docs = dict(zip(distinct, self._pipeline.parse(map(self._normalized, distinct)), strict=True))
        return [
            _extraction(turn.event, docs.get(title or ""), docs.get(text or ""), message)
            for turn, (title, text), message in zip(turns, texts, messages.result(), strict=True)
        ]

    def _read(self, turn: Turn) -> Message | None:
        if not (turn.event.text and speaker_of(turn.event)):
            return None
        return read_message(self._reader, _context(turn), turn.event.text)

    def _normalized(self, text: str) -> str:
        """The text with plain quotes and spaces, at the same offsets."""
        plain = text[:MAX_TAGGED_CHARACTERS].translate(_TO_ASCII)
        for pattern in _LONG_RUNS:
            plain = pattern.sub(lambda run: run["kept"].ljust(len(run[0])), plain)
        return _LOWER_CASE_I.sub("I", plain) if self._pipeline.language == "en" else plain


def _context(turn: Turn) -> str:
    """The turn before. If that is the writer's own, it matters only where this one goes on with it."""
    event, previous = turn.event, turn.previous
    is_own = previous and (previous.role, previous.speaker) == (event.role, event.speaker)
    return (previous and (not is_own or _CONTINUES.match(event.text or "")) and previous.text) or ""


def _excerpt(event: Event) -> str | None:
    """A person's whole text, or the start and end of an assistant's, which hold its topic and question."""
    text = event.text
    if not text or event.role in ("user", "other") or len(text) <= 2 * EXCERPT_CHARACTERS:
        return text
    spans = sentences(text)
    head = max(end for _, end in spans if end <= max(EXCERPT_CHARACTERS, spans[0][1]))
    tail = min(start for start, _ in spans if start >= min(len(text) - EXCERPT_CHARACTERS, spans[-1][0]))
    return f"{text[:head]}\n{text[max(head, tail) :]}"


def _without_capitals(message: Message, doc: Doc) -> Message:
    """A statement's capital goes if it only starts the sentence: "Pottery relaxes me"."""
    spans = list(message.spans)
    for number, span in enumerate(spans):
        word = (
            None if span.in_before else doc.char_span(span.span[0], span.span[0] + 1, alignment_mode="expand")
        )
        is_common = (
            word
            and word[0].is_sent_start
            and word[0].pos_ in ("NOUN", "VERB", "ADJ")
            and not word[0].ent_type_
        )
        if is_common and span.relation in COMMON_NOUNS and span.text == span.text.capitalize():
            spans[number] = span._replace(text=span.text.lower())
    return replace(message, spans=spans)


def _extraction(event: Event, title: Doc | None, text: Doc | None, message: Message | None) -> Extraction:
    mentions = tuple(dict.fromkeys(m for doc in (title, text) if doc for m in find_mentions(doc)))
    if not (message and (speaker := speaker_of(event))):
        return Extraction(mentions)
    time, message = event.local_time, _without_capitals(message, text) if text else message
    claims = [
        *to_claims(message, speaker, time),
        *(dated_actions(message, text, speaker, time) if text and time else ()),
    ]
    signals = tuple(dict.fromkeys(to_signals(message))) if speaks_for_user(event) else ()
    quoted = {signal.quote for signal in signals}
    disclosures = [each for each in message.disclosures if speaks_for_user(event) and each not in quoted]
    return Extraction(mentions, signals, tuple(dict.fromkeys(claims)), tuple(disclosures))

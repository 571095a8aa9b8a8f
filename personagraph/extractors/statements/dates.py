"""When a statement came true, and the everyday things that a message dates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from typing import TYPE_CHECKING

from personagraph.extractors.statements.signals import MIN_MINOR
from personagraph.extractors.statements.spans import Message
from personagraph.models.reader import TaggedSpan
from personagraph.records import Claim
from personagraph.text.formatting import one_line
from personagraph.text.periods import Period, find_coming_period, find_period

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

MAX_ACTION_WORDS = 10
# A statement this sure stands for the action that it is a part of.
MIN_TO_REPLACE = 0.6

# With one of these in its clause, a date says when a fact began or ended, and not merely when it was noticed.
_CHANGE = re.compile(
    r"(?i)\b(moved|relocated|settled|started|began|joined|hired|promoted|got|bought|adopted|married|left|quit|sold"
    r"|lost|retired|resigned|graduated|died|passed|stopped|switched|diagnosed|since)\b"
)
_CLAUSE_END = re.compile(r"[;,]| (?:and|but|because|so|while|which)(?= )| [-–] ")


def since_when(message: Message, span: TaggedSpan, time: datetime | None) -> datetime | None:
    is_undated = span.relation in ("has_person", "is_named", "plans") and span.ended < 0.5
    if not time or span.in_before or is_undated:
        return None
    clause, period = _dated_clause(message, message.sentence_of(span), span.span[0], time)
    is_change = span.relation in ("did", "visited") or span.ended >= 0.5 or _CHANGE.search(clause)
    return period.start if period and is_change else None


def due_date(message: Message, span: TaggedSpan, time: datetime | None) -> datetime | None:
    """The end of the period for which a plan is made. A date after its words is preferred."""
    if not time or span.in_before or span.relation != "plans":
        return None
    start, end = message.sentence_of(span)
    periods = (find_coming_period(message.words[first:end], time) for first in (span.span[0], start))
    return next((period.end for period in periods if period), None)


def dated_actions(message: Message, doc: Doc, speaker: str, time: datetime) -> Iterator[Claim]:
    """A `did` claim for "We went camping last week". The reader passes over it, but search needs it."""
    lasting = (span for span in message.spans if span.minor < MIN_MINOR and span.confidence >= MIN_TO_REPLACE)
    taken = [span.span for span in lasting if span.relation in ("did", "lives_in", "works_at")]
    verbs = (token for token in doc if token.tag_ == "VBD" and _follows_first_person(token))
    for verb in (verb for verb in verbs if message.words[verb.idx].isalpha()):
        sentence = next((bounds for bounds in message.sentences if bounds[1] > verb.idx), None)
        period = sentence and _dated_clause(message, sentence, verb.idx, time)[1]
        if not (sentence and period):
            continue
        end = min(sentence[1], period.span[0] if period.span[0] > verb.idx else sentence[1])
        end = stop.start() if (stop := _CLAUSE_END.search(message.words, verb.idx, end)) else end
        action = list(takewhile(lambda token: token.idx < end, doc[verb.i : verb.i + MAX_ACTION_WORDS + 2]))  # noqa: B023
        while action and action[-1].pos_ not in ("NOUN", "PROPN", "VERB"):
            action.pop()
        is_taken = any(verb.idx <= start < end for start, _ in taken)
        if 1 < len(action) <= MAX_ACTION_WORDS and action[1].lower_ not in ("n't", "not") and not is_taken:
            value = one_line(doc[verb.i : action[-1].i + 1].text)
            yield Claim(speaker, "did", value, message.text[slice(*sentence)], period.start)


def _follows_first_person(verb: Token) -> bool:
    before = [
        token.lower_
        for token in verb.doc[max(verb.i - 3, 0) : verb.i]
        if token.tag_ != "RB" or token.lower_ == "never"
    ]
    return before[-1:] in (["i"], ["we"]) and "if" not in before and "wish" not in before


def _dated_clause(
    message: Message, sentence: tuple[int, int], position: int, time: datetime
) -> tuple[str, Period | None]:
    """The clause at a position, and the past period that it names or that its sentence opens with."""
    start, end = sentence
    cuts = [match.end() for match in _CLAUSE_END.finditer(message.words, start, end)]
    first = max((cut for cut in cuts if cut <= position), default=start)
    clause = message.words[first : min((cut for cut in cuts if cut > position), default=end)]
    offset, period = first, find_period(clause, time)
    if not period and (opening := find_period(message.words[start:first], time)) and opening.span[0] <= 5:
        offset, period = start, opening
    if not period or period.start > time:
        return clause, None
    return clause, period._replace(span=(period.span[0] + offset, period.span[1] + offset))

"""From a parsed message to its claims of fact, dated by the message's own time."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from personagraph.extractors.english import belongings, clauses, facts
from personagraph.extractors.english.clauses import children, lemma
from personagraph.extractors.english.facts import Assertion
from personagraph.extractors.nouns import spelled
from personagraph.records import Claim
from personagraph.text.periods import Period, find_period

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

EVENT_RULES = (facts.situation, facts.job, facts.occupation, facts.departure, facts.identity)
OWNERSHIP_RULES = (belongings.relative, belongings.pet, belongings.possession)
# No rule starts from one of these, and they are two words in five.
MUTE = ("PUNCT", "PRON", "DET", "CCONJ", "PART", "SPACE")
LONGEST_DEED = 10
# Their time is when something began. With other verbs it is only when something else happened.
BEGINNINGS = (
    "move",
    "relocate",
    "settle",
    "start",
    "join",
    "get",
    "buy",
    "adopt",
    "sell",
    "leave",
    "quit",
    "lose",
    "hire",
)


def find_claims(doc: Doc, speaker: str, time: datetime | None) -> tuple[Claim, ...]:
    stated = [
        (a, _period(a.verb, time) if lemma(a.verb) in BEGINNINGS else None) for a in _assertions(doc, speaker)
    ]
    explained = {assertion.verb for assertion, period in stated if period}
    deeds = (deed for token in doc if token not in explained for deed in _deed(token, speaker, time))
    return tuple(dict.fromkeys(_claim(assertion, period, time) for assertion, period in (*stated, *deeds)))


def _assertions(doc: Doc, speaker: str) -> Iterator[Assertion]:
    for token in (token for token in doc if token.pos_ not in MUTE):
        events = (assertion for rule in EVENT_RULES for assertion in rule(token, speaker))
        yield from (a for a in events if _is_real(a.verb))
        # "What should I buy my brother Tomas?" still says that there is one.
        owned = (assertion for rule in OWNERSHIP_RULES for assertion in rule(token, speaker))
        yield from (a for a in owned if _is_real(a.verb) or (_is_presupposed(token) and not a.withdrawn))


def _is_real(verb: Token) -> bool:
    return clauses.is_asserted(verb) and not facts.is_planned(verb)


def _is_presupposed(noun: Token) -> bool:
    return clauses.is_speakers_own(noun) and not clauses.is_quoted(noun)


def _clause_end(verb: Token) -> int:
    others = [
        child.left_edge.i
        for child in verb.rights
        if child.dep_ in ("cc", "conj", "advcl", "punct", "ccomp") and child.tag_ != "VBG"
    ]
    return min([verb.right_edge.i + 1, *others])


def _period(verb: Token, time: datetime | None) -> Period | None:
    """The clause's phrase of time, with its span in the whole text."""
    clause = verb.doc[verb.left_edge.i : _clause_end(verb)]
    if not (time and (period := find_period(clause.text, time))):
        return None
    return period._replace(span=(clause.start_char + period.span[0], clause.start_char + period.span[1]))


def _deed(verb: Token, speaker: str, time: datetime | None) -> Iterator[tuple[Assertion, Period]]:
    """We went camping last week."""
    is_done = (
        verb.pos_ == "VERB"
        and verb.tag_ == "VBD"
        and not clauses.is_negated(verb)
        and not children(verb, "ccomp")
    )
    if (
        is_done
        and clauses.is_speaker(clauses.subject(verb))
        and _is_real(verb)
        and (period := _period(verb, time))
    ):
        words = verb.doc[verb.i : _clause_end(verb)]
        words = words[
            : next(
                (
                    n
                    for n, word in enumerate(words)
                    if period.span[0] <= word.idx < period.span[1] or word.text == ","
                ),
                len(words),
            )
        ]
        while words and words[-1].pos_ in ("ADP", "DET", "ADV", "PUNCT", "SPACE"):
            words = words[:-1]
        if 1 < len(words) <= LONGEST_DEED and any(
            word.pos_ in ("NOUN", "PROPN", "VERB") for word in words[1:]
        ):
            yield Assertion(verb, speaker, "did", spelled(words)), period


def _claim(assertion: Assertion, period: Period | None, time: datetime | None) -> Claim:
    verb, subject, relation, value, withdrawn = assertion
    since = period.start if period and time and period.start <= time else None
    return Claim(subject, relation, value, verb.sent.text.strip(), since, withdrawn)

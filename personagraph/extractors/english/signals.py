"""From a parsed message to its preference signals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from personagraph.extractors.english.clauses import children
from personagraph.extractors.english.lexicon import WORDS, Attitude
from personagraph.extractors.english.statements import Statement, find_statements
from personagraph.extractors.english.targets import find_targets
from personagraph.records import Signal

if TYPE_CHECKING:
    from spacy.tokens import Doc

EMPHASIS = 0.1


def find_signals(doc: Doc, before: Doc | None) -> tuple[Signal, ...]:
    statements = (statement for token in doc for statement in find_statements(token))
    return tuple(dict.fromkeys(signal for statement in statements for signal in _signals(statement)))


def _signals(statement: Statement) -> Iterator[Signal]:
    attitude = _emphasised(statement)
    for target in find_targets(statement.about):
        held = attitude.negated() if target.excepted else attitude
        yield Signal(target.text, quote=statement.verb.sent.text.strip(), **asdict(held))


def _emphasised(statement: Statement) -> Attitude:
    attitude = statement.attitude
    adverbs = {adverb.lower_ for adverb in children(statement.verb, "advmod")}
    emphasis = bool(adverbs & WORDS["intensifiers"]) - bool(adverbs & WORDS["softeners"])
    return (
        attitude
        if attitude.constraint
        else replace(attitude, strength=round(min(attitude.strength + EMPHASIS * emphasis, 0.95), 2))
    )

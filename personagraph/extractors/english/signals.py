"""From a parsed message to its preference signals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from personagraph.extractors.english.candidates import find_candidates
from personagraph.extractors.english.guesses import guessed_likes
from personagraph.extractors.english.questions import read_questions
from personagraph.extractors.english.stated import by_rule
from personagraph.records import Signal

if TYPE_CHECKING:
    from spacy.tokens import Doc


def find_signals(doc: Doc, before: Doc | None) -> tuple[Signal, ...]:
    asked = read_questions(before)
    findings = by_rule(doc, before, asked)
    guesses = guessed_likes(find_candidates(doc, before, asked, findings))
    return tuple(dict.fromkeys([*(finding.signal for finding in findings), *guesses]))

"""Things ruled out with no verb of feeling: "No olives, please", "nothing too sweet"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from personagraph.extractors.english import clauses
from personagraph.extractors.english.clauses import clause_of, lemma
from personagraph.extractors.english.cues import REFUSAL, Statement
from personagraph.extractors.english.lexicon import WORDS
from personagraph.extractors.english.lists import phrase_at
from personagraph.extractors.english.narrowing import contents

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

OPENINGS = ("but", "so", "just", "and", "no", "preferably", "ideally", "definitely", "please", "maybe")
MARKERS = ("no", "neither", "nothing", "not", "avoid", "without", "but", "except", "from", "than")
REQUESTS = ("eat", "watch", "want", "like", "prefer", "love", "suggest", "recommend", "look", "enjoy")

_ALL_BUT = re.compile(
    r"\b(any|every)thing,? but$|\b(any|every|something)[\w ]{0,25},? (except|apart from|other than)$", re.I
)
_ASKS_FOR_SOME = re.compile(r"\b(know( of)?|are there|have) (any|some)\b|^any\b", re.I)


def refusals(doc: Doc, on_tastes: bool) -> Iterator[Statement]:
    """Outside a talk `on_tastes`, only a request tells "no milk" from a report of an empty fridge."""
    for word in doc:
        is_meant = _rules_out(word) and (
            word.lower_ == "but"
            or on_tastes
            or _asks_for_some(word)
            or any(lemma(token) in ("please", *REQUESTS) for token in word.sent)
        )
        if is_meant and not _is_about_others(word) and (about := _ruled_out(word)):
            yield Statement("refusal", word, REFUSAL, about)


def _rules_out(word: Token) -> bool:
    if word.norm_ not in MARKERS or word.i + 1 == len(word.doc):
        return False
    before = word.doc[word.sent.start : word.i][-1:]
    opens = not before or before[0].is_punct or before[0].lower_ in OPENINGS
    requested = any(
        verb.pos_ == "VERB" and lemma(verb) in REQUESTS and not clauses.is_negated(verb)
        for verb in word.ancestors
    )
    match word.norm_:
        case "no" | "neither":
            return (
                word.nbor().pos_ in ("NOUN", "PROPN", "ADJ")
                and (opens or requested)
                and not any(lemma(verb) == "have" for verb in before)
                and word.head.dep_ not in ("nsubj", "attr")
            )
        case "avoid":
            return opens and clauses.subject(word) is None
        case "nothing":
            return (opens or requested) and word.nbor().lower_ not in WORDS["hedges"]
        case "not" if word.head.dep_ == "relcl":
            return (requested or _asks_for_some(word)) and lemma(word.head) in WORDS["containing_verbs"]
        case "not":
            return (word.nbor().lower_ == "too" and requested) or (
                opens and word.nbor().pos_ in ("NOUN", "PROPN", "DET")
            )
        case "without":
            return (
                requested
                and word.nbor().tag_ != "VBG"
                and any(t.pos_ in ("NOUN", "PRON", "CCONJ", "PUNCT") for t in before)
            )
    return bool(_ALL_BUT.search(word.doc[word.sent.start : word.i + 1].text))


def _asks_for_some(word: Token) -> bool:
    """As in "Any ideas for games that don't need a board?"."""
    return word.head.dep_ == "relcl" and bool(_ASKS_FOR_SOME.search(word.doc[word.sent.start : word.i].text))


def _ruled_out(marker: Token) -> list[Token]:
    """The phrase after the marker, or what "nothing with X" and "does not use X" hold."""
    head = phrase_at(marker.i + 1, marker)
    return contents(marker) or ([] if head is None else [head])


def _is_about_others(word: Token) -> bool:
    doer = clauses.subject(clause_of(word))
    return doer is not None and doer.lower_ != "you" and clauses.is_someone_else(doer)

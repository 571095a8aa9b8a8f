"""The short phrase that a noun heads: "green tea" in "a really nice green tea"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from personagraph.extractors.english.lexicon import WORDS
from personagraph.text.prose import one_line

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

NAME_TYPES = {
    **dict.fromkeys(("PERSON", "PER"), "person"),
    **dict.fromkeys(("GPE", "LOC", "FAC"), "place"),
    "ORG": "organization",
    "PRODUCT": "product",
    "WORK_OF_ART": "work",
    "EVENT": "event",
    "LANGUAGE": "language",
    "MISC": "name",
}
MODIFIERS = ("compound", "amod", "nmod", "flat")
MOST_MODIFIERS = 4


def is_noun(token: Token) -> bool:
    return token.pos_ in ("NOUN", "PROPN") and not token.like_url and any(map(str.isalpha, token.text))


def noun_phrase(noun: Token) -> Span:
    doc = noun.doc
    start, end = noun.i, noun.i + 1
    for entity in doc.ents if noun.ent_type_ in NAME_TYPES else ():
        if entity.start <= noun.i < entity.end:
            start, end = entity.start + (entity[0].lower_ == "the" and len(entity) > 1), entity.end
    while start > 0 and noun.i - start < MOST_MODIFIERS and (wider := _modifier_before(doc[start], noun)):
        start -= wider
    while end + 1 < len(doc) and _joins(doc[end]):
        end += 2
    if end < len(doc) and doc[end].dep_ == "nummod" and doc[end].head == noun:  # "Gate 14"
        end += 1
    return doc[start : end - (doc[end - 1].tag_ == "POS")]


def spelled(tokens: Span | Sequence[Token]) -> str:
    """The words as written, less a capital that only starts the sentence."""
    text = one_line("".join(token.text_with_ws for token in tokens))
    first = tokens[0]
    common = first.doc.lang_ == "en" and first.pos_ != "PROPN" and not first.ent_type_
    return text[0].lower() + text[1:] if common and first.is_sent_start and first.is_title else text


def _modifier_before(first: Token, noun: Token) -> int:
    """How many tokens before `first` belong to the phrase."""
    token = first.nbor(-1)
    if _joins(token):
        return 2
    classifies = token.dep_ in MODIFIERS and token.lower_ not in WORDS["vague_modifiers"]
    has_letters = any(map(str.isalnum, token.text))
    return int(classifies and has_letters and first.i <= token.head.i <= noun.i)


def _joins(token: Token) -> bool:
    """A hyphen inside a word."""
    return token.text == "-" and token.i > 0 and not token.whitespace_ and not token.nbor(-1).whitespace_

"""The short phrase that a noun heads: "green tea" in "a really nice green tea"."""

from __future__ import annotations

import re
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

_NAME = r"[A-Z][\w'-]+(?: [A-Z][\w'-]+)*"
_TITLE = re.compile(
    rf'(?<=")[A-Z][^"\n]{{1,50}}?(?=[.,!]?")|{_NAME} (?:of|of the|for a|and the|in the) {_NAME}'
)


def is_noun(token: Token) -> bool:
    return token.pos_ in ("NOUN", "PROPN") and not token.like_url and any(map(str.isalpha, token.text))


def is_addressed(token: Token) -> bool:
    """The Mel of "Hey Mel!" and of "Thanks, Mel"."""
    if token.pos_ != "PROPN" or token.dep_ == "conj":
        return False
    sentence = token.sent
    greeted = sentence[0].lower_ in WORDS["greetings"] and token.i - sentence.start <= 2
    set_off = token.i > sentence.start and token.nbor(-1).text == "," and token.i >= sentence.end - 2
    return greeted or token.dep_ in ("npadvmod", "vocative") or (set_off and token.ent_type_ == "PERSON")


def noun_phrase(noun: Token) -> Span:
    if title := title_around(noun):
        return title
    doc = noun.doc
    start, end = noun.i, noun.i + 1
    if _joins(noun) and end < len(doc):
        start, end = start - 1, end + 1
    for entity in noun.sent.ents if noun.ent_type_ in NAME_TYPES else ():
        if entity.start <= noun.i < entity.end:
            start, end = entity.start + (entity[0].lower_ == "the" and entity.start < noun.i), entity.end
    while start > 0 and noun.i - start < MOST_MODIFIERS and (wider := _modifier_before(doc[start], noun)):
        start -= wider
    while end + 1 < len(doc) and _joins(doc[end]):
        end += 2
    if end < len(doc) and doc[end].dep_ == "nummod" and doc[end].head == noun:  # "Gate 14"
        end += 1
    return doc[start : end - (doc[end - 1].tag_ == "POS" and end - 1 > start)]


def title_around(token: Token) -> Span | None:
    """A name that a parser would take apart: "Lord of the Rings", or a few words in quotes."""
    if not token.is_title:
        return None
    sentence = token.sent
    for match in _TITLE.finditer(sentence.text):
        start, end = (sentence.start_char + offset for offset in match.span())
        if start <= token.idx < end and (title := token.doc.char_span(start, end)):
            return None if title[0].is_sent_start and title[0].pos_ != "PROPN" else title
    return None


def spelled(phrase: Span) -> str:
    """The words as written, less a capital that only starts the sentence."""
    text, first = one_line(phrase.text).rstrip("-") or "-", phrase[0]
    common = first.doc.lang_ == "en" and first.pos_ != "PROPN" and not first.ent_type_
    return text[0].lower() + text[1:] if common and first.is_sent_start and first.is_title else text


def _modifier_before(first: Token, noun: Token) -> int:
    """How many tokens before `first` belong to the phrase."""
    token = first.nbor(-1)
    if _joins(token):
        return 2
    if token.lower_ in WORDS["vague_modifiers"] or not any(map(str.isalnum, token.text)):
        return 0
    in_participle = token.dep_ == "npadvmod" and first.dep_ == "amod"  # "slow cooked lamb"
    return int((token.dep_ in MODIFIERS or in_participle) and first.i <= token.head.i <= noun.i)


def _joins(token: Token) -> bool:
    """A hyphen inside a word."""
    return token.text == "-" and token.i > 0 and not token.whitespace_ and not token.nbor(-1).whitespace_

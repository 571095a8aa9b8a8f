"""What follows a noun and says which ones are meant. Word order is surer here than the parse."""

from __future__ import annotations

from typing import TYPE_CHECKING

from personagraph.extractors.english.clauses import lemma
from personagraph.extractors.english.lexicon import WORDS
from personagraph.extractors.english.lists import phrase_at
from personagraph.extractors.nouns import spelled

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

LONGEST_TARGET = 10
OPENERS = ("with", "without", "of", "about", "from", "by", "that", "which", "where")
RELATIVES = ("that", "which", "is", "are")
ENDINGS = ("NOUN", "PROPN", "ADJ", "NUM")


def narrowed(phrase: Span) -> str | None:
    """The phrase with its tail, if it has one: "hotels without lifts"."""
    rest = phrase.doc[phrase.end : min(phrase.sent.end, phrase.start + LONGEST_TARGET)]
    if not rest or not (
        rest[0].lower_ in OPENERS or (rest[0].dep_ == "acl" and rest[0].tag_ in ("VBG", "VBN"))
    ):
        return None
    tail = rest[: next((n for n, word in enumerate(rest) if _ends_tail(word)), len(rest))]
    while tail and not _may_end(tail[-1]):
        tail = tail[:-1]
    return spelled(phrase.doc[phrase.start : tail.end]) if len(tail) > 1 else None


def contents(noun: Token) -> list[Token]:
    """The garlic of "dishes with garlic", and of "anything that contains garlic"."""
    for word in noun.doc[noun.i + 1 : noun.sent.end]:
        if word.lower_ in ("with", "about", "by", "to") or lemma(word) in WORDS["containing_verbs"]:
            head = phrase_at(word.i + 1, word) if word.pos_ != "PART" else None
            return [] if head is None else [head]
        if word.lower_ not in (*RELATIVES, "related"):
            break
    return []


def _ends_tail(word: Token) -> bool:
    starts_clause = word.pos_ == "CCONJ" and any(
        verb.pos_ in ("VERB", "AUX") for verb in word.doc[word.i + 1 : word.i + 2]
    )
    return (
        starts_clause
        or (word.tag_ in ("PRP", "PRP$") and not (word.lower_ == "my" and word.nbor(-1).pos_ == "VERB"))
        or word.text in ",;(:"
        or word.lower_ in WORDS["reasons"]
    )


def _may_end(word: Token) -> bool:
    modifies = word.dep_ in ("amod", "compound", "nummod", "nmod") and word.head.i > word.i
    empty = (word.is_stop and word.nbor(-1).lower_ != "my") or lemma(word) in (
        "passion",
        *WORDS["vague_nouns"],
    )  # "of any kind", "that much"
    return (word.pos_ in ENDINGS or word.tag_ == "VBG") and not modifies and not empty

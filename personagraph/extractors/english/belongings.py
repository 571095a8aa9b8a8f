"""Rules for the speaker's people, pets and possessions. Each looks at one token."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from personagraph.extractors.english import clauses
from personagraph.extractors.english.clauses import clause_of, is_negated, lemma
from personagraph.extractors.english.facts import Assertion, has_happened
from personagraph.extractors.english.lexicon import WORDS
from personagraph.extractors.english.people import kind_of, name_of
from personagraph.extractors.nouns import is_noun, noun_phrase, spelled

if TYPE_CHECKING:
    from spacy.tokens import Token


SPECIES = {"puppy": "dog", "pup": "dog", "kitten": "cat", "kitty": "cat", "bunny": "rabbit"}


def _verb_taking(noun: Token) -> Token | None:
    """The verb, if the noun is the object of something that the speaker does."""
    while noun.dep_ == "conj":
        noun = noun.head
    return noun.head if noun.dep_ == "dobj" and clauses.is_speaker(clauses.subject(noun.head)) else None


def _is_former(noun: Token) -> bool:
    return any(
        word.lower_ in ("ex", "former", "late", "future", "dream")
        for word in noun.doc[max(noun.i - 2, 0) : noun.i]
    )


def _is_had(noun: Token) -> bool:
    verb = _verb_taking(noun)
    if verb is None or is_negated(verb) or is_negated(noun):
        return clauses.is_speakers_own(noun)
    gained = lemma(verb) in ("adopt", "get", "rescue") and has_happened(verb)
    return clauses.is_speakers_own(noun) or gained or (lemma(verb) in ("have", "own") and verb.tag_ == "VBP")


def _is_gone(noun: Token) -> bool:
    died = noun.dep_ == "nsubj" and lemma(noun.head) in ("die", "pass") and has_happened(noun.head)
    verb = _verb_taking(noun)
    if verb is None:
        return died and (lemma(noun.head) == "die" or any(t.lower_ == "away" for t in noun.head.rights))
    return (lemma(verb) in ("sell", "rehome") and has_happened(verb)) or (
        lemma(verb) in ("have", "own") and is_negated(verb)
    )


def _modifies(noun: Token) -> bool:
    """The dog of "my dog food"."""
    return noun.dep_ == "compound" and noun.head.pos_ == "NOUN" and not noun.head.is_title


def _is_own(noun: Token) -> bool:
    """In "my dog Rex", the parser may give "my" to Rex."""
    return _is_had(noun) or (noun.dep_ == "compound" and _is_had(noun.head))


def relative(noun: Token, speaker: str) -> Iterator[Assertion]:
    """My brother Tomas. I have a daughter."""
    if lemma(noun) in WORDS["relations"] and not _modifies(noun) and _is_own(noun) and not _is_former(noun):
        name = name_of(noun)
        if name or lemma(noun) in WORDS["household"]:
            yield Assertion(clause_of(noun), speaker, f"has_{kind_of(noun)}", name or kind_of(noun))


def pet(noun: Token, speaker: str) -> Iterator[Assertion]:
    """My dog is called Rex. We adopted a cat."""
    if lemma(noun) in WORDS["pets"] and not _modifies(noun) and (_is_own(noun) or _is_gone(noun)):
        yield from _held(noun, speaker, "has_pet", SPECIES.get(lemma(noun), lemma(noun)))


def possession(noun: Token, speaker: str) -> Iterator[Assertion]:
    """I own a piano. I named my bike Comet. I sold my car."""
    if (
        not is_noun(noun)
        or _modifies(noun)
        or any(lemma(noun) in WORDS[kind] for kind in ("pets", "relations", "vague_nouns"))
    ):
        return
    verb = _verb_taking(noun)
    action = lemma(verb) if verb is not None else ""
    durable = lemma(noun) in WORDS["durables"]
    bought = (
        verb is not None
        and action in ("buy", "purchase")
        and has_happened(verb)
        and (durable or noun.pos_ == "PROPN")
    )
    named = (
        clauses.is_speakers_own(noun)
        and any(t.lower_ in ("named", "called") for t in noun.sent)
        and name_of(noun)
    )
    if bought or named or action == "own" or (durable and (_is_own(noun) or _is_gone(noun))):
        yield from _held(noun, speaker, "owns", spelled(noun.doc[noun_phrase(noun).start : noun.i + 1]))


def _held(noun: Token, speaker: str, relation: str, kind: str) -> Iterator[Assertion]:
    verb, name = clause_of(noun), name_of(noun)
    yield Assertion(verb, speaker, relation, name or kind, _is_gone(noun))
    if name:
        yield Assertion(verb, name, "is_a", kind)

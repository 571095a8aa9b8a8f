"""What an attitude is about: from a cue's object to a short phrase for each thing listed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from personagraph.extractors.english.clauses import SUBJECTS, children, lemma
from personagraph.extractors.english.lexicon import WORDS
from personagraph.extractors.nouns import is_noun, noun_phrase, spelled

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

LONGEST_TARGET = 10
EXAMPLE_MARKERS = ("like", "as", "including")
NARROWING = ("with", "without", "of", "about", "from", "by")
PLACEHOLDERS = ("something", "anything", "everything", "thing", "stuff", "one")


@dataclass(frozen=True, slots=True)
class Target:
    """`excepted` marks the pears of "apples but not pears"."""

    head: Token
    text: str
    excepted: bool = False


def objects(verb: Token) -> list[Token]:
    """What the verb acts on. A verb such as "listen" reaches it through "to"."""
    direct = children(verb, "dobj", "xcomp")
    clauses = [c for c in children(verb, "ccomp", "advcl") if c.tag_ == "VBG" and c.i == verb.i + 1]
    towards = [p for p in children(verb, "prep") if p.i == verb.i + 1 and p.lower_ in ("to", "for", "with")]
    return direct or clauses or [noun for preposition in towards for noun in objects_of(preposition)]


def objects_of(preposition: Token) -> list[Token]:
    return children(preposition, "pobj", "pcomp")


def find_targets(heads: Iterable[Token]) -> list[Target]:
    return [target for head in heads for item in listed_with(head) for target in _item(item, head)]


def listed_with(head: Token) -> Iterator[Token]:
    """The token and the rest of its list, without clauses that the parser hung on it."""
    yield head
    for item in children(head, "conj", "appos"):
        is_clause = children(item, *SUBJECTS) or item.tag_ in ("VBP", "VBZ", "VBD")
        if item.i > head.i and not is_clause and not _follows(item, ("than", "instead of", "over")):
            yield from listed_with(item)


def _item(item: Token, first: Token) -> Iterator[Target]:
    excepted = item != first and _follows(item, ("not", "no", "never"))
    for target in _activity(item) if item.pos_ in ("VERB", "AUX") else _thing(item):
        yield replace(target, excepted=target.excepted != excepted)


def _follows(item: Token, markers: tuple[str, ...]) -> bool:
    start = item.left_edge.i
    around = " ".join(token.lower_ for token in item.doc[max(start - 2, 0) : min(start + 1, item.i)])
    return any(f" {marker} " in f" {around} " for marker in markers)


def _activity(verb: Token) -> Iterator[Target]:
    acted_on = objects(verb)
    if lemma(verb) in WORDS["light_verbs"] and acted_on:
        yield from find_targets(acted_on)
    elif lemma(verb) not in WORDS["light_verbs"] - WORDS["consuming_verbs"]:
        things = [t.text for t in find_targets(children(verb, "dobj")) if not t.excepted]
        act = " ".join([_gerund(verb), *(particle.lower_ for particle in children(verb, "prt"))])
        if things or not children(verb, "dobj", "ccomp", "xcomp", "acomp"):
            yield Target(verb, " ".join([act, *things[:1]]))


def _gerund(verb: Token) -> str:
    if verb.tag_ != "VB":
        return verb.lower_
    stem = re.sub(r"(?<=[^eoy])e$", "", re.sub(r"ie$", "y", verb.lower_))
    return (
        re.sub(r"^([^aeiou]*[aeiou])([^aeiouwxy])$", r"\1\2\2", stem) + "ing"
        if stem == verb.lower_
        else stem + "ing"
    )


def _thing(noun: Token) -> Iterator[Target]:
    prepositions = children(noun, "prep")
    measured = [n for p in prepositions if p.lower_ == "of" for n in objects_of(p)]
    if measured and lemma(noun) in WORDS["measures"]:
        yield from find_targets(measured)
        return
    yield from (Target(noun, text) for text in _phrases(noun))
    for preposition in prepositions:
        if preposition.lower_ in EXAMPLE_MARKERS:
            yield from find_targets(objects_of(preposition))
        elif preposition.lower_ in ("except", "but", "besides"):
            inner = [preposition, *children(preposition, "prep")]
            yield from (replace(t, excepted=True) for p in inner for t in find_targets(objects_of(p)))


def _phrases(noun: Token) -> Iterator[str]:
    if lemma(noun) in PLACEHOLDERS:
        yield from _described(noun)
        return
    if not (is_noun(noun) or noun.pos_ in ("ADJ", "X")) or _is_someone_elses(noun) or noun.like_url:
        return
    phrase = noun_phrase(noun)
    if paired := _paired_modifiers(noun):
        yield from (
            f"{spelled(noun_phrase(modifier))} {spelled(phrase[noun.i - phrase.start :])}"
            for modifier in paired
        )
    elif not _is_vague(noun, whole := _narrowed(noun, phrase)):
        yield spelled(whole)


def _described(placeholder: Token) -> Iterator[str]:
    """The "spicy" of "anything spicy", and the "garlic" of "things with garlic"."""
    for adjective in children(placeholder, "amod"):
        yield from (
            spelled(noun_phrase(a))
            for a in listed_with(adjective)
            if a.lower_ not in WORDS["vague_modifiers"]
        )
    for preposition in children(placeholder, "prep"):
        if preposition.lower_ in ("with", "about", "by"):
            yield from (target.text for target in find_targets(objects_of(preposition)))


def _paired_modifiers(noun: Token) -> list[Token]:
    """Both halves of "Thai and Indian food"."""
    for modifier in children(noun, "amod", "nmod", "compound"):
        pair = [m for m in listed_with(modifier) if m.i < noun.i and m.lower_ not in WORDS["vague_modifiers"]]
        if len(pair) > 1:
            return pair
    return []


def _narrowed(noun: Token, phrase: Span) -> Span:
    """With what narrows it: to dislike "hotels without lifts" is not to dislike hotels."""
    for tail in children(noun, "prep", "relcl", "acl"):
        narrows = tail.dep_ != "prep" or tail.lower_ in NARROWING
        whole = noun.doc[phrase.start : tail.right_edge.i + 1]
        personal = any(token.tag_ in ("PRP", "PRP$") or token.text == "," for token in tail.subtree)
        if narrows and tail.left_edge.i == phrase.end and len(whole) <= LONGEST_TARGET and not personal:
            return whole if len(whole) > len(phrase) + 1 else phrase
    return phrase


def _is_someone_elses(noun: Token) -> bool:
    return any(owner.lower_ in ("your", "his", "her", "their", "its") for owner in children(noun, "poss"))


def _is_vague(noun: Token, phrase: Span) -> bool:
    if noun.lower_ in WORDS["chatter"] or noun.lower_ in WORDS["vague_modifiers"]:
        return True
    if noun.pos_ == "PROPN":
        return False
    if lemma(noun) in WORDS["vague_nouns"]:
        return phrase.start == noun.i
    pointed_at = any(det.lower_ in ("this", "that", "these", "those") for det in children(noun, "det"))
    return len(phrase) == 1 and (pointed_at or noun.is_stop or lemma(noun) in WORDS["broad_nouns"])

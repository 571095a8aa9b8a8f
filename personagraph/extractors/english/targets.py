"""What an attitude is about: from a cue's object to a short phrase for each thing listed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from personagraph.extractors.english.clauses import children, lemma
from personagraph.extractors.english.lexicon import CUES, WORDS
from personagraph.extractors.english.lists import is_mistagged, list_items, phrase_at
from personagraph.extractors.english.narrowing import contents, narrowed
from personagraph.extractors.nouns import is_addressed, is_noun, noun_phrase, spelled, title_around

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

OBJECT_MARKERS = ("to", "for", "with", "into", "at")


@dataclass(frozen=True, slots=True)
class Target:
    """`narrowed` adds what follows the phrase: to dislike "hotels without lifts" is not to dislike hotels."""

    head: Token
    text: str
    narrowed: str | None = None
    excepted: bool = False


def objects(verb: Token) -> list[Token]:
    """What the verb acts on. A verb such as "listen" reaches it through "to"."""
    direct = [child for child in children(verb, "dobj", "xcomp") if child.lower_ != "more"]
    gerunds = [word for word in verb.doc[verb.i + 1 : verb.i + 2] if word.tag_ == "VBG"]
    towards = [p for p in children(verb, "prep") if p.i == verb.i + 1 and p.lower_ in OBJECT_MARKERS]
    reached = [noun for preposition in towards for noun in objects_of(preposition)]
    shared = [
        noun
        for other in children(verb, "conj")
        if other.i == verb.i + 2 and other.pos_ == "VERB"
        for noun in children(other, "dobj")
    ]
    return direct or gerunds or reached or _next_phrase(verb) or shared


def objects_of(preposition: Token) -> list[Token]:
    return children(preposition, "pobj", "pcomp") or _next_phrase(preposition)


def find_targets(heads: Iterable[Token]) -> Iterator[Target]:
    for item in (item for head in heads for item in list_items(head)):
        for target in _activity(item.head) if _is_activity(item.head) else thing_targets(item.head):
            yield replace(target, excepted=target.excepted != item.excepted)


def thing_targets(noun: Token) -> Iterator[Target]:
    following = {p.lower_: objects_of(p) for p in children(noun, "prep") if p.i - noun.i <= 3}
    if lemma(noun) in WORDS["measures"] and "of" in following:
        yield from find_targets(following["of"])
        return
    if lemma(noun) in WORDS["placeholders"]:
        yield from _described(noun)
    else:
        yield from _named(noun)
    for marker in WORDS["example_markers"] & following.keys():
        yield from find_targets(following[marker])


def _next_phrase(token: Token) -> list[Token]:
    """For when the parse gives no object."""
    after = token.doc[token.i + 1 : token.i + 2]
    head = phrase_at(token.i + 1, token) if after and after[0].lower_ not in ("that", "how") else None
    return (
        [head]
        if head is not None and (is_noun(head) or is_mistagged(head)) and head.dep_ != "npadvmod"
        else []
    )


def _is_activity(word: Token) -> bool:
    infinitive = word.tag_ == "VB" and any(map(_follows_verb_and_to, (word, *word.conjuncts)))
    habitual = word.tag_ in ("VB", "VBP") and lemma(word) in WORDS["pastime_verbs"] | WORDS["light_verbs"]
    return (word.tag_ == "VBG" or infinitive or habitual) and not title_around(word)


def _follows_verb_and_to(word: Token) -> bool:
    """True of "like to swim", but not of "allergic to shrimp", however that is tagged."""
    return any(
        to.tag_ == "TO" and to.nbor(-1).pos_ not in ("ADJ", "NOUN")
        for to in children(word, "aux")
        if to.i > 0
    )


def _activity(verb: Token) -> Iterator[Target]:
    name, acted_on = lemma(verb), objects(verb)
    markers = ("in", "on", "at", "with", *(["from"] if name in ("buy", "order", "shop") else []))
    setting = [p for p in children(verb, "prep") if p.lower_ in markers]
    manner = [word.lower_ for word in verb.rights if word.lower_ in WORDS["manners"]]
    if manner and not acted_on:
        yield Target(verb, " ".join([_gerund(verb), *(p.lower_ for p in children(verb, "prt")), manner[0]]))
    elif name in WORDS["light_verbs"] and (acted_on or any(p.lower_ == "from" for p in setting)):
        places = (noun for p in setting[:1] if p.lower_ in ("at", "from") for noun in objects_of(p))
        yield from list(find_targets(acted_on)) or find_targets(places)
    elif name not in CUES["verbs"] and name not in WORDS["vague_verbs"]:
        act = " ".join([_gerund(verb), *(particle.lower_ for particle in children(verb, "prt"))])
        things = [
            t.text for noun in children(verb, "dobj") if is_noun(noun) for t in _named(noun) if t.head == noun
        ]
        if not things and setting and (name in WORDS["engaging_verbs"]):
            yield from find_targets(objects_of(setting[0]))
        elif things or (
            (name not in WORDS["engaging_verbs"] - WORDS["pastime_verbs"])
            and all(child.lower_ == "more" for child in children(verb, "dobj", "ccomp", "xcomp", "acomp"))
        ):
            yield Target(verb, " ".join([act, *things[:1]]))


def _gerund(verb: Token) -> str:
    if verb.lower_.endswith("ing") and verb.lower_ != lemma(verb):
        return verb.lower_
    doubled = re.sub(r"^([^aeiou]*[aeiou])([^aeiouwxy])$", r"\1\2\2", verb.lower_)
    return re.sub(r"(?<=[^eoy])e$", "", re.sub(r"ie$", "y", doubled)) + "ing"


def _named(noun: Token) -> Iterator[Target]:
    plausible = (
        is_noun(noun)
        or noun.pos_ in ("ADJ", "X")
        or noun.tag_ == "VBG"
        or is_mistagged(noun)
        or title_around(noun)
    )
    if (
        not plausible
        or noun.like_url
        or _is_someone_elses(noun)
        or (is_addressed(noun) and noun.ent_type_ == "PERSON")
    ):
        return
    phrase = noun_phrase(noun)
    if paired := _paired_modifiers(noun):
        shared = spelled(noun.doc[max(paired[-1].i + 1, phrase.start) : phrase.end])
        yield from (Target(noun, f"{spelled(noun_phrase(modifier))} {shared}") for modifier in paired)
    elif noun.ent_type_ in ("NORP", "LANGUAGE") and (
        shared_heads := [c for c in noun.conjuncts if lemma(c) in WORDS["broad_nouns"]]
    ):
        yield Target(noun, f"{spelled(phrase)} {shared_heads[0].lower_}")
    elif not _is_vague(noun, phrase):
        yield Target(noun, spelled(phrase), narrowed(phrase))
    elif lemma(noun) in WORDS["broad_nouns"] or lemma(noun) in ("place", "people"):
        inside = list(find_targets(contents(noun)))
        whole = narrowed(phrase)
        yield from inside or ([Target(noun, whole)] if whole else [])


def _described(placeholder: Token) -> Iterator[Target]:
    """The "spicy" of "anything spicy"."""
    for item in (
        item
        for adjective in children(placeholder, "amod", "compound", "nmod")
        for item in list_items(adjective)
    ):
        if item.head.lower_ not in WORDS["vague_modifiers"] and item.head.lower_ != "related":
            yield Target(item.head, spelled(noun_phrase(item.head)), excepted=item.excepted)
    yield from find_targets(contents(placeholder))


def _paired_modifiers(noun: Token) -> list[Token]:
    """Both halves of "Thai and Indian food"."""
    for modifier in children(noun, "amod", "nmod", "compound"):
        pair = [
            m
            for m in (modifier, *modifier.conjuncts)
            if m.i < noun.i and m.lower_ not in WORDS["vague_modifiers"]
        ]
        if len(pair) > 1:
            return sorted(pair)
    return []


def _is_someone_elses(noun: Token) -> bool:
    return any(owner.lower_ in ("your", "his", "her", "their", "its") for owner in children(noun, "poss"))


def _is_vague(noun: Token, phrase: Span) -> bool:
    if not any(map(str.isalpha, phrase.text)) or phrase.text.lower() in WORDS["vague_nouns"]:
        return True
    if noun.lower_ in WORDS["chatter"] or noun.lower_.strip("-") in WORDS["vague_modifiers"]:
        return True
    if lemma(noun) in WORDS["talk_nouns"] or noun.ent_type_ in (
        "TIME",
        "MONEY",
        "PERCENT",
        "QUANTITY",
        "ORDINAL",
    ):
        return len(phrase) == 1 or noun.pos_ != "PROPN"
    if noun.pos_ == "PROPN":
        return False
    pointed_at = any(det.lower_ in ("this", "that", "these", "those") for det in children(noun, "det"))
    general = all(
        lemma(t) in WORDS["vague_nouns"] or lemma(t) in WORDS["broad_nouns"] or t.is_stop for t in phrase
    )
    return general or (pointed_at and len(phrase) == 1)

"""Rules for where people live and work, and what they did when. Each looks at one token."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from personagraph.extractors.english import clauses
from personagraph.extractors.english.clauses import children, clause_of, is_negated, lemma
from personagraph.extractors.english.lexicon import RELATIONS, WORDS
from personagraph.extractors.english.people import name_at, who
from personagraph.extractors.english.targets import objects_of
from personagraph.extractors.nouns import is_noun, noun_phrase, spelled

if TYPE_CHECKING:
    from spacy.tokens import Token

PLACE_RELATIONS = ("lives_in", "comes_from", "born_in", "grew_up_in")
JOB_NOUNS = ("job", "position", "role", "internship")


class Assertion(NamedTuple):
    verb: Token
    subject: str
    relation: str
    value: str
    withdrawn: bool = False


def is_planned(verb: Token) -> bool:
    """As in "I will move" and "I hope to move"; but not "I started working"."""
    above = list(clauses.governors(verb))
    hoped = any(
        v.dep_ == "xcomp" and lemma(v.head) not in ("start", "begin", "use", "stop", "quit") for v in above
    )
    return hoped or bool(clauses.modals(verb))


def has_happened(verb: Token) -> bool:
    return any(v.tag_ in ("VBD", "VBN") for v in clauses.governors(verb)) and not is_negated(verb)


def situation(preposition: Token, speaker: str) -> Iterator[Assertion]:
    """I live in X. Tomas moved to X."""
    if preposition.dep_ not in ("prep", "agent") or not (
        subject := who(clauses.subject(verb := _verb_of(preposition)), speaker)
    ):
        return
    phrase = f"{lemma(verb)} {preposition.lower_}"
    if relation := RELATIONS["states"].get(phrase):
        ended = is_negated(verb) or _is_past(verb) or lemma(verb.head) in ("stop", "quit")
    elif (relation := RELATIONS["changes"].get(phrase)) and has_happened(verb):
        ended = relation.startswith("-")
    else:
        return
    for value in _values(preposition, relation.lstrip("-")):
        yield Assertion(verb, subject, relation.lstrip("-"), value, ended)


def _verb_of(preposition: Token) -> Token:
    """The "at" of "I work as a nurse at X" may hang on the nurse."""
    head = preposition.head
    on_role = (
        head.dep_ == "pobj"
        and head.head.lower_ in ("as", "from", "at")
        and preposition.lower_ in ("at", "to", "as")
    )
    return head.head.head if on_role else head.head if head.dep_ == "advmod" else head


def _is_past(verb: Token) -> bool:
    finished = verb.tag_ == "VBD" or any(aux.tag_ == "VBD" for aux in children(verb, "aux", "auxpass"))
    return finished or clauses.is_past_habit(verb)


def _values(preposition: Token, relation: str) -> Iterator[str]:
    for noun in objects_of(preposition)[:1]:
        is_named = noun.pos_ == "PROPN" or noun.is_title
        needs_name = relation in PLACE_RELATIONS or (
            relation == "works_at" and preposition.lower_ in ("for", "with")
        )
        vague = (
            noun.ent_type_ in ("DATE", "TIME") or lemma(noun) in WORDS["vague_nouns"] or noun.lower_ == "home"
        )
        if is_noun(noun) and not vague and (is_named or not needs_name or lemma(noun) in WORDS["employers"]):
            owners = [o.left_edge.i for o in children(noun, "poss") if is_noun(o) and not children(o, "poss")]
            phrase = noun_phrase(noun)
            yield spelled(
                noun.doc[min([phrase.start, *(i + (noun.doc[i].pos_ == "DET") for i in owners)]) : phrase.end]
            )


def job(noun: Token, speaker: str) -> Iterator[Assertion]:
    """Tomas got a job at X. I lost my job at X."""
    if lemma(noun) not in JOB_NOUNS or not (
        subject := who(clauses.subject(verb := clause_of(noun)), speaker)
    ):
        return
    lost = lemma(verb) in ("lose", "quit", "leave") and has_happened(verb)
    gained = lemma(verb) in ("get", "land", "start", "take", "accept", "find", "move") and has_happened(verb)
    if not (lost or gained or (clauses.is_speakers_own(noun) and not _is_past(verb) and subject == speaker)):
        return
    links = [p for p in (*noun.rights, *verb.rights) if p.i > noun.i and p.lower_ in RELATIONS["jobs"]]
    links += [p for link in links for n in link.rights for p in n.rights if p.lower_ in RELATIONS["jobs"]]
    for link in links:
        relation = RELATIONS["jobs"][link.lower_]
        yield from (Assertion(verb, subject, relation, value, lost) for value in _values(link, relation))
    if lost and not links:
        yield Assertion(verb, subject, "works_at", "", withdrawn=True)


def occupation(noun: Token, speaker: str) -> Iterator[Assertion]:
    """I am a nurse at X."""
    if lemma(noun) not in WORDS["occupations"] or noun.tag_ == "NNS":
        return
    verb = clause_of(noun)
    is_said = (noun.dep_ == "attr" and lemma(verb) in ("be", "become")) or clauses.is_speakers_role(noun)
    if is_said and (subject := who(clauses.subject(verb), speaker)) and not children(noun, "poss"):
        ended = noun.dep_ == "attr" and (is_negated(noun) or (_is_past(verb) and lemma(verb) == "be"))
        start = min(word.i for word in (noun, *children(noun, "compound")))
        yield Assertion(verb, subject, "works_as", spelled(noun.doc[start : noun.i + 1]), ended)
        for link in (p for p in children(noun, "prep") if p.lower_ == "at"):
            yield from (
                Assertion(verb, subject, "works_at", value, ended) for value in _values(link, "works_at")
            )


def departure(verb: Token, speaker: str) -> Iterator[Assertion]:
    """I left X. I joined X."""
    if (
        lemma(verb) in ("leave", "quit", "join")
        and has_happened(verb)
        and (subject := who(clauses.subject(verb), speaker))
    ):
        for noun in children(verb, "dobj"):
            if (name := name_at(noun)) and (lemma(verb) != "join" or noun.ent_type_ == "ORG"):
                yield Assertion(verb, subject, "works_at", name, lemma(verb) != "join")


def identity(word: Token, speaker: str) -> Iterator[Assertion]:
    """My name is X. I am 34 years old."""
    verb = word.head
    if word.lower_ == "name" and clauses.is_speakers_own(word) and lemma(verb) == "be":
        yield from (
            Assertion(verb, speaker, "is_named", n)
            for a in children(verb, "attr", "acomp")
            if (n := name_at(a))
        )
    if word.lower_ == "old" and word.i > 1 and word.nbor(-1).lower_ == "years" and word.nbor(-2).like_num:
        subject = who(clauses.subject(verb), speaker)
        if subject and lemma(verb) == "be" and not _is_past(verb):
            yield Assertion(verb, subject, "is_aged", word.nbor(-2).text)

"""Who or what a phrase stands for: the speaker, a name, or "my brother Tomas"."""

from __future__ import annotations

from typing import TYPE_CHECKING

from personagraph.extractors.english import clauses
from personagraph.extractors.english.clauses import children, lemma
from personagraph.extractors.english.lexicon import WORDS
from personagraph.records.extraction import THE_USER

if TYPE_CHECKING:
    from spacy.tokens import Token

SAME_RELATION = {
    "mum": "mother",
    "mom": "mother",
    "dad": "father",
    "kid": "child",
    "grandma": "grandmother",
    "grandpa": "grandfather",
    "neighbor": "neighbour",
    "coworker": "colleague",
}


def kind_of(noun: Token) -> str:
    return SAME_RELATION.get(lemma(noun), lemma(noun))


def name_at(token: Token) -> str | None:
    """The run of capitalised words that the token is in."""
    if not _is_name_part(token):
        return None
    start, end = token.i, token.i + 1
    while (
        start > token.sent.start
        and _is_name_part(token.doc[start - 1])
        and token.doc[start - 1].pos_ == "PROPN"
    ):
        start -= 1
    while end < token.sent.end and _is_name_part(token.doc[end]):
        end += 1
    return token.doc[start:end].text


def name_of(noun: Token) -> str | None:
    """From "my dog Rex", "a dog called Rex", "my dog's name is Rex" or "I named my dog Rex"."""
    words = [token for token in noun.doc[noun.i + 1 : noun.sent.end] if token.text != ","][:5]
    owner = next(iter(children(noun, "poss")), None)
    for count, word in enumerate(words):
        if name := name_at(word):
            lead = [token.lower_ for token in words[:count]]
            set_off = word.i == noun.i + 2 and not lead
            listed = set_off and any(t.lower_ in ("and", "or") or t.tag_ == "PRP" for t in words[1:2])
            is_copula = (
                lead == ["is"] and owner is not None and word.ent_type_ not in ("NORP", "GPE", "LANGUAGE")
            )
            return (
                name
                if (not lead and not listed) or is_copula or {"named", "called", "name"} & set(lead)
                else None
            )
        if word.lower_ not in ("is", "was", "'s", "named", "called", "name", "who", "whose"):
            break
    return None


def who(token: Token | None, speaker: str) -> str | None:
    """The subject of a claim, if the phrase is the speaker, one of their people, or a named person."""
    if token is None:
        return None
    if clauses.is_speaker(token):
        return speaker
    if clauses.is_speakers_own(token) and lemma(token) in WORDS["relations"]:
        return name_of(token) or (kind_of(token) if speaker == THE_USER else f"{speaker}'s {kind_of(token)}")
    if token.lower_ in ("he", "she"):
        earlier = [
            t for t in token.doc[: token.i] if clauses.is_speakers_own(t) and lemma(t) in WORDS["relations"]
        ]
        return who(earlier[0], speaker) if len(earlier) == 1 else None
    is_person = token.pos_ == "PROPN" or (token.is_title and token.pos_ == "NOUN" and not token.n_lefts)
    return name_at(token) if is_person else None


def _is_name_part(token: Token) -> bool:
    plain = token.lower_ in WORDS["chatter"] or token.is_stop or token.ent_type_ in ("DATE", "TIME")
    return token.text[0].isupper() and token.is_alpha and not plain

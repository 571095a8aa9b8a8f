"""What "it" and "them" point at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from personagraph.extractors.english.clauses import children
from personagraph.extractors.english.targets import thing_targets
from personagraph.extractors.nouns import is_noun

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

PLURAL = {"it": False, "that": None, "them": True, "they": True}
# A longer turn is about too many things to guess among.
MOST_SENTENCES_BEFORE = 3


def resolved(token: Token, before: Doc | None) -> Token:
    """The noun that a pronoun stands for, or else the token itself."""
    if token.lower_ not in PLURAL or _is_dummy(token) or (token.lower_ == "that" and token.dep_ != "pobj"):
        return token
    earlier = [
        token.doc[sentence.start : min(sentence.end, token.i)]
        for sentence in token.doc.sents
        if sentence.start <= token.i
    ]
    if not any(is_noun(word) for span in earlier for word in span) and before:
        sentences = list(before.sents)
        earlier = sentences if len(sentences) <= MOST_SENTENCES_BEFORE else sentences[-1:]
    nearest = next((span for span in reversed(earlier) if any(map(is_noun, span))), None)
    return (nearest and _topic(nearest, PLURAL[token.lower_])) or token


def _is_dummy(pronoun: Token) -> bool:
    """As in "I love it when it rains", "I like it here" and "it is great to see you"."""
    verb = pronoun.head
    tails = [
        t for t in verb.rights if t.i > pronoun.i and t.dep_ in ("advcl", "ccomp", "xcomp", "oprd", "advmod")
    ]
    inner = [t for complement in children(verb, "acomp") for t in complement.rights]
    causes = ("because", "so", "too", "though", "now", "anymore", "more", "much", "since", "as", "all")
    return bool(inner) or any(
        tail.left_edge.lower_ not in causes and tail.lower_ not in causes for tail in tails
    )


def _topic(span: Span, plural: bool | None) -> Token | None:
    """The first object, or else subject, that agrees in number and is worth naming."""

    def fits(noun: Token) -> bool:
        agrees = (
            plural in (None, noun.tag_ in ("NNS", "NNPS") or bool(noun.conjuncts))
            or noun.ent_type_ == "WORK_OF_ART"
        )
        return is_noun(noun) and agrees and noun.ent_type_ not in ("PERSON", "DATE", "TIME")

    def is_topic(noun: Token) -> bool:
        offered = noun.dep_ == "pobj" and noun.head.lower_ in ("about", "to", "of")
        return noun.dep_ == "dobj" or (offered and not is_noun(noun.head.head))

    nouns = [token for token in span if fits(token)]
    ranked = [*filter(is_topic, nouns), *(noun for noun in nouns if noun.dep_ in ("nsubj", "ROOT"))]
    return next((noun for noun in ranked[:1] if any(thing_targets(noun))), None)

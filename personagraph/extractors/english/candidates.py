"""Phrases in a reply that no rule accounts for, described for the classifier."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from personagraph.extractors.english import clauses, facts
from personagraph.extractors.english.clauses import children, clause_of, is_negated, lemma
from personagraph.extractors.english.cues import cue_at
from personagraph.extractors.english.lexicon import WORDS
from personagraph.extractors.english.questions import Asked
from personagraph.extractors.english.stated import Finding
from personagraph.extractors.english.targets import Target, thing_targets
from personagraph.extractors.nouns import is_addressed, is_noun, noun_phrase
from personagraph.text.phrases import phrase_key

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

# A reply answers the question at its start, and then moves on.
ANSWER_WORDS = 70
NEGATION_REACH = 6


class Candidate(NamedTuple):
    target: Target
    features: list[str]


def find_candidates(
    doc: Doc, before: Doc | None, asked: Asked, findings: Sequence[Finding]
) -> Iterator[Candidate]:
    """Only a reply to a question about tastes has any: elsewhere, a mere mention is no preference."""
    is_bare_list = not any(token.pos_ in ("VERB", "AUX") for token in doc)
    if not (before and asked.attitudes) or (is_bare_list and not asked.attitude):
        return
    taken = {phrase_key(finding.signal.target) for finding in findings}
    covered = {token.i for f in findings if f.head.doc is doc for token in noun_phrase(f.head)}
    offered = {lemma(token) for token in before}
    for token in doc[:ANSWER_WORDS]:
        if token.i in covered or not _may_be_wanted(token):
            continue
        for target in (
            t for t in thing_targets(token) if t.head == token and phrase_key(t.text) not in taken
        ):
            taken.add(phrase_key(target.text))
            around = [
                *_phrase_features(token),
                *_clause_features(clause_of(token)),
                *_neighbours(token, findings),
                f"offered={lemma(token) in offered}",
            ]
            yield Candidate(target, [*around, *_questions(token, asked)])


def _may_be_wanted(token: Token) -> bool:
    heads_a_phrase = is_noun(token) and not (token.dep_ == "compound" and is_noun(token.head))
    if not heads_a_phrase and not (
        token.pos_ == "ADJ" and token.dep_ in ("conj", "ROOT", "dobj", "pobj", "appos")
    ):
        return False
    verb = clause_of(token)
    doer = clauses.subject(verb)
    others = doer is not None and clauses.is_someone_else(doer)
    return (
        not others
        and not (
            _is_denied(token) or clauses.is_quoted(token) or facts.has_happened(verb) or is_addressed(token)
        )
        and not token.sent.text.rstrip().endswith("?")
        and not clauses.is_supposed(verb)
        and lemma(token) not in WORDS["relations"]
    )


def _phrase_features(noun: Token) -> Iterator[str]:
    phrase, first = noun_phrase(noun), _first_of_list(noun)
    yield f"tag={noun.tag_}"
    yield f"name={noun.ent_type_}"
    yield f"length={min(len(phrase), 3)}"
    yield f"listed={bool(noun.conjuncts)}"
    yield f"role={first.head.lower_ if first.dep_ == 'pobj' else first.dep_}"
    yield from (f"determiner={word.lower_}" for word in children(first, "det", "poss"))
    yield from (f"before={_shape(word)}" for word in noun.doc[noun.sent.start : phrase.start][-1:])
    yield from (f"after={_shape(word)}" for word in noun.doc[phrase.end : phrase.end + 1])


def _clause_features(verb: Token) -> Iterator[str]:
    doer = clauses.subject(verb)
    yield f"verb={lemma(verb) if verb.pos_ in ('VERB', 'AUX') else 'none'}"
    yield f"tense={verb.tag_}"
    yield f"doer={'none' if doer is None else _shape(doer)}"
    yield from (f"helper={lemma(word)}" for word in children(verb, "aux", "advmod", "acomp"))
    yield from (f"above={lemma(word)}" for word in list(verb.ancestors)[:1] if word.pos_ in ("VERB", "AUX"))


def _shape(word: Token) -> str:
    """No feature names a noun, so that what is learned on food and films carries over to other topics."""
    return word.lower_ if word.is_stop or word.is_punct else word.pos_


def _first_of_list(noun: Token) -> Token:
    while noun.dep_ in ("conj", "appos"):
        noun = noun.head
    return noun


def _is_denied(token: Token) -> bool:
    recent = token.doc[max(token.sent.start, token.i - NEGATION_REACH) : token.i]
    shunned = any((cue := cue_at(t, "verbs")) and cue.attitude.polarity == "dislike" for t in recent)
    return (
        shunned
        or is_negated(clause_of(token))
        or any(t.lower_ in WORDS["negations"] or t.lower_ in WORDS["denials"] for t in recent)
    )


def _neighbours(token: Token, findings: Sequence[Finding]) -> Iterator[str]:
    own = [f for f in findings if f.head.doc is token.doc and f.head.sent == token.sent]
    for finding in sorted(own, key=lambda f: abs(f.head.i - token.i))[:1]:
        distance = token.i - finding.head.i
        yield f"near {finding.signal.polarity}"
        side = "after" if distance > 0 else "before"
        yield f"near {finding.signal.polarity}, {side} by {min(abs(distance) // 3, 3)}"


def _questions(token: Token, asked: Asked) -> Iterator[str]:
    kinds = sorted({"allergy" if a.constraint else f"{a.polarity} {a.strength}" for a in asked.attitudes})
    verbless = not any(word.pos_ in ("VERB", "AUX") for word in token.sent)
    yield from (f"asked {kind}" for kind in kinds)
    yield f"asked only {asked.attitude and asked.attitude.polarity}, verbless={verbless}"
    yield f"first sentence={token.sent.start == 0}"

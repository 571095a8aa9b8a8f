"""Running the rules over a message, and turning their statements into signals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, NamedTuple

from personagraph.extractors.english import clauses, feelings, habits
from personagraph.extractors.english.clauses import children
from personagraph.extractors.english.cues import Statement
from personagraph.extractors.english.idioms import idioms
from personagraph.extractors.english.lexicon import WORDS, Attitude
from personagraph.extractors.english.pronouns import resolved
from personagraph.extractors.english.questions import Asked
from personagraph.extractors.english.refusals import refusals
from personagraph.extractors.english.replies import afterthoughts, short_answer
from personagraph.extractors.english.targets import Target, find_targets
from personagraph.records import Signal

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

RULES = (
    feelings.feeling,
    feelings.comparison,
    feelings.state,
    feelings.attitude_noun,
    feelings.favourite,
    feelings.verdict,
    habits.diet,
    habits.habit,
    habits.abstention,
    habits.stopping,
    habits.wish,
)
EMPHASIS = 0.1
# "I love the colours" is usually about one thing in view, and says less than "I love colours".
DEFINITE_SHARE = 0.6


class Finding(NamedTuple):
    """A signal, with the word that it is about."""

    signal: Signal
    head: Token


def by_rule(doc: Doc, before: Doc | None, asked: Asked) -> list[Finding]:
    parsed = [statement for token in doc if not token.is_punct for rule in RULES for statement in rule(token)]
    set_phrases = [statement for sentence in doc.sents for statement in idioms(sentence)]
    stated = [s for s in (*parsed, *set_phrases) if clauses.is_asserted(s.verb)]
    findings = [finding for statement in stated for finding in _findings(statement, before)]
    implied = [
        *refusals(doc, on_tastes=bool(findings or asked.attitudes)),
        *short_answer(doc, asked),
        *afterthoughts(stated),
    ]
    for finding in (finding for statement in implied for finding in _findings(statement, before)):
        if all(finding.head != other.head for other in findings):
            findings.append(finding)
    return findings


def _findings(statement: Statement, before: Doc | None) -> Iterator[Finding]:
    quote = statement.verb.sent.text.strip()
    if statement.name:
        targets = [Target(statement.about[0], statement.name)]
        yield from _replaced_diets(statement, targets[0], quote)
    else:
        targets = list(find_targets(resolved(token, before) for token in statement.about))
    for target in (target for target in targets if _fits(statement, target)):
        attitude = _attitude(statement, target)
        text = (_is_choosy(statement, attitude) and target.narrowed) or target.text
        among = None if target.excepted else statement.among
        yield Finding(Signal(text, quote=quote, favourite=among, **asdict(attitude)), target.head)


def _replaced_diets(statement: Statement, kept: Target, quote: str) -> Iterator[Finding]:
    if kept.text in WORDS["rival_diets"] and not statement.attitude.withdrawn:
        for rival in sorted(WORDS["rival_diets"] - {kept.text}):
            yield Finding(Signal(rival, quote=quote, **asdict(statement.attitude.ended())), kept.head)


def _is_choosy(statement: Statement, attitude: Attitude) -> bool:
    """To like "soup with noodles" is also to like soup. To dislike it, or to eat only that, is not."""
    only = any(adverb.lower_ in ("only", "exclusively") for adverb in children(statement.verb, "advmod"))
    return attitude.polarity == "dislike" or only


def _is_definite(target: Target) -> bool:
    return (
        target.head.pos_ != "PROPN"
        and bool(children(target.head, "det", "poss"))
        and any(
            word.lower_ in ("the", "this", "that", "these", "those", "my", "our")
            for word in target.head.lefts
        )
    )


def _is_refused(noun: Token) -> bool:
    """As in "I prefer no sugar", which is left to the refusals."""
    return any(word.lower_ in ("no", "neither") for word in noun.lefts)


def _fits(statement: Statement, target: Target) -> bool:
    """A wish to do something is a plan, and "the weather was great" a report. Neither is a taste."""
    if statement.form in ("feeling", "wish") and any(map(_is_refused, statement.about)):
        return False
    if statement.form == "wish":
        return target.head.pos_ not in ("VERB", "AUX") and not _is_definite(target)
    if target.head.pos_ == "PROPN":
        return True
    if statement.form == "verdict":
        return (
            not _is_definite(target) and statement.verb.tag_ != "VBD" and not _is_guessed(statement, target)
        )
    return not (_is_definite(target) and (statement.form == "interest" or statement.verb.tag_ == "VBG"))


def _is_guessed(statement: Statement, target: Target) -> bool:
    """A bare "It's great" praises too many kinds of thing, unless it answers a question about one."""
    by_pronoun = all(token.pos_ == "PRON" for token in statement.about)
    return by_pronoun and not target.head.sent.text.rstrip().endswith("?")


def _attitude(statement: Statement, target: Target) -> Attitude:
    attitude = statement.attitude.negated() if target.excepted else statement.attitude
    if clauses.is_past_habit(statement.verb):
        return attitude.ended()
    if attitude.constraint:
        return attitude
    adverbs = {adverb.lower_ for adverb in children(statement.verb, "advmod")}
    emphasis = bool(adverbs & WORDS["intensifiers"]) - bool(adverbs & WORDS["softeners"])
    share = DEFINITE_SHARE if _is_definite(target) and statement.form != "favourite" else 1
    return replace(attitude, strength=round(min(attitude.strength + EMPHASIS * emphasis, 0.95) * share, 2))

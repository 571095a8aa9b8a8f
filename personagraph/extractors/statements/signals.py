"""The user's own tastes and limits, as signals."""

import re
from collections.abc import Iterator
from dataclasses import replace

from personagraph.extractors.statements.spans import Message
from personagraph.models.reader import TaggedSpan
from personagraph.records import Polarity, Signal
from personagraph.text.foods import EXCLUSIVE_DIETS, IMPLIED, plain_words

POLARITIES: dict[str, Polarity] = {
    **dict.fromkeys(["like", "require", "practises"], "like"),
    **dict.fromkeys(["dislike", "avoid"], "dislike"),
}
# A passing wish, a plain statement, and a passionate one.
FAINT, PLAIN, STRONG = 0.25, 0.6, 0.85
FAVOURITE = RULE = 0.9
ALLERGY = 1.0
# A statement counts as minor from this probability on.
MIN_MINOR = 0.65

# A denial gives no memory, so the reader passes over it. But it ends the dislike that it names.
_DENIED_DISLIKE = re.compile(
    r"(?i)\bI (?:don't|do not) (?:hate|dislike) (\w+(?: \w+){0,2}?)(?= any ?more|[.,!]|$)"
)
_INTOLERANCE = re.compile(
    r"(?i)(?:severe |mild |bad )?(?!food|season|drug|skin|exercise|severe|mild|bad)(\w+(?: \w+)?)"
    r" (?:allerg(?:y|ies)|intoleran(?:ce|t)|malabsorption)"
)
_NOW = re.compile(r"(?i)\b(now|nowadays|these days|gone|went|turned|became|become|switched)\b")
_FAVOURITE = re.compile(
    r"(?i)\bfav(?:ou?rite|e)? ((?:(?!(?:is|was|are|has|would|of|to|and|in|for)\b)[a-z-]+ ?){1,2})"
)


def to_signals(message: Message) -> Iterator[Signal]:
    for span in (span for span in message.spans if span.owner is None):
        quote, ended, confidence = message.quote_of(span), span.ended >= 0.5, round(span.confidence, 2)
        if thing := ruled_out(span):
            strength = ALLERGY if span.relation == "has_condition" else RULE
            yield Signal(thing, "dislike", quote, strength, True, ended, confidence=confidence)
        elif span.relation in POLARITIES:
            signal = Signal(
                span.text, POLARITIES[span.relation], quote, withdrawn=ended, confidence=confidence
            )
            yield _graded(signal, span, message)
            if (
                span.relation == "require"
                and not ended
                and span.text.lower() in EXCLUSIVE_DIETS
                and _NOW.search(quote)
            ):
                former = (diet for diet in EXCLUSIVE_DIETS if diet not in message.words.lower())
                yield from (
                    Signal(diet, "like", quote, RULE, True, True, None, confidence) for diet in former
                )
    for denial in _DENIED_DISLIKE.finditer(message.words):
        yield Signal(denial[1], "dislike", message.text[slice(*denial.span())], withdrawn=True)


def _graded(signal: Signal, span: TaggedSpan, message: Message) -> Signal:
    if span.relation == "avoid" and span.strong >= 0.5:
        return replace(signal, strength=ALLERGY, constraint=True)
    if span.minor >= MIN_MINOR:
        return replace(signal, strength=FAINT)
    if span.relation in ("avoid", "require"):
        return replace(signal, strength=RULE, constraint=True)
    if span.relation == "like" and span.favourite >= 0.5:
        return replace(signal, strength=FAVOURITE, favourite=_category(span, message))
    passion = 0 if span.relation == "practises" else span.strong
    return replace(signal, strength=round(PLAIN + (STRONG - PLAIN) * passion, 2))


def ruled_out(span: TaggedSpan) -> str | None:
    """What "coeliac", "teetotal" or a "fructose intolerance" rules out."""
    if span.relation not in ("avoid", "require", "has_condition", "is_a"):
        return None
    if span.relation == "has_condition" and (named := _INTOLERANCE.fullmatch(span.text)):
        return named[1]
    return min(IMPLIED.get(" ".join(plain_words(span.text)), ()), default=None)


def _category(span: TaggedSpan, message: Message) -> str | None:
    """The words after "favourite", in the sentence or the question before it, if they name one thing."""
    start, end = message.sentence_of(span)
    for text in (message.words[start:end].replace(span.text, "."), message.before):
        if matches := _FAVOURITE.findall(text):
            category = str(matches[-1]).lower().strip()
            return None if re.search(r"[^s]s$|\b(thing|one|kind|type|part)\b", category) else category
    return None

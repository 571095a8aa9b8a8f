"""Whose each statement is. The reader says, unless capitals or the words next to it leave no doubt."""

import re
from collections.abc import Iterator

from personagraph.extractors.statements.roles import PRONOUNS, ROLES, fits_pronoun, is_name, role_of
from personagraph.extractors.statements.spans import Message
from personagraph.models.reader import TaggedSpan
from personagraph.text.periods import MONTHS, WEEKDAYS
from personagraph.text.terms import STOPWORDS

COMPANIONS = ("has_person", "has_pet")
NAMEABLE = (*COMPANIONS, "owns")
MAX_LEAD_CHARACTERS = 200

_BEFORE_NAME = re.compile(r",? (?:(?:is )?(?:called|named) )?")
_CAPITALIZED = re.compile(r" ([A-Z][^\W\dA-Z_]+)(?![\w-]| [A-Z])")
_GIVES = re.compile(
    r"\b(?:gave|give|got|get|bought|buy|teach\w*|taught|show\w*|made|make|told|cook\w*) \w+ $"
)
_NAMED_SUBJECT = re.compile(
    r"\b[a-z]+ ([A-Z][a-z]+) (?:lives|works|studies) (?:in|at|as|for) (?:an? |the )?$"
)
_IS_A = re.compile(r"\b(?:s?he|it)(?: is|'?s) an? $")
_FIRST_PERSON = re.compile(
    r"\bi(?: both| also| still)? (?:live|work|study|am|was)(?: in| at| as| for)?(?: an?| the)? $"
)


def with_owners(message: Message) -> Iterator[TaggedSpan]:
    """A pronoun becomes the one earlier person or pet that it fits. Otherwise it is left for the graph."""
    earlier: list[TaggedSpan] = []
    for span in _with_missed_names(message):
        if span.relation == "has_pet" and earlier and _IS_A.search(message.lead_of(span)):
            span = span._replace(relation="is_a", owner=earlier[-1].text)  # "He is a collie" is no second pet
        owner = span.owner if span.in_before else _owner(span, earlier, message)
        if (pronoun := (owner or "").lower()) in PRONOUNS:
            kinds = NAMEABLE if span.relation == "is_named" else COMPANIONS
            fitting = {e.text for e in earlier if e.relation in kinds and fits_pronoun(e.text, pronoun)}
            owner = fitting.pop() if len(fitting) == 1 else pronoun
        earlier = [*earlier[-8:], span] if span.relation in NAMEABLE else earlier
        yield span._replace(owner=owner)


def _with_missed_names(message: Message) -> Iterator[TaggedSpan]:
    """The reader sees no capitals, and so misses some names, as in "my dog Bosun"."""
    starts = {span.span[0] for span in message.spans if not span.in_before}
    for span in message.spans:
        yield span
        is_companion = span.relation == "has_pet" or (
            span.relation == "has_person" and role_of(span.text) in ROLES
        )
        found = (
            is_companion
            and span.text.islower()
            and not span.in_before
            and _CAPITALIZED.match(message.words, span.span[1])
        )
        if found and found.start(1) not in starts and not _GIVES.search(message.lead_of(span)):
            is_word = found[1].lower() in (*STOPWORDS, *MONTHS, *WEEKDAYS)
            yield from [
                span._replace(relation="is_named", text=found[1], span=found.span(1), owner=span.text)
            ] * (not is_word)


def _owner(span: TaggedSpan, earlier: list[TaggedSpan], message: Message) -> str | None:
    if span.relation == "is_named" and earlier and not earlier[-1].in_before:
        is_next_to_role = _BEFORE_NAME.fullmatch(message.words, earlier[-1].span[1], span.span[0])
        return earlier[-1].text if is_next_to_role else span.owner
    start = max(message.sentence_of(span)[0], span.span[0] - MAX_LEAD_CHARACTERS)
    lead = message.words[start : span.span[0]].lower()
    if not span.owner or _FIRST_PERSON.search(lead):
        return None
    if (named := _NAMED_SUBJECT.search(message.words, start, span.span[0])) and is_name(span.owner):
        return named[1]
    pronouns: list[str] = re.findall(r"\b(?:he|she)\b", lead)
    if pronouns and not fits_pronoun(span.owner, pronouns[-1]) and span.owner.lower() not in lead:
        return pronouns[-1]  # "he" is no daughter
    theirs = (
        e.text for e in earlier if e.relation in COMPANIONS and f"{span.owner}'s {e.text}".lower() in lead
    )
    return next(theirs, span.owner)  # "my sister's husband" is not the sister

"""Facts about the writer and the people and pets around them, as claims."""

import re
from collections.abc import Iterator
from datetime import datetime

from personagraph.extractors.statements.dates import due_date, since_when
from personagraph.extractors.statements.owners import COMPANIONS, NAMEABLE, with_owners
from personagraph.extractors.statements.roles import (
    PRONOUNS,
    ROLES,
    is_name,
    role_of,
    usual_word,
)
from personagraph.extractors.statements.signals import MIN_MINOR, ruled_out
from personagraph.extractors.statements.spans import Message
from personagraph.models.reader import TaggedSpan
from personagraph.records import Claim
from personagraph.records.extraction import THE_USER

# The user's own tastes are signals. Anybody else's are facts, in these relations.
TASTE_RELATIONS = {"like": "likes", "dislike": "dislikes", "avoid": "avoids", "require": "requires"}
ANY_ROLE = "has_person"

# The reader has one relation for an origin. These words before it tell which kind it is.
_ORIGIN_LEADS = {
    r"\bborn (?:and \w+ )?in $": "born_in",
    r"\b(?:gr[eo]w(?:ing)? up|raised) in $": "grew_up_in",
}
# Where a job ends and no employer is named, the reader marks the words that say so.
_NO_EMPLOYER = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:job|role|position|employment|retire(?:d|ment)?|laid off|layoffs?|fired"
    r"|sack(?:ed)?|quit|resigned|redundan(?:t|cy)|dismissed|terminated|canned|axed)"
    r"|(?:out of )?work(?:ing)?|let (?:\w+ )?go|career|contract|between jobs"
)
_ANOTHER_JOB = re.compile(r"\b(?:old|previous|last|first|second|side|summer|weekend) (?:job|role|position)\b")


def to_claims(message: Message, speaker: str, time: datetime | None) -> Iterator[Claim]:
    """Dates such as "last week" are read against `time`."""
    spans = list(with_owners(message))
    names = _names(spans)
    for span in spans:
        subject = _subject(span.owner, speaker, spans, names, message)
        is_own_taste = span.relation in TASTE_RELATIONS and subject == THE_USER
        is_minor = span.minor >= MIN_MINOR and not (span.text.lower() in names or span.relation == "avoid")
        if not (is_own_taste or is_minor or (span.relation == "is_named" and span.owner)):
            quote, since, ended = message.quote_of(span), since_when(message, span, time), span.ended >= 0.5
            confidence, due = round(span.confidence, 2), due_date(message, span, time)
            for whose, relation, value in _triples(subject, span, names.get(span.text.lower(), []), message):
                is_withdrawn = ended and whose == subject and not relation.startswith(("did", "has_ex_"))
                yield Claim(whose, relation, value, quote, since, is_withdrawn, confidence, due)
            if (
                span.relation in ("has_condition", "is_a")
                and subject != THE_USER
                and (thing := ruled_out(span))
            ):
                yield Claim(subject, "avoids", thing, quote, since, ended, confidence)
            if ended and span.relation == "studies_at":
                yield Claim(subject, "studied_at", span.text, quote, confidence=confidence)


def _names(spans: list[TaggedSpan]) -> dict[str, list[str]]:
    """The names that the message gives to each person, pet or thing, by the word for it."""
    names: dict[str, list[str]] = {}
    for span in spans:
        if span.relation == "is_named" and span.owner:
            names.setdefault(span.owner.lower(), []).append(_as_name(span.text))
    return names


def _subject(
    owner: str | None, speaker: str, spans: list[TaggedSpan], names: dict[str, list[str]], message: Message
) -> str:
    """Whom a span with this owner is about: a name, or else a role such as "sister" or "sister's husband"."""
    if owner is None or owner in PRONOUNS:
        return owner or speaker
    if len(named := names.get(owner.lower(), [])) == 1:
        return named[0]
    introduced = next(
        (s for s in spans if s.relation in NAMEABLE and s.text == owner and not s.ended >= 0.5), None
    )
    is_possessed = re.search(
        rf"(?i)\b(my|our|the|your|his|her|a) (\w+ )?{re.escape(owner)}\b", f"{message.before} {message.words}"
    )
    if is_name(owner) or not (introduced or is_possessed or role_of(owner) in ROLES):
        return _as_name(owner.removesuffix("'s"))
    if introduced and introduced.owner and introduced.owner not in PRONOUNS:
        speaker = _subject(introduced.owner, speaker, [], names, message)
    return usual_word(owner) if speaker == THE_USER else f"{speaker}'s {usual_word(owner)}"


def _triples(
    subject: str, span: TaggedSpan, names: list[str], message: Message
) -> Iterator[tuple[str, str, str]]:
    relation, value, ended = TASTE_RELATIONS.get(span.relation, span.relation), span.text, span.ended >= 0.5
    is_role = role_of(value) in ROLES or re.search(
        r"\b(my|our|the|his|her|an?) (\w+ )?$", message.lead_of(span)
    )
    if (
        relation in COMPANIONS
        and ended
        and not names
        and (is_name(value) or not (is_role or relation == "has_pet"))
    ):
        yield subject, ANY_ROLE, _as_name(value)  # "Rex died": only the graph knows who that was
    elif relation == "has_person":
        if names or not is_name(value):
            role = role_of(value)
            yield from ((subject, f"has_{role}", name) for name in names or [role.replace("_", "-")])
    elif relation in NAMEABLE:
        kind = usual_word(value) if relation == "has_pet" else value
        yield from ((subject, relation, name) for name in names or [kind])
        yield from ((name, "is_a", kind) for name in names)
    elif relation in ("works_at", "works_as") and _NO_EMPLOYER.fullmatch(value):
        if ended and not _ANOTHER_JOB.search(message.lead_of(span) + value.lower()):
            yield from ((subject, each, "") for each in ("works_at", "works_as"))  # whichever job it was
    elif relation == "comes_from":
        kinds = (kind for words, kind in _ORIGIN_LEADS.items() if re.search(words, message.lead_of(span)))
        yield subject, next(kinds, relation), value
    elif relation == "is_aged":
        yield subject, relation, re.sub(r"(?i)[ -]?(years?|yrs?|y/?o)([ -]old)?$", "", value) or value
    else:
        yield subject, relation, _as_name(value) if relation == "is_named" else value


def _as_name(text: str) -> str:
    return text.title() if text.islower() else text

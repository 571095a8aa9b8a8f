"""Preferences and facts, in words."""

import re
from collections.abc import Iterable

from personagraph.graph.facts import DID, FAVOURITE_PREFIX
from personagraph.records import Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.text.formatting import format_date

PAST_TENSE = {
    **{f"{verb}s": f"{verb}d" for verb in ("like", "dislike", "require", "live", "use", "practise")},
    "must": "had to",
    "works": "worked",
    "studies": "studied",
    "owns": "owned",
    "avoids": "avoided",
    "takes": "took",
    "plans": "planned",
    "speaks": "spoke",
    "asks": "asked",
    "has": "had",
    "is": "was",
}
WORDINGS = {
    "has_condition": "has {}",
    "instructs": "asks of the assistant: {}",
    "is_a": "is: {}",
    "is_aged": "is {}",
    "plans": "plans: {}",
}
# A job that ends so is a field of work: "marketing", "finance", "sales".
FIELD_ENDINGS = ("ing", "nce", "ment", "tion", "ics", "sales", "ity", "care", "IT", "HR", "tech", "retail")


def attitude(preference: Preference) -> str:
    """The verb for a preference: "likes", "dislikes", "requires" or "must avoid"."""
    if preference.constraint:
        return "requires" if preference.polarity == "like" else "must avoid"
    return f"{preference.polarity}s"


def describe_fact(fact: Fact, *, with_subject: bool = True) -> str:
    """The fact as a phrase. The user's own facts have no subject: "lives in Porto"."""
    relation = fact.relation.replace("_", " ")
    if fact.relation == DID:
        text = f"{fact.value} (around {format_date(fact.since)})" if fact.since else fact.value
    elif fact.relation.startswith(FAVOURITE_PREFIX):
        text = f"{relation} is {fact.value}"
    elif fact.relation in WORDINGS:
        text = WORDINGS[fact.relation].format(fact.value)
    elif fact.relation.startswith("has_"):
        kind = fact.relation.removeprefix("has_").replace("_", "-")
        text = f"has {_with_article(kind)}" + f", {fact.value}" * (kind != fact.value)
    elif fact.relation == "works_as":
        text = f"works {'in' if fact.value.endswith(FIELD_ENDINGS) else 'as'} {_with_article(fact.value)}"
    else:
        text = f"{relation} {fact.value}"
    return text if fact.subject == THE_USER or not with_subject else f"{fact.subject} {text}"


def _with_article(noun: str) -> str:
    if noun.endswith(FIELD_ENDINGS) and noun != "sibling":
        return noun
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def describe_change(ended: Preference | Fact) -> str:
    """An ended preference or fact as a phrase: "lived in Leeds until 7 Jul 2025"."""
    present = describe_fact(ended) if isinstance(ended, Fact) else f"{attitude(ended)} {ended.target}"
    past = re.sub(rf"\b({'|'.join(PAST_TENSE)})\b", lambda verb: PAST_TENSE[verb[0]], present, count=1)
    return f"{past} until {format_date(ended.until)}" if ended.until else f"{past} earlier"


def uncited(text: str, ids: Iterable[str]) -> str:
    """The text without its citations of these events, which could pass for a context's numbers."""
    known = set(ids)
    return re.sub(r" \[([^\[\]]+)\]", lambda found: "" if found[1] in known else found[0], text)

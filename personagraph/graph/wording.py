"""Preferences and facts, in words."""

import re

from personagraph.graph.facts import DEED, FAVOURITE
from personagraph.records import Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.text.prose import day

PAST = {
    **{f"{verb}s": f"{verb}d" for verb in ("like", "dislike", "require", "live")},
    "must": "had to",
    "works": "worked",
    "studies": "studied",
    "owns": "owned",
    "has": "had",
    "is": "was",
}


def attitude(preference: Preference) -> str:
    if preference.constraint:
        return "requires" if preference.polarity == "like" else "must avoid"
    return f"{preference.polarity}s"


def describe_fact(fact: Fact) -> str:
    """The user's own facts go without a subject: "lives in Porto"."""
    relation = fact.relation.replace("_", " ")
    if fact.relation == DEED:
        told = f"{fact.value} (around {day(fact.since)})" if fact.since else fact.value
    elif fact.relation.startswith(FAVOURITE):
        told = f"{relation} is {fact.value}"
    elif fact.relation.startswith("has_"):
        kind = relation.removeprefix("has ")
        told = f"has a {kind}" if kind == fact.value else f"has a {kind}, {fact.value}"
    elif fact.relation == "works_as":
        told = f"works as {'an' if fact.value[:1].lower() in 'aeiou' else 'a'} {fact.value}"
    else:
        told = f"{relation} {fact.value}"
    return told if fact.subject == THE_USER else f"{fact.subject} {told}"


def describe_change(ended: Preference | Fact) -> str:
    present = describe_fact(ended) if isinstance(ended, Fact) else f"{attitude(ended)} {ended.target}"
    was = re.sub(rf"\b({'|'.join(PAST)})\b", lambda verb: PAST[verb[0]], present, count=1)
    return f"{was} until {day(ended.until)}" if ended.until else f"{was} earlier"

"""Preferences and facts, in words."""

from personagraph.graph.facts import DEED, FAVOURITE
from personagraph.records import Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.text.prose import day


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
    if isinstance(ended, Fact):
        was = f"“{describe_fact(ended)}” held"
    else:
        past = {
            "requires": "required",
            "must avoid": "had to avoid",
            "likes": "liked",
            "dislikes": "disliked",
        }
        was = f"{past[attitude(ended)]} {ended.target}"
    return f"{was} until {day(ended.until)}" if ended.until else f"{was} earlier"

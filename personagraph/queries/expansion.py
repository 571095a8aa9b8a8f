"""Following roles through the user's facts: "my brother" is Tomas, and "my brother's dog" is Rex."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import compress, islice
from typing import NamedTuple

import regex

from personagraph.extractors.statements.roles import is_name, role_of, usual_word
from personagraph.graph import UserGraph
from personagraph.graph.descriptions import describe_fact
from personagraph.graph.facts import DID, FAVOURITE_PREFIX
from personagraph.graph.facts.values import kinds_of, roles_within
from personagraph.models.embedders import Embed
from personagraph.records import Fact
from personagraph.records.extraction import THE_USER
from personagraph.text.terms import STOPWORDS, terms, words

# "Bike" and "bicycle" reach this cosine; "brother" and "sister" do not.
SYNONYM_COSINE = 0.8
MAX_PHRASES = 6
MAX_EVENTS_WITH_ROLE = 30

# How a question may refer to the value of a relation.
ROLES = {
    "lives_in": ("city", "town", "village", "neighbourhood"),
    "comes_from": ("hometown", "homeland"),
    "born_in": ("birthplace",),
    "grew_up_in": ("hometown",),
    "works_at": ("employer", "company", "workplace", "firm"),
    "works_as": ("profession", "occupation"),
    "studies_at": ("school", "university", "college", "uni"),
    "studied_at": ("school", "university", "college", "uni"),
    "takes": ("medicine", "medication"),
    "has_pet": ("pet",),
}

_POSSESSED = re.compile(
    r"(?i)(?<![\w-])(?:my|our|(?P<owner>[\w-]+)(?:['’]s|(?<=s)['’]))(?= (?P<rest>[\w-]+(?: [\w-]+){0,2}))"
)
_OWN = r"\b(?i:my|our) |^|(?<=[.!] )"  # a note leaves out its "my"
_MODIFIERS = r"(?:(?!(?i:old|ex|former|his|her|their|the|an?)\b)\w{1,20} ){0,2}"
_WORD = r"\p{Lu}[\p{L}-]{1,30}"
_NAME = rf"\b(?P<name>(?:(?:Dr|Mrs?|Ms|Prof)\.? )?{_WORD}(?: {_WORD})?)(?![\w'’])"
_OWNER, _ROLE = "\ue000", "\ue001"  # characters for private use


def _apposition(whose: str) -> regex.Pattern[str]:
    role = rf"(?:{whose}){_MODIFIERS}{_ROLE}++"
    after = rf"{role}[,:]? \(?(?:is (?:now )?(?:called |named )?)?{_NAME}"
    return regex.compile(rf"{after}|{_NAME}(?:, | \(| is )(?=[mo]){role}")


# By whether the user is among the owners.
_APPOSITION = {False: _apposition(f"{_OWNER}++ "), True: _apposition(f"{_OWN}|{_OWNER}++ ")}


class Expansion(NamedTuple):
    """The question's `word` refers to `name`, according to a fact or else to the words of an event."""

    word: str
    name: str
    reason: str
    event: str


def find_expansions(query: str, graph: UserGraph, owner: str, embed: Embed, *, past: bool) -> list[Expansion]:
    """The names for what follows "my" or a possessive. "My" stands for `owner`.

    Whoever holds a role is meant before whoever held it, unless the question is about the `past` holder.
    """
    found: list[Expansion] = []
    tiers = [
        [f for f in facts if "favo" in query.lower() or not f.relation.startswith(FAVOURITE_PREFIX)]
        for facts in (graph.fact_state[::-1] if past else graph.fact_state)
    ]
    for match in islice(_POSSESSED.finditer(query), MAX_PHRASES):
        owners = [owner]
        if before := match["owner"]:
            is_named = is_name(before) and before.lower() not in STOPWORDS
            owners = [e.name for e in found if e.word == before.lower()] or [before] * is_named
        if owners and (possessed := [word for word in words(match["rest"]) if word not in STOPWORDS]):
            by_facts = (_by_facts(possessed, owners, facts, graph, embed) for facts in tiers)
            found += next((each for each in by_facts if each), []) or _by_apposition(possessed, owners, graph)
    return list({expansion.name: expansion for expansion in found}.values())


def _by_facts(
    possessed: list[str], owners: Collection[str], facts: list[Fact], graph: UserGraph, embed: Embed
) -> list[Expansion]:
    """For the first of the words that is a role of the owners', or a synonym of one."""
    keys = set(map(graph.resolver.key, owners))
    subjects = {name for name in {fact.subject for fact in facts} if graph.resolver.key(name) in keys}
    if not (roles := list(_roles((fact for fact in facts if fact.subject in subjects), graph))):
        return []
    is_synonym = embed(possessed) @ embed([role for role, _ in roles]).T >= SYNONYM_COSINE
    for word, synonyms in zip(possessed, is_synonym, strict=True):
        forms = word, role_of(word), *roles_within(word)
        meant = [fact for role, fact in roles if role in forms]
        if meant := meant or [fact for _, fact in compress(roles, synonyms)]:
            return [
                Expansion(word, f.value, describe_fact(f), graph.event_naming(f.value, f.evidence))
                for f in meant
            ]
    return []


def _roles(facts: Iterable[Fact], graph: UserGraph) -> Iterator[tuple[str, Fact]]:
    """Each word by which a question may refer to the name in a fact."""
    kinds = {fact.subject: fact.value for fact in graph.facts if fact.relation == "is_a"}
    for fact in (fact for fact in facts if fact.relation not in (DID, "has_condition")):
        names_role = fact.relation.startswith(("has_", FAVOURITE_PREFIX))
        stated, kind = fact.relation.rpartition("_")[2] if names_role else "", kinds.get(fact.value, "")
        is_thing = fact.relation in ("has_pet", "owns")
        if fact.value != stated and (not is_thing or kind or not fact.value.islower()):
            known = sorted(kinds_of(kind) | kinds_of(fact.value)) if is_thing else []
            roles = [*ROLES.get(fact.relation, ()), stated, kind.rpartition(" ")[2], *known]
            yield from ((role, fact) for role in dict.fromkeys(roles) if role)


def _by_apposition(possessed: list[str], owners: Collection[str], graph: UserGraph) -> list[Expansion]:
    """The latest name that stands beside the role, for a role that no fact has: "my gym, Ironworks"."""
    for word in possessed:
        postings = map(graph.keywords.rows_with, terms(f"{word} {usual_word(word)}"))
        rows = {row for own in postings for row in own[-MAX_EVENTS_WITH_ROLE:].tolist()}
        for row in sorted(rows, reverse=True):
            if not (graph.visible[row] and graph.features.by_user[row]):
                continue
            entry = graph.history[row]
            for match in _APPOSITION[THE_USER in owners].finditer(_marked(entry.text, word, owners)):
                if (name := match["name"]).lower() not in STOPWORDS and _is_entity(name, graph):
                    return [Expansion(word, name, f"“{entry.text[slice(*match.span())]}”", entry.event.id)]
    return []


def _marked(text: str, role: str, owners: Collection[str]) -> str:
    """The text with marks in place of the role and of its owners, so that one pattern serves for any."""
    for owner in (owner for owner in owners if owner != THE_USER):
        for phrase in (f"{owner}'s", f"{owner}’s"):
            text = text.replace(phrase, _OWNER * len(phrase))
    forms = "|".join(map(re.escape, (role, usual_word(role))))
    return re.sub(rf"(?i)(?:{forms})\b", lambda found: _ROLE * len(found[0]), text)


def _is_entity(name: str, graph: UserGraph) -> bool:
    keys = map(graph.resolver.key, (name, name.rpartition(" ")[2]))
    return any(key in graph.entities.column_of for key in keys)

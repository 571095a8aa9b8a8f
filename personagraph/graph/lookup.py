"""Looking up facts by a pattern, and entities by a name or a role."""

import re
from collections.abc import Collection
from typing import NamedTuple

from personagraph.extractors.statements.claims import ANY_ROLE
from personagraph.extractors.statements.roles import is_name, role_of, usual_word
from personagraph.graph.facts.people import is_possession
from personagraph.graph.facts.relations import is_companion
from personagraph.graph.facts.values import activity, kinds_of
from personagraph.graph.user_graph import UserGraph
from personagraph.records import EntityDetails, Event, Fact, InputError, Preference, Records
from personagraph.records.extraction import THE_USER
from personagraph.text.terms import phrase_key

_POSSESSIVE = re.compile(r"(?i)^(?:my|our) ")


class FactPattern(NamedTuple):
    """A fact must meet each part that is given."""

    subject: str | None = None
    relation: str | None = None
    value: str | None = None
    topics: Collection[str] | None = None


def find_facts(graph: UserGraph, pattern: FactPattern, history: bool) -> list[Fact]:
    """A value also matches as whole words of a longer one: "Japan" finds a trip to Japan."""
    key_of, (subject, relation, value, topics) = graph.resolver.key, pattern
    subjects = set(map(key_of, [*names_for(graph, subject), _bare_role(subject)])) if subject else None
    values = set(map(key_of, names_for(graph, value))) if value else None
    return [
        fact
        for fact in graph.fact_state.select(history)
        if (relation in (None, fact.relation) or (relation == ANY_ROLE and _is_person(fact.relation)))
        and (topics is None or fact.topic in topics)
        and (subjects is None or key_of(fact.subject) in subjects)
        and (
            values is None
            or key_of(fact.value) in values
            or f" {phrase_key(value or '')} " in f" {phrase_key(fact.value)} "
        )
    ]


def names_for(graph: UserGraph, phrase: str) -> list[str]:
    """Whom or what a phrase stands for: those who hold the role or last held it, or else the phrase."""
    word = _POSSESSIVE.sub("", phrase.strip())
    for facts in graph.fact_state:
        if holders := _holders(facts, [*graph.facts, *facts], role_of(word)):
            return holders
    is_user = word.lower() in (THE_USER, "me", "i")
    return [THE_USER if is_user else usual_word(word) if _is_role(graph, word) else word]


def entity_details(graph: UserGraph, name: str) -> EntityDetails:
    key_of, names = graph.resolver.key, names_for(graph, name)
    if len(named := [each for each in names if not each.islower()] or names) > 1:
        raise InputError(f"{name!r} may be {' or '.join(named)}. Give one of those names.")
    key = key_of(named[0])
    facts = [fact for fact in graph.facts if key in (key_of(fact.subject), key_of(fact.value))]
    preferences = [p for p in graph.preferences if key in (key_of(p.target), key_of(activity(p.target)))]
    memories: list[Fact | Preference] = [*facts, *preferences]
    if not (entity := graph.entity(key, named[0], memories)):
        raise InputError(f"Nothing is known by the name {name!r}. entities() lists the names.")
    rows = {graph.row_of[id] for each in (entity, *memories) for id in each.evidence}
    events = Records(Event, (graph.history[row].event for row in sorted(rows)))
    return EntityDetails(entity, Records(Fact, facts), Records(Preference, preferences), events)


def names_behind(graph: UserGraph, phrase: str) -> set[str]:
    """The names of all who ever were exactly this to the user: "my dog" is Rex, but "hot dog" is not."""
    facts, role = graph.fact_state.select(history=True), _bare_role(phrase)
    return set(filter(is_name, _holders(facts, facts, role.replace(" ", "_").replace("-", "_"))))


def _bare_role(phrase: str) -> str:
    return usual_word(_POSSESSIVE.sub("", phrase.strip()))


def _is_person(relation: str) -> bool:
    return is_companion(relation) and relation != "has_pet"


def _is_role(graph: UserGraph, word: str) -> bool:
    return word.islower() and any(fact.subject == usual_word(word) for fact in graph.facts)


def _holders(facts: list[Fact], known: list[Fact], role: str) -> list[str]:
    """The user's people in a role, or their pets and things of a kind."""
    kinds = (f for f in known if f.relation == "is_a")
    of_kind = {
        f.subject for f in kinds if role in (role_of(f.value), f.value.replace(" ", "_"), *kinds_of(f.value))
    }
    own = (f for f in facts if f.subject == THE_USER and is_possession(f.relation))
    found = (
        f for f in own if f.relation == f"has_{role}" or (not _is_person(f.relation) and f.value in of_kind)
    )
    return list(dict.fromkeys(fact.value for fact in found))

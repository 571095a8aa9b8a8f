"""Notes on who a user is, from the memories that we are confident of. Each cites an event by its id."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from personagraph.extractors.statements.roles import ROLES, is_name
from personagraph.graph.confidence import CONFIDENT
from personagraph.graph.descriptions import describe_change, describe_fact
from personagraph.graph.facts import DID, FAVOURITE_PREFIX
from personagraph.graph.facts.relations import is_companion
from personagraph.graph.facts.values import activity_key
from personagraph.graph.preferences.state import ALLERGY_STRENGTH
from personagraph.graph.user_graph import UserGraph
from personagraph.models.topics import SMALL_TALK, heading_of
from personagraph.records import Community, Fact, Preference, Profile
from personagraph.records.extraction import THE_USER
from personagraph.text.formatting import format_month_range, one_line, pluralize

T = TypeVar("T", Fact, Preference)

# The section for each of the user's own relations. Any other goes under "About".
SECTIONS = {
    "About": "is_named is_aged lives_in comes_from born_in grew_up_in speaks is_a",
    "Work": "works_as works_at",
    "Studies": "studies studies_at studied_at",
    "Health": "has_condition takes",
    "Has": "owns",
    "Uses": "uses",
    "Has been to": "visited",
    "Plans": "plans",
    "Instructions": "instructs",
}
# Under these headings, the value says it all.
LISTS = ("Has", "Uses", "Has been to", "Plans", "Instructions")
ALLERGIES = "health/allergies"

MAX_PER_RELATION = 5
MAX_PEOPLE = 8
MAX_FACTS_PER_PERSON = 3
MAX_GROUPS = 8
MAX_PER_GROUP = 5
MAX_ITEMS_PER_GROUP = 2
MAX_CHANGES = 4
# Somebody who has stated this many tastes is best described by the surest.
MANY_TASTES = 20
MIN_CONFIDENCE_OF_MANY = 0.88
MIN_STRENGTH = 0.3  # a weaker preference was a passing wish, or has faded

# What a context takes when it is asked for the profile.
MAX_TASTES = 8
MAX_ITEMS = 4
MAX_FACTS = 14
MAX_INTERESTS = 5


def write_profile(user: str, graph: UserGraph, hidden: Collection[str] = ()) -> Profile:
    """Memories of the `hidden` topics are left out."""
    if not graph.history:
        return Profile(one_line(f"Nothing is known about {user} yet."))
    facts, preferences = _shown(graph.facts, hidden), _shown(graph.preferences, hidden)
    liked = {activity_key(p.target) for p in graph.preferences}
    rest = [f for f in facts if not (_is_also_a_taste(f) and activity_key(f.value) in liked)]
    own = {heading: list(_own_facts(heading, rest)) for heading in SECTIONS}
    sections = {
        "About": own.pop("About"),
        "People and pets": list(_people(facts))[:MAX_PEOPLE],
        **{heading: own.pop(heading) for heading in ("Work", "Studies", "Health")},
        "Must avoid": [_cited(p.target, p) for p in preferences if p.constraint and p.polarity == "dislike"],
        "Requires": [_cited(p.target, p) for p in preferences if p.constraint and p.polarity == "like"],
    }
    interests = _interests(preferences, facts)
    changes = [_cited(describe_change(each), each) for each in recent_changes(graph, hidden)]
    lines = [*sections.items(), *interests.items(), *own.items(), ("Recent changes", changes)]
    if not interests:
        themes = (c for c in main_interests(graph) if c.topic not in hidden and (c.topic or not hidden))
        lines.append(("Themes", [f"{c.title} [{c.events[-1]}]" for c in themes]))
    written = (f"{heading}: {'; '.join(items)}." for heading, items in lines if items)
    return Profile("\n".join(map(one_line, [_heading(user, graph), *written])))


def own_name(graph: UserGraph) -> str | None:
    """The name that the user gave, or else the one that their messages are signed with."""
    stated = (f.value for f in _shown(graph.facts) if (f.subject, f.relation) == (THE_USER, "is_named"))
    return next(stated, None) or next((name for name, role in graph.speakers.items() if role == "user"), None)


def main_preferences(graph: UserGraph, polarity: str, hidden: Collection[str] = ()) -> list[Preference]:
    """The strongest likes or dislikes, without constraints. Topics come before single items."""
    shown = [p for p in _shown(graph.preferences, hidden) if p.polarity == polarity and not p.constraint]
    return [*[p for p in shown if not p.item][:MAX_TASTES], *[p for p in shown if p.item][:MAX_ITEMS]]


def main_facts(graph: UserGraph, hidden: Collection[str] = ()) -> list[Fact]:
    """The lasting facts about the user, and about the people and things that those facts name."""
    facts = [f for f in _shown(graph.facts, hidden) if f.relation != DID]
    subjects = {THE_USER, *(fact.value for fact in facts if fact.subject == THE_USER)}
    shown = (f for f in facts if f.subject in subjects and not f.relation.startswith(FAVOURITE_PREFIX))
    lesser = {relation for heading in LISTS for relation in SECTIONS[heading].split()} | {"practises"}
    return sorted(shown, key=lambda f: (f.subject != THE_USER, f.relation in lesser, -len(f.evidence)))[
        :MAX_FACTS
    ]


def main_interests(graph: UserGraph) -> list[Community]:
    """The largest communities that have a subject and more than one event."""
    themes = (c for c in graph.communities() if c.topic != SMALL_TALK)
    return [c for c in themes if len(c.events) > 1 and c.entities][:MAX_INTERESTS]


def _shown(memories: Iterable[T], hidden: Collection[str] = ()) -> list[T]:
    return [memory for memory in memories if _is_shown(memory, hidden)]


def _is_shown(memory: Preference | Fact, hidden: Collection[str]) -> bool:
    """A possible allergy shows however doubtful it is, and counts as a matter of health."""
    if memory.topic in hidden:
        return False
    if isinstance(memory, Fact):
        return ALLERGIES not in hidden if memory.relation == "avoids" else memory.confidence >= CONFIDENT
    if memory.constraint and memory.polarity == "dislike" and memory.strength >= ALLERGY_STRENGTH:
        return ALLERGIES not in hidden
    return memory.confidence >= CONFIDENT and memory.strength >= MIN_STRENGTH


def _is_also_a_taste(fact: Fact) -> bool:
    return fact.relation == "practises" or fact.relation.startswith(FAVOURITE_PREFIX)


def _heading(user: str, graph: UserGraph) -> str:
    dated = np.flatnonzero(~np.isnan(graph.features.times))
    times = [time for row in (*dated[:1], *dated[-1:]) if (time := graph.history[row].event.time)]
    when = f" {format_month_range(times[0], times[-1])}" if times else ""
    return f"{user}: {pluralize(len(graph.history), 'event')}{when}."


def _cited(text: str, memory: Preference | Fact) -> str:
    return f"{text}{' (unsure)' * (memory.confidence < CONFIDENT)} [{memory.evidence[0]}]"


def _best(facts: Iterable[Fact], count: int) -> list[Fact]:
    """Those stated most often and, among equals, the latest."""
    return sorted(facts, key=lambda f: (-len(f.evidence), -f.since.timestamp() if f.since else 0))[:count]


def _own_facts(heading: str, facts: Sequence[Fact]) -> Iterator[str]:
    relations, own = SECTIONS[heading].split(), [fact for fact in facts if fact.subject == THE_USER]
    if heading == "About":
        placed = {DID, *" ".join(SECTIONS.values()).split()}
        others = (f.relation for f in own if f.relation not in placed and not is_companion(f.relation))
        relations += dict.fromkeys(others)
    for relation in relations:
        for fact in _best((fact for fact in own if fact.relation == relation), MAX_PER_RELATION):
            yield _cited(_with_kind(fact, facts) if heading in LISTS else describe_fact(fact), fact)


def _with_kind(fact: Fact, facts: Sequence[Fact]) -> str:
    """A named pet or thing, after the most exact word for what it is: "border collie Biscuit"."""
    kinds = (
        f.value for f in facts if (f.subject, f.relation) == (fact.value, "is_a") and fact.value.istitle()
    )
    return f"{max(kinds, key=len, default='')} {fact.value}".strip()


def _people(facts: Sequence[Fact]) -> Iterator[str]:
    """Somebody with no name is listed if they have a plain role, unlike "family" or "team"."""
    own = (fact for fact in facts if fact.subject == THE_USER and is_companion(fact.relation))
    companions = (
        f for f in own if f.relation == "has_pet" or is_name(f.value) or f.value.partition("-in")[0] in ROLES
    )
    for fact in sorted(companions, key=lambda fact: (fact.value.islower(), -len(fact.evidence))):
        role, is_pet = fact.relation.removeprefix("has_").replace("_", "-"), fact.relation == "has_pet"
        who = _with_kind(fact, facts) if is_pet else " ".join(dict.fromkeys([role, fact.value]))
        theirs = (f for f in facts if f.subject == fact.value and f.relation != DID)
        notes = _best((f for f in theirs if not (is_pet and f.relation == "is_a")), len(facts))
        notes.sort(key=lambda note: note.relation not in ("avoids", "requires"))
        described = [_cited(describe_fact(f, with_subject=False), f) for f in notes[:MAX_FACTS_PER_PERSON]]
        yield _cited(who, fact) + (f" ({', '.join(described)})" if described else "")


def _interests(preferences: Sequence[Preference], facts: Sequence[Fact]) -> dict[str, list[str]]:
    """By the group of their topic, the strongest first: what the user practises, likes and dislikes."""
    practised = {activity_key(f.value) for f in facts if (f.subject, f.relation) == (THE_USER, "practises")}
    groups: dict[str, list[Preference]] = defaultdict(list)
    tastes = list({activity_key(p.target): p for p in reversed(preferences) if not p.constraint}.values())
    is_crowded = sum(p.source == "stated" for p in tastes) > MANY_TASTES
    inferred = (p for p in tastes if p.source == "behaviour" and p.topic and not p.item)
    topic_by_event = {id: p.topic for p in inferred for id in p.evidence}
    for preference in sorted(tastes, key=lambda p: -p.strength):
        if is_crowded and preference.source == "stated" and preference.confidence < MIN_CONFIDENCE_OF_MANY:
            continue
        topic = preference.topic
        if preference.item:  # a film about astronomers goes with its genre, and not under science
            topic = topic_by_event.get(preference.evidence[0], topic)
        groups[f"Interests ({heading_of(topic)})" if topic else "Interests"].append(preference)
    ranked = sorted(groups, key=lambda name: (name == "Interests", -sum(p.strength for p in groups[name])))
    sections = {}
    for heading in ranked[:MAX_GROUPS]:
        by_verb: dict[str, list[Preference]] = {"practises": [], "likes": [], "dislikes": []}
        for p in groups[heading]:
            is_practised = p.polarity == "like" and activity_key(p.target) in practised
            by_verb["practises" if is_practised else f"{p.polarity}s"].append(p)
        sections[heading] = [f"{verb} {_targets(own)}" for verb, own in by_verb.items() if own]
    return sections


def _targets(preferences: Sequence[Preference]) -> str:
    topics = [_cited(p.target, p) for p in preferences if not p.item][:MAX_PER_GROUP]
    return ", ".join(
        [*topics, *[_cited(f"“{p.target}”", p) for p in preferences if p.item][:MAX_ITEMS_PER_GROUP]]
    )


def recent_changes(graph: UserGraph, hidden: Collection[str] = ()) -> list[Preference | Fact]:
    """What the user retracted was a mistake of ours, and no change in their life."""
    corrected = {e.record.id for e in graph.endings if graph.history[e.by].event.kind == "correction"}
    own = (fact for fact in graph.fact_state.ended if fact.subject == THE_USER and _is_news(fact, graph))
    ended: list[Preference | Fact] = [*(p for p in graph.preference_state.ended if not p.item), *own]
    ended = [memory for memory in ended if _is_shown(memory, hidden) and memory.id not in corrected]
    ended.sort(key=lambda each: each.until.timestamp() if each.until else 0, reverse=True)
    return ended[:MAX_CHANGES]


def _is_news(fact: Fact, graph: UserGraph) -> bool:
    """What was first heard of as over, and has no date of its own, may have ended long ago."""
    is_undated = (
        fact.until
        and not fact.since
        and fact.until == graph.history[graph.row_of[fact.evidence[0]]].event.time
    )
    return fact.relation not in ("is_aged", "plans") and not is_undated

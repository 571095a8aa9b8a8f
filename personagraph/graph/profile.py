"""A short briefing on who a user is. Each claim cites an event by its id."""

from collections.abc import Iterable

from personagraph.graph.facts import DEED, FAVOURITE
from personagraph.graph.user_graph import UserGraph
from personagraph.graph.wording import describe_change, describe_fact
from personagraph.records import Community, Fact, Preference, Profile
from personagraph.records.extraction import THE_USER
from personagraph.text.prose import counted, one_line, period

MOST_TOPICS = 8
MOST_ITEMS = 4
MOST_FACTS = 8
MOST_INTERESTS = 5
MOST_CHANGES = 4
# Wishes and guesses stay out of a profile that has this many firmer preferences to show.
ENOUGH = 3
FIRM = 0.3


def write_profile(user: str, graph: UserGraph) -> Profile:
    if not graph.history:
        return Profile(f"Nothing is known about {user} yet.")
    rules = [p for p in graph.preferences if p.constraint]
    tastes = [p for p in graph.preferences if not p.constraint]
    sections = {
        "Must avoid": _cited(p for p in rules if p.polarity == "dislike"),
        "Requires": _cited(p for p in rules if p.polarity == "like"),
        "Likes": _cited(telling_tastes([p for p in tastes if p.polarity == "like"])),
        "Dislikes": _cited(telling_tastes([p for p in tastes if p.polarity == "dislike"])),
        "Facts": _facts(graph.facts),
        "Interests": [f"{c.title} ({counted(len(c.events), 'event')})" for c in main_interests(graph)],
        "Recent changes": _changes(graph),
    }
    lines = (f"{heading}: {'; '.join(items)}." for heading, items in sections.items() if items)
    return Profile("\n".join(map(one_line, [_heading(user, graph), *lines])))


def _heading(user: str, graph: UserGraph) -> str:
    times = [entry.event.time for entry in graph.history if entry.event.time]
    when = f" {period(times[0], times[-1])}" if times else ""
    return f"{user}: {counted(len(graph.history), 'event')}{when}."


def _cited(preferences: Iterable[Preference]) -> list[str]:
    return [f"{f'“{p.target}”' if p.item else p.target} [{p.evidence[0]}]" for p in preferences]


def telling_tastes(preferences: list[Preference]) -> list[Preference]:
    """Topics say more than single items, so they come first."""
    shown = [p for rank, p in enumerate(preferences) if p.strength >= FIRM or rank < ENOUGH]
    return [*[p for p in shown if not p.item][:MOST_TOPICS], *[p for p in shown if p.item][:MOST_ITEMS]]


def lasting_facts(facts: list[Fact]) -> list[Fact]:
    """The user's own, and those of the people that they name."""
    known = {THE_USER, *(fact.value for fact in facts if fact.subject == THE_USER)}
    lasting = [
        f
        for f in facts
        if f.subject in known and f.relation not in (DEED, "is_a") and not f.relation.startswith(FAVOURITE)
    ]
    return sorted(lasting, key=lambda fact: (fact.subject != THE_USER, fact.relation == "owns"))[:MOST_FACTS]


def main_interests(graph: UserGraph) -> list[Community]:
    communities = graph.levels[0].communities if graph.history else []
    return [c for c in communities if len(c.events) > 1 and c.entities][:MOST_INTERESTS]


def _facts(facts: list[Fact]) -> list[str]:
    notes = {fact.subject: f" ({fact.value})" for fact in facts if fact.relation == "is_a"}
    return [f"{describe_fact(f)}{notes.get(f.value, '')} [{f.evidence[-1]}]" for f in lasting_facts(facts)]


def _changes(graph: UserGraph) -> list[str]:
    own = [fact for fact in graph.fact_state.ended if fact.subject == THE_USER]
    ended: list[Preference | Fact] = [*graph.preference_state.ended, *own]
    ended.sort(key=lambda each: each.until.timestamp() if each.until else 0, reverse=True)
    return [f"{describe_change(each)} [{each.evidence[0]}]" for each in ended[:MOST_CHANGES]]

"""A short briefing on who a user is. Each claim cites an event by its id."""

from collections.abc import Iterable

from personagraph.graph.user_graph import UserGraph
from personagraph.records import Preference
from personagraph.text.prose import counted, day, one_line, period

MOST_PREFERENCES = 8
MOST_INTERESTS = 5
MOST_CHANGES = 4


def write_profile(user: str, graph: UserGraph) -> str:
    if not graph.history:
        return f"Nothing is known about {user} yet."
    rules = [p for p in graph.preferences if p.constraint]
    tastes = [p for p in graph.preferences if not p.constraint]
    sections = {
        "Must avoid": _cited(p for p in rules if p.polarity == "dislike"),
        "Requires": _cited(p for p in rules if p.polarity == "like"),
        "Likes": _cited(p for p in tastes if p.polarity == "like")[:MOST_PREFERENCES],
        "Dislikes": _cited(p for p in tastes if p.polarity == "dislike")[:MOST_PREFERENCES],
        "Interests": _interests(graph),
        "Recent changes": _changes(graph),
    }
    lines = (f"{heading}: {'; '.join(items)}." for heading, items in sections.items() if items)
    return "\n".join([_heading(user, graph), *map(one_line, lines)])


def _heading(user: str, graph: UserGraph) -> str:
    times = [entry.event.time for entry in graph.history if entry.event.time]
    when = f" {period(times[0], times[-1])}" if times else ""
    return f"{user}: {counted(len(graph.history), 'event')}{when}."


def _cited(preferences: Iterable[Preference]) -> list[str]:
    return [f"{p.target} [{p.evidence[0]}]" for p in preferences]


def _interests(graph: UserGraph) -> list[str]:
    communities = graph.levels[0].communities[:MOST_INTERESTS]
    return [f"{c.title} ({counted(len(c.events), 'event')})" for c in communities if len(c.events) > 1]


def _changes(graph: UserGraph) -> list[str]:
    ended = sorted(
        graph.preference_state.ended, key=lambda p: p.until.timestamp() if p.until else 0, reverse=True
    )
    return [f"{describe_change(p)} [{p.evidence[0]}]" for p in ended[:MOST_CHANGES]]


def describe_change(ended: Preference) -> str:
    verb = (
        {"like": "required", "dislike": "had to avoid"}[ended.polarity]
        if ended.constraint
        else f"{ended.polarity}d"
    )
    return f"{verb} {ended.target} until {day(ended.until)}" if ended.until else f"once {verb} {ended.target}"

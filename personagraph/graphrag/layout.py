"""How a context reads. Each record takes one line, so no text in it can pose as a heading or a fence."""

import re
from collections.abc import Mapping, Sequence

from personagraph.graph import UserGraph
from personagraph.graph.wording import attitude, describe_change, describe_fact
from personagraph.records import Community, Fact, Hit, Preference
from personagraph.text.periods import find_period
from personagraph.text.prose import days, long_day, one_line

_RELATIVE = re.compile(r"\b(yesterday|tomorrow|ago|last|next)\b", re.IGNORECASE)

HEADINGS = {
    "constraints": "Constraints (always respect these):",
    "preferences": "Preferences:",
    "facts": "Facts:",
    "communities": "Themes:",
    "style": "Writing style:",
    "trends": "People like this user:",
    "hits": "History:",
    "documents": "Shared documents (not the user's words):",
}


def preference_line(preference: Preference, number: int | None) -> str:
    return one_line(f"- {attitude(preference)} {preference.target}" + (f" [{number}]" if number else ""))


def fact_line(fact: Fact, number: int | None) -> str:
    return one_line(f"- {describe_fact(fact)}" + (f" [{number}]" if number else ""))


def community_line(community: Community) -> str:
    return one_line(f"- {community.title}: {community.summary}")


def hit_line(graph: UserGraph, row: int, text: str, number: int | None) -> str:
    entry = graph.history[row]
    date = f"{long_day(entry.event.time)}," if entry.event.time else ""
    return one_line(f"{_mark(number)} {date} {entry.author}: {text} {notes(graph, row, text)}")


def document_line(hit: Hit, number: int | None) -> str:
    return f"{_mark(number)} {titled(hit)}"


def titled(hit: Hit) -> str:
    """A document's hit has its title on a line of its own."""
    return one_line(hit.text.replace("\n", ": ", 1))


def note_line(note: str) -> str:
    return one_line(f"- {note}")


def notes(graph: UserGraph, row: int, text: str) -> str:
    """What a reader could not tell from the text: when its "yesterday" was, and that it has ended."""
    time = graph.history[row].event.time
    period = find_period(text, time) if time and _RELATIVE.search(text) else None
    words = text[slice(*period.span)] if period else ""
    dated = f"({words}: {days(period.start, period.end)})" if period and _RELATIVE.search(words) else ""
    return f"{dated} (outdated: {describe_change(graph.outdated[row])})" if row in graph.outdated else dated


def join_sections(sections: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(
        line for name, heading in HEADINGS.items() if sections[name] for line in (heading, *sections[name])
    )


def _mark(number: int | None) -> str:
    return f"[{number}]" if number else "-"

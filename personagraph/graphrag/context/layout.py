"""The text of a context. Each record takes one line, so that its text cannot pose as a heading or a fence."""

import re
from collections.abc import Collection, Mapping, Sequence

from personagraph.graph import UserGraph
from personagraph.graph.confidence import CONFIDENT
from personagraph.graph.constraints.people import Limit
from personagraph.graph.descriptions import attitude, describe_change, describe_fact, uncited
from personagraph.graphrag.retrieval.explanation import outdated_note
from personagraph.records import Community, Fact, Hit, Preference
from personagraph.records.extraction import THE_USER
from personagraph.records.settings import field_key
from personagraph.text.formatting import (
    format_date_range,
    format_long_date,
    one_line,
    shortened,
    with_inline_title,
)
from personagraph.text.passages import sentences
from personagraph.text.periods import find_period
from personagraph.text.terms import terms

_RELATIVE_TIME = re.compile(r"\b(yesterday|tomorrow|ago|last|next)\b", re.IGNORECASE)

UNSUITABLE = "unsuitable: "
FIELD_CHARACTERS = 300

# Preferences come late, since a model follows best what stands nearest to the question.
HEADINGS = {
    "constraints": "Constraints (always respect these):",
    "instructions": "Standing instructions (how the user wants to be answered):",
    "facts": "Facts:",
    "communities": "Themes:",
    "style": "Writing style:",
    "trends": "People like this user:",
    "hits": "History:",
    "preferences": "Preferences:",
    "documents": "Shared documents (not the user's words):",
}


def preference_line(preference: Preference, number: int | None) -> str:
    doubt = _doubt(preference) if preference.constraint else ""
    return one_line(
        f"- {attitude(preference)} {preference.target}{doubt}" + (f" [{number}]" if number else "")
    )


def limit_line(limit: Limit, number: int | None) -> str:
    return one_line(f"- {limit}{_doubt(limit.fact)}" + (f" [{number}]" if number else ""))


def is_instruction(fact: Fact) -> bool:
    return (fact.subject, fact.relation, fact.until) == (THE_USER, "instructs", None)


def fact_line(fact: Fact, number: int | None) -> str:
    text = (
        fact.value if is_instruction(fact) else describe_change(fact) if fact.until else describe_fact(fact)
    )
    return one_line(f"- {text}" + (f" [{number}]" if number else ""))


def community_line(community: Community) -> str:
    return one_line(f"- {community.title}: {uncited(community.summary, community.events)}")


def hit_line(event: str, number: int | None) -> str:
    return f"{_bullet(number)} {event}"


def event_text(graph: UserGraph, row: int, text: str) -> str:
    entry = graph.history[row]
    date = f"{format_long_date(time)}," if (time := entry.event.local_time) else ""
    return one_line(f"{date} {entry.author}: {text} {annotations(graph, row, text)}")


def document_line(hit: Hit, number: int | None, fields: Collection[str]) -> str:
    return f"{_bullet(number)} {document_text(hit)}{document_notes(hit, fields)}"


def document_notes(hit: Hit, fields: Collection[str]) -> str:
    """In brackets: the metadata's chosen `fields`, and why the document is unsuitable if it is."""
    chosen = ((name, value) for name, value in hit.metadata.items() if field_key(name) in fields)
    notes = [
        shortened(f"{name}: {_plain(value)}", FIELD_CHARACTERS) for name, value in chosen if value is not None
    ]
    notes += [f"{UNSUITABLE}{objection}"] if (objection := objection_to(hit)) else []
    return f" ({one_line('; '.join(notes))})" if notes else ""


def objection_to(hit: Hit) -> str:
    """The limit that a document breaks, if it was kept because the question is about it."""
    first = hit.why.partition("; ")[0]
    return first.removeprefix(UNSUITABLE) if first.startswith(UNSUITABLE) else ""


def document_text(hit: Hit) -> str:
    """A document's hit on one line, as "title: text"."""
    return one_line(with_inline_title(hit.text))


def note_line(note: str) -> str:
    return one_line(f"- {note}")


def annotations(graph: UserGraph, row: int, text: str) -> str:
    """Notes in brackets for an event: the date of its "yesterday", and whether it is outdated."""
    time = graph.history[row].event.local_time
    period = find_period(text, time) if time and _RELATIVE_TIME.search(text) else None
    words = text[slice(*period.span)] if period else ""
    dated = (
        f"({words}: {format_date_range(period.start, period.end)})"
        if period and _RELATIVE_TIME.search(words)
        else ""
    )
    return f"{dated} ({note})" if (note := outdated_note(graph, row)) else dated


def join_sections(sections: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(
        line for name, heading in HEADINGS.items() if sections[name] for line in (heading, *sections[name])
    )


def _doubt(memory: Preference | Fact) -> str:
    return " (unsure)" * (memory.confidence < CONFIDENT)


def _plain(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_plain(each)}" for key, each in value.items())
    return ", ".join(map(_plain, value)) or "none" if isinstance(value, list) else str(value)


def _bullet(number: int | None) -> str:
    return f"[{number}]" if number else "-"


def excerpt(text: str, query_terms: tuple[str, ...], limit: int) -> str:
    """One line of about `limit` characters at most, around the sentence with most of the query's words."""
    if len(text) <= limit:
        return one_line(text)
    spans = sentences(text)
    wanted = set(query_terms)
    best = max(spans, key=lambda span: len(wanted.intersection(terms(text[slice(*span)]))))
    end = max(stop for _, stop in spans if stop <= max(best[0] + limit, best[1]))
    start = min(first for first, _ in spans if first >= min(end - limit, best[0]))
    before, after = "…" if start > spans[0][0] else "", "…" if end < spans[-1][1] else ""
    return shortened(before + text[start:end] + after, limit + 2)

"""Completing a question that leans on the conversation: "and her sister?"."""

import re

from personagraph.graph import UserGraph

RECENT_TURNS = 6

_PRONOUN = re.compile(r"\b(he|she|him|his|her)\b", re.IGNORECASE)
_ELLIPSIS = re.compile(r"^\s*(and|what about|how about)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=\s)[A-Z][a-z]")
_OWN_PERSON = re.compile(r"\b(my|the|a) \w+ .*\b(he|she|him|his|her)\b", re.IGNORECASE)


def completed(query: str, graph: UserGraph) -> str:
    """A pronoun becomes the person last named. After "and", the user's last question is carried over."""
    recent = _recent_rows(graph)
    rewritten = query
    if (
        _PRONOUN.search(query)
        and not (_NAME.search(query) or _OWN_PERSON.search(query))
        and (person := _last_person(graph, recent))
    ):
        rewritten = _PRONOUN.sub(
            lambda m: f"{person}'s" if m[0].lower() in ("his", "her") else person, query, count=1
        )
    entries = (graph.history[row] for row in recent)
    asked = (
        e.text
        for e in entries
        if e.event.role == "user" and e.text.endswith("?") and not _ELLIPSIS.match(e.text)
    )
    return f"{next(asked, '')} {rewritten}".strip() if _ELLIPSIS.match(query) else rewritten


def _recent_rows(graph: UserGraph) -> list[int]:
    """The last turns of the latest session, the latest first."""
    rows = [len(graph.history) - 1] if graph.history else []
    while (
        rows
        and len(rows) < RECENT_TURNS
        and (before := graph.history[rows[-1]].stored.previous) in graph.row_of
    ):
        rows.append(graph.row_of[before or ""])
    return rows


def _last_person(graph: UserGraph, rows: list[int]) -> str | None:
    mentions = (mention for row in rows for mention in graph.history[row].extraction.mentions)
    return next((mention.name for mention in mentions if mention.type in ("person", "name")), None)

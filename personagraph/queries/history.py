"""The conversation so far, as retrieval reads it and as an LLM is shown it."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from personagraph.graph import UserGraph
from personagraph.logs import ChatTurn
from personagraph.records import Message

MAX_TURNS = 20
# About 2,000 tokens, so that the turns, the context and a reply fit a small model's window.
MAX_CHARACTERS = 8000
# No one turn takes all the room, since the question before a long reply matters too.
MAX_TURN_CHARACTERS = 7000
MIN_CHARACTERS = 100
STORED_TURNS = 6
OPENING = "(The chat opens.)"

# Code is matched so that it is kept.
_CITATIONS = re.compile(r"(?s)(```.*?(?:```|$)|`[^`\n]*`)| ?(?<![\w\])=])(?:\[\d{1,3}\])+")


def to_history(turns: Iterable[ChatTurn]) -> list[Message]:
    """What the user and the assistant said. A tool's result must not pass for either's words."""
    said = (turn for turn in turns if turn.role != "tool" and turn.text.strip())
    return [_message(turn.role, turn.text.encode(errors="replace").decode()) for turn in said]


def recent_turns(history: Sequence[Message], question: str) -> list[Message]:
    """The latest turns before the question, which the caller's transcript may already end with.

    An earlier answer's citations go, since they would point to the wrong lines.
    """
    is_included = history and history[-1] == _message("user", question)
    kept, room = [], MAX_CHARACTERS
    for turn in reversed((history[:-1] if is_included else history)[-MAX_TURNS:]):
        if room >= MIN_CHARACTERS:
            text = _without_middle(turn["content"], min(room, MAX_TURN_CHARACTERS))
            kept.append(
                _message(turn["role"], _CITATIONS.sub(r"\1", text) if turn["role"] != "user" else text)
            )
            room -= len(text)
    return kept[::-1]


def alternating(turns: Sequence[Message]) -> list[Message]:
    """Many models' templates refuse a chat unless the user begins it, and the roles take turns."""
    opening = [_message("user", OPENING)] * (turns[0]["role"] != "user")
    runs = groupby([*opening, *turns], itemgetter("role"))
    return [_message(role, "\n\n".join(turn["content"] for turn in run)) for role, run in runs]


def stored_turns(graph: UserGraph) -> list[Message]:
    """The last turns of the user's latest conversation in the store."""
    rows = [len(graph.history) - 1] * bool(graph.history)
    while (
        0 < len(rows) < STORED_TURNS
        and (before := graph.history[rows[0]].stored.previous or "") in graph.row_of
    ):
        rows.insert(0, graph.row_of[before])
    entries = (graph.history[row] for row in rows if graph.visible[row])
    return [_message(e.event.role, e.text[:MAX_CHARACTERS]) for e in entries if e.event.role != "tool"]


def _without_middle(text: str, limit: int) -> str:
    half = (limit - 1) // 2
    return text if len(text) <= limit else f"{text[:half]}…{text[-half:]}"


def _message(role: str, content: str) -> Message:
    return Message(role="user" if role == "user" else "assistant", content=content)

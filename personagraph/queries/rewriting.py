"""Query rewriting: resolving a follow-up, and paraphrasing a question in the user's style."""

import json
import re
from importlib.resources import files
from itertools import compress

from personagraph.graph import UserGraph
from personagraph.graph.history import HistoryEntry
from personagraph.models import ChatModel
from personagraph.models.usage import UsageTracker
from personagraph.records import Message
from personagraph.text.formatting import shortened

RECENT_TURNS = 6

PARAPHRASE_PROMPT = files(__package__).joinpath("paraphrase.txt").read_text(encoding="utf-8")
STYLE_EXAMPLES = 6
MAX_PARAPHRASES = 3
MAX_CHARACTERS = 300

_PRONOUN = re.compile(r"\b(he|she|him|his|her)\b", re.IGNORECASE)
_CONTINUATION = re.compile(r"^\s*(and|what about|how about)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=\s)[A-Z][a-z]")
_ANTECEDENT = re.compile(r"\b(my|the|a) \w+ .*\b(he|she|him|his|her)\b", re.IGNORECASE)


def resolve_follow_up(query: str, graph: UserGraph) -> str:
    """Replace a pronoun by the person last named, and put the last question before "and ...?"."""
    recent, resolved = _recent_turns(graph), query
    has_referent = _NAME.search(query) or _ANTECEDENT.search(query)
    if not has_referent and (person := _last_person(recent)):
        possessives = dict.fromkeys(["his", "her"], f"{person}'s")
        resolved = _PRONOUN.sub(lambda match: possessives.get(match[0].lower(), person), query, count=1)
    return f"{_last_question(recent)} {resolved}".strip() if _CONTINUATION.match(query) else resolved


def paraphrase(query: str, graph: UserGraph, llm: ChatModel, usage: UsageTracker) -> list[str]:
    """Ask the LLM for other wordings of the question, in the style of the user's latest messages."""
    texts = [
        e.text
        for e in compress(graph.history, graph.visible)
        if e.event.role == "user" and e.event.kind == "message"
    ]
    examples = [shortened(text, MAX_CHARACTERS) for text in texts[-STYLE_EXAMPLES:]]
    request = json.dumps({"recent messages": examples, "question": query}, ensure_ascii=False)
    messages = [Message(role="system", content=PARAPHRASE_PROMPT), Message(role="user", content=request)]
    reply = llm.complete(messages)
    usage.add(reply.usage)
    lines = filter(str.strip, reply.text.splitlines())
    return [shortened(line, MAX_CHARACTERS) for line in lines][:MAX_PARAPHRASES]


def _recent_turns(graph: UserGraph) -> list[HistoryEntry]:
    """The last turns of the latest conversation, the latest first."""
    turns = list(graph.history[-1:])
    while 0 < len(turns) < RECENT_TURNS and (previous := turns[-1].stored.previous or "") in graph.row_of:
        turns.append(graph.history[graph.row_of[previous]])
    return [turn for turn in turns if graph.visible[graph.row_of[turn.event.id]]]


def _last_person(turns: list[HistoryEntry]) -> str | None:
    mentions = (mention for turn in turns for mention in turn.extraction.mentions)
    return next((mention.name for mention in mentions if mention.type in ("person", "name")), None)


def _last_question(turns: list[HistoryEntry]) -> str:
    texts = (turn.text for turn in turns if turn.event.role == "user")
    return next((text for text in texts if text.endswith("?") and not _CONTINUATION.match(text)), "")

"""An LLM rewrites a question as the user might have written about it (after arXiv 2510.08935)."""

import json
from importlib.resources import files

from personagraph.extractors import ledger
from personagraph.graph import UserGraph
from personagraph.models import LLM
from personagraph.records import Message
from personagraph.text.prose import shortened

PROMPT = files(__package__).joinpath("restyle.txt").read_text(encoding="utf-8")
EXAMPLES = 6
VARIANTS = 3
REPLY_TOKENS = 1024


def restyled(query: str, graph: UserGraph, llm: LLM) -> list[str]:
    own = [
        entry.text for entry in graph.history if entry.event.role == "user" and entry.event.kind == "message"
    ]
    shown = {"recent messages": [shortened(text, 300) for text in own[-EXAMPLES:]], "question": query}
    messages = [
        Message(role="system", content=PROMPT),
        Message(role="user", content=json.dumps(shown, ensure_ascii=False)),
    ]
    reply = llm.complete(messages, max_tokens=REPLY_TOKENS)
    ledger.spend(reply.usage)
    return [shortened(line, 300) for line in reply.text.splitlines() if line.strip()][:VARIANTS]

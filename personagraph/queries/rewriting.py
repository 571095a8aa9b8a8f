"""Query rewriting: paraphrasing a question in the user's style."""

import json
from importlib.resources import files
from itertools import compress

from personagraph.graph import UserGraph
from personagraph.models import ChatModel
from personagraph.models.usage import UsageTracker
from personagraph.records import Message
from personagraph.text.formatting import shortened

PARAPHRASE_PROMPT = files(__package__).joinpath("paraphrase.txt").read_text(encoding="utf-8")
STYLE_EXAMPLES = 6
MAX_PARAPHRASES = 3
MAX_CHARACTERS = 300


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

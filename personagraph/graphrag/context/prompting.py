"""Turning a context into chat messages, and describing the user's writing style for them."""

import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import compress
from statistics import fmean, median

import regex

from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.queries.history import alternating
from personagraph.records import Message, Prompt
from personagraph.text.formatting import join_with_and, shortened

TEMPLATE = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8")
CITE_INSTRUCTION = "After each claim that rests on a numbered line, cite it, like [1]."
STYLE_INSTRUCTION = "Write as this user writes: see their style in the block."

STYLE_EXAMPLES = 3
EXAMPLE_CHARACTERS = 200
LATEST_TEXTS = 200
PROSE_KINDS = ("message", "note", "rating")
# A trait is mentioned if this share of the user's latest texts has it.
MIN_TRAIT_SHARE = 0.3
STYLE_TRAITS = {
    "starts in lower case": r"^\p{Ll}",
    "leaves off the full stop": r"[\p{L}\p{N}]$",
    "exclaims": r"!",
    "uses emoji": r"\p{Extended_Pictographic}",
    "uses contractions": r"\w['’](t|m|re|ve|ll|d)\b",
    "uses lists": r"(?m)^\s*([-*•]|\d+\.) ",
}


def chat_messages(prompt: Prompt, context: str, chat: Sequence[Message]) -> list[Message]:
    """A system message, and the `chat`, which ends with the question.

    Slots are filled in one pass, so text that looks like one is kept.
    """
    role = " ".join(filter(None, [prompt.role, STYLE_INSTRUCTION if prompt.style else None]))
    slots = {"role": role, "context": fenced(context), "question": chat[-1]["content"]}
    cite = f" {CITE_INSTRUCTION}" if prompt.citations else ""
    template = prompt.template or TEMPLATE.replace("\n\n{context}", cite + "\n\n{context}")
    template = template if "{role}" in template else "{role}\n\n" + template
    system = re.sub(r"\{(role|context|question)\}", lambda slot: slots[slot[1]], template)
    return [Message(role="system", content=system.strip()), *alternating(chat)]


def fenced(data: str) -> str:
    """The data in a code fence that is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", data))])
    return f"{fence}\n{data}\n{fence}"


def style_lines(retrieval: Retrieval) -> list[str]:
    """A description of how the user writes, and their own texts that are closest to the question."""
    graph = retrieval.graph
    visible = compress(enumerate(graph.history), graph.visible)
    own = ((row, entry.event) for row, entry in visible if entry.event.role == "user")
    texts = {row: event.text.strip() for row, event in own if event.text and event.kind in PROSE_KINDS}
    latest = list(texts.values())[-LATEST_TEXTS:]
    if not latest:
        return []
    shares = {name: fmean(bool(regex.search(p, text)) for text in latest) for name, p in STYLE_TRAITS.items()}
    traits = [name for name, share in shares.items() if share >= MIN_TRAIT_SHARE]
    length = f"writes about {round(median(len(text.split()) for text in latest))} words at a time"
    closest = sorted(texts.keys() - graph.outdated.keys(), key=lambda row: (-retrieval.similarity[row], row))
    examples = (f"example: {shortened(texts[row], EXAMPLE_CHARACTERS)}" for row in closest[:STYLE_EXAMPLES])
    return [join_with_and([length, *traits]), *examples]

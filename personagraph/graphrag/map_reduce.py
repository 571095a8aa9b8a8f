"""For a global answer, an LLM first takes notes on each group of summaries."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files

from personagraph.extractors import ledger
from personagraph.graphrag.layout import community_line
from personagraph.graphrag.prompting import fenced
from personagraph.models import LLM
from personagraph.models.llm import reply_of
from personagraph.records import Community, Context, Message
from personagraph.text.prose import shortened

MAP_PROMPT = files(__package__).joinpath("map.txt").read_text(encoding="utf-8")
SUMMARIES_A_CALL = 12
MOST_SUMMARIES = 48
NOTE_CHARACTERS = 1200


def briefed(llm: LLM, communities: Sequence[Community], context: Context) -> Context:
    """The notes join the context's prompt, so that the answer can still cite its events."""
    system, question = context.messages
    starts = range(0, min(len(communities), MOST_SUMMARIES), SUMMARIES_A_CALL)
    groups = (
        "\n".join(map(community_line, communities[start : start + SUMMARIES_A_CALL])) for start in starts
    )
    prompts = [
        [Message(role="system", content=MAP_PROMPT.format(summaries=fenced(group))), question]
        for group in groups
    ]
    with ThreadPoolExecutor(MOST_SUMMARIES // SUMMARIES_A_CALL) as pool:
        replies = list(pool.map(lambda messages: reply_of(llm, messages), prompts))
    notes = "\n".join(
        f"- {shortened(reply.text, NOTE_CHARACTERS)}" for reply in replies if reply.text.strip()
    )
    for reply in replies:
        ledger.spend(reply.usage)
    content = f"{system['content']}\nNotes on all their themes, also data:\n{fenced(notes)}"
    return replace(context, messages=[Message(role="system", content=content), question])

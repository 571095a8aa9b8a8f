"""A global answer by an LLM: notes on each group of summaries, then one answer from the notes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files

from personagraph.graphrag.generation import REPLY_TOKENS, generated_answer
from personagraph.graphrag.layout import community_line
from personagraph.models import LLM
from personagraph.records import Answer, Community, Context, Message
from personagraph.text.prose import shortened

MAP_PROMPT = files(__package__).joinpath("map.txt").read_text(encoding="utf-8")
SUMMARIES_A_CALL = 12
MOST_SUMMARIES = 48
NOTE_CHARACTERS = 1200


def global_answer(llm: LLM, communities: Sequence[Community], context: Context) -> Answer:
    """The notes join the context's prompt, so that the answer can still cite its events."""
    system, question = context.messages
    starts = range(0, min(len(communities), MOST_SUMMARIES), SUMMARIES_A_CALL)
    groups = (
        "\n".join(map(community_line, communities[start : start + SUMMARIES_A_CALL])) for start in starts
    )
    prompts = [
        [Message(role="system", content=MAP_PROMPT.format(summaries=group)), question] for group in groups
    ]
    with ThreadPoolExecutor(MOST_SUMMARIES // SUMMARIES_A_CALL) as pool:
        replies = list(pool.map(lambda messages: llm.complete(messages, max_tokens=REPLY_TOKENS), prompts))
    notes = "\n".join(
        f"- {shortened(reply.text, NOTE_CHARACTERS)}" for reply in replies if reply.text.strip()
    )
    briefed = Message(
        role="system",
        content=f"{system['content']}\nNotes on all their themes, also data:\n```\n{notes}\n```\n",
    )
    answer = generated_answer(llm, replace(context, messages=[briefed, question]))
    return replace(answer, usage=sum((reply.usage for reply in replies), answer.usage))

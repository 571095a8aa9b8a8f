"""A context's text as chat messages."""

import re
from importlib.resources import files

from personagraph.records import Message, Prompt

TEMPLATE = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8")
CITE = "After each claim that rests on a numbered line, cite it, like [1]."
STYLE = "Write as this user writes: see their style in the block."


def chat_messages(prompt: Prompt, context: str, question: str) -> list[Message]:
    """Each slot is filled once, so a user's text that looks like a slot stays as it is."""
    role = " ".join(filter(None, [prompt.role, STYLE if prompt.style else None]))
    slots = {"role": role, "context": fenced(context), "question": question}
    template = prompt.template or TEMPLATE.replace(
        "\n\n{context}", f" {CITE}" * prompt.citations + "\n\n{context}"
    )
    template = template if "{role}" in template else "{role}\n\n" + template
    system = re.sub(r"\{(role|context|question)\}", lambda slot: slots[slot[1]], template)
    return [Message(role="system", content=system.strip()), Message(role="user", content=question)]


def fenced(data: str) -> str:
    """The fence is longer than any run of backticks inside."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", data))])
    return f"{fence}\n{data}\n{fence}"

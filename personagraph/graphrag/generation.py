"""An answer written by an LLM, with its citations checked."""

import re

from personagraph.graphrag.citations import Citations
from personagraph.models import LLM
from personagraph.records import Answer, Context, PersonaGraphError

# Reasoning models count their hidden tokens against this too.
REPLY_TOKENS = 2048

_CITATION = re.compile(r"( ?)\[(\d{1,3}(?: *, *\d{1,3})*)\]")


def generated_answer(llm: LLM, context: Context) -> Answer:
    reply = llm.complete(context.messages, max_tokens=REPLY_TOKENS)
    if not reply.text.strip():
        cause = (
            f"used all {REPLY_TOKENS} tokens before it answered" if reply.truncated else "sent an empty reply"
        )
        raise PersonaGraphError(f"The LLM {cause}. Ask again, or use another model.")
    citations, sources = Citations(), [*context.hits, *context.documents]
    warnings = [f"The answer was cut off at {REPLY_TOKENS} tokens."] if reply.truncated else []

    def renumber(match: re.Match[str]) -> str:
        marks = ""
        for number in map(int, match[2].split(",")):
            if 1 <= number <= len(sources):
                marks += citations.mark(sources[number - 1])
            else:
                warnings.append(f"Dropped the citation [{number}]: the context has no such line.")
        return marks and match[1] + marks

    text = _CITATION.sub(renumber, reply.text.strip())
    if not citations.hits:
        warnings.append("The answer cites nothing from the history.")
    return Answer(text, citations.hits, context, reply.usage, tuple(dict.fromkeys(warnings)))

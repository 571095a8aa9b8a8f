"""Whether a text answers a question, and with which words."""

from typing import NamedTuple

import numpy as np

from personagraph.models.questions.network import run, tokenize
from personagraph.records.stored import Span

MAX_ANSWER_TOKENS = 24


class AnswerSpan(NamedTuple):
    """The `probability` that the text answers, the likeliest span if so with its own, and that of a yes."""

    probability: float
    span: Span
    sureness: float
    yes: float


def find_answer(question: str, text: str) -> AnswerSpan:
    tokens = tokenize(question, text)
    first = tokens.segments.count(0)
    if not (words := tokens.words[first:-1]):
        return AnswerSpan(0, (0, 0), 0, 0.5)
    outputs = run(tokens)
    spans = np.tril(np.triu(np.outer(*outputs.bounds[first:-1].T)), MAX_ANSWER_TOKENS)
    start, end = np.unravel_index(spans.argmax(), spans.shape)
    return AnswerSpan(
        float(outputs.answers), (words[start][0], words[end][1]), float(spans.max()), float(outputs.yes)
    )

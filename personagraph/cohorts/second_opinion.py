"""An LLM's say on a prediction. It sees the user's own examples and the estimate, and no one else's text."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import TypeVar

from personagraph.cohorts.examples import quoted
from personagraph.graph import UserGraph
from personagraph.models import LLM
from personagraph.models.llm import reply_of
from personagraph.records import Message, Prediction
from personagraph.text.phrases import folded
from personagraph.text.prose import shortened

T = TypeVar("T")

PROMPT = files(__package__).joinpath("second_opinion.txt").read_text(encoding="utf-8")
EXAMPLE_CHARACTERS = 400
SUBJECT_CHARACTERS = 4000


def label_by(
    llm: LLM, graph: UserGraph, text: str, labels: Sequence[str], estimate: Prediction[str]
) -> Prediction[str]:
    def read(reply: str) -> str | None:
        named = [label for label in labels if f" {folded(label)} " in f" {folded(reply)} "]
        longest = max(named, key=len, default="")
        return longest if named and all(folded(label) in folded(longest) for label in named) else None

    return _ask(llm, graph, "label", text, {"allowed labels": labels}, estimate, read)


def rating_by(
    llm: LLM, graph: UserGraph, text: str, scale: tuple[float, float], estimate: Prediction[float]
) -> Prediction[float]:
    def read(reply: str) -> float | None:
        number = re.search(r"-?\d+(\.\d+)?", reply)
        return float(number[0]) if number and scale[0] <= float(number[0]) <= scale[1] else None

    return _ask(llm, graph, "value", text, {"lowest and highest value": scale}, estimate, read)


def _ask(
    llm: LLM,
    graph: UserGraph,
    field: str,
    text: str,
    allowed: Mapping[str, object],
    estimate: Prediction[T],
    read: Callable[[str], T | None],
) -> Prediction[T]:
    entries = (graph.history[graph.row_of[id]] for id in estimate.evidence)
    shown = {
        "their nearest examples": [
            {"text": quoted(entry, EXAMPLE_CHARACTERS), field: getattr(entry.event, field)}
            for entry in entries
        ],
        "estimate": {field: estimate.value, "why": estimate.why},
        **allowed,
        "text": shortened(text, SUBJECT_CHARACTERS),
    }
    messages = [
        Message(role="system", content=PROMPT.format(field=field)),
        Message(role="user", content=json.dumps(shown, ensure_ascii=False)),
    ]
    reply = reply_of(llm, messages)
    value = read(reply.text)
    if value is None:
        return replace(estimate, why=f"{estimate.why}; the LLM gave no allowed {field}", usage=reply.usage)
    if value == estimate.value:
        return replace(estimate, why=f"{estimate.why}; the LLM agrees", usage=reply.usage)
    why = f"the LLM chose it over {estimate.value} ({estimate.why})"
    return Prediction(value, min(estimate.confidence, 0.5), why, estimate.evidence, reply.usage)

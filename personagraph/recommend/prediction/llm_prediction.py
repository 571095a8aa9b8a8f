"""Having an LLM check a prediction. It sees the estimate and the user's own examples, and nobody else's."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import TypeVar

from personagraph.graph import UserGraph
from personagraph.models import ChatModel
from personagraph.recommend.prediction.examples import quoted
from personagraph.records import Message, Prediction
from personagraph.text.formatting import shortened
from personagraph.text.terms import folded

T = TypeVar("T")

PROMPT = files(__package__).joinpath("llm_prediction.txt").read_text(encoding="utf-8")
MAX_EXAMPLE_CHARACTERS = 400
MAX_TEXT_CHARACTERS = 4000


def check_label(
    llm: ChatModel, graph: UserGraph, text: str, labels: Sequence[str], estimate: Prediction[str]
) -> Prediction[str]:
    def parse(reply: str) -> str | None:
        """The one label that the reply names. A label inside a longer one does not count."""
        named = [label for label in labels if f" {folded(label)} " in f" {folded(reply)} "]
        longest = max(named, key=len, default="")
        return longest if named and all(folded(label) in folded(longest) for label in named) else None

    return _ask(llm, graph, "label", text, {"allowed labels": labels}, estimate, parse)


def check_rating(
    llm: ChatModel, graph: UserGraph, text: str, scale: tuple[float, float], estimate: Prediction[float]
) -> Prediction[float]:
    def parse(reply: str) -> float | None:
        number = re.search(r"-?\d+(\.\d+)?", reply)
        return float(number[0]) if number and scale[0] <= float(number[0]) <= scale[1] else None

    return _ask(llm, graph, "value", text, {"lowest and highest value": scale}, estimate, parse)


def _ask(
    llm: ChatModel,
    graph: UserGraph,
    field: str,
    text: str,
    allowed: Mapping[str, object],
    estimate: Prediction[T],
    parse: Callable[[str], T | None],
) -> Prediction[T]:
    entries = (graph.history[graph.row_of[id]] for id in estimate.evidence)
    request = {
        "their nearest examples": [
            {"text": quoted(entry, MAX_EXAMPLE_CHARACTERS), field: getattr(entry.event, field)}
            for entry in entries
        ],
        "estimate": {field: estimate.value, "why": estimate.why},
        **allowed,
        "text": shortened(text, MAX_TEXT_CHARACTERS),
    }
    messages = [
        Message(role="system", content=PROMPT.format(field=field)),
        Message(role="user", content=json.dumps(request, ensure_ascii=False)),
    ]
    reply = llm.complete(messages)
    value = parse(reply.text)
    if value is None:
        return replace(estimate, why=f"{estimate.why}; the LLM gave no allowed {field}", usage=reply.usage)
    if value == estimate.value:
        return replace(estimate, why=f"{estimate.why}; the LLM agrees", usage=reply.usage)
    why = f"the LLM chose it over {estimate.value} ({estimate.why})"
    return Prediction(value, min(estimate.confidence, 0.5), why, estimate.evidence, reply.usage)

"""Training data from one user's history: grounded examples, and preferred and rejected replies."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any, Literal

from personagraph.catalogue import Catalogue
from personagraph.graph import UserGraph
from personagraph.records import Context, Message

Shape = Literal["chat", "openai-dpo", "trl-dpo"]
ContextFor = Callable[[UserGraph, str], Context]

# A prompt must know nothing that came after its question. To bound the cost, the graph of what came before
# is worked out at no more than this many points of the history.
CHECKPOINTS = 50
MOST_PAIRS_A_QUERY = 10


def training_records(
    graph: UserGraph, catalogue: Catalogue, context_for: ContextFor, shape: Shape
) -> Iterator[Any]:
    step = len(graph.history) // CHECKPOINTS + 1
    past = replace(graph, history=[], saved=None)
    for row, question, good, bad in sorted(_replies(graph, catalogue)):
        if not good or (shape != "chat" and not bad):
            continue
        if (known := row - row % step) != len(past.history):
            past = past.continued(graph.history[len(past.history) : known])
        prompt = context_for(past, question).messages
        if shape == "chat":
            yield from ({"messages": [*prompt, *_said(reply)]} for reply in good)
            continue
        for chosen, rejected in list(product(map(_said, good), map(_said, bad)))[:MOST_PAIRS_A_QUERY]:
            if shape == "trl-dpo":
                yield {"prompt": prompt, "chosen": chosen, "rejected": rejected}
            else:
                yield {
                    "input": {"messages": prompt},
                    "preferred_output": chosen,
                    "non_preferred_output": rejected,
                }


def _replies(graph: UserGraph, catalogue: Catalogue) -> Iterator[tuple[int, str, list[str], list[str]]]:
    """Each question's first row and text, with the replies that were welcome and those that were not."""
    rows: dict[str, int] = {}
    verdicts: dict[str, dict[str, bool]] = defaultdict(dict)
    for row, entry in enumerate(graph.history):
        event, before = entry.event, graph.row_of.get(entry.stored.previous or "")
        query = event.metadata.get("query")
        if event.role == "assistant" and before is not None and graph.history[before].event.role == "user":
            question = graph.history[before].text
            rows.setdefault(question, before)
            verdicts[question][entry.text] = graph.verdicts.events.get(row, (0, 1))[1] > 0
        elif (
            event.kind in ("feedback", "click") and event.role == "user" and query and isinstance(query, str)
        ):
            if (judged := graph.row_of.get(str(event.metadata.get("event")))) is not None:
                reply = graph.history[judged].text
            elif event.item in catalogue.row_of:
                reply = catalogue.text(catalogue.row_of[event.item])
            else:
                continue
            rows.setdefault(query, row)
            verdicts[query][reply] = event.kind == "click" or (event.value or 0) > 0
    for question, replies in verdicts.items():
        yield (
            rows[question],
            question,
            [r for r in replies if replies[r]],
            [r for r in replies if not replies[r]],
        )


def _said(text: str) -> list[Message]:
    return [Message(role="assistant", content=text)]

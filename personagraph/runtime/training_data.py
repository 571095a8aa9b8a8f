"""Training data from one user's history: grounded examples, and preferred and rejected replies."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json

from personagraph.graph import UserGraph
from personagraph.recommend.catalogue import Catalogue
from personagraph.records import Message
from personagraph.records.files import write_private
from personagraph.runtime.queries import QueryService

TrainingFormat = Literal["chat", "openai-dpo", "trl-dpo"]

# A prompt may use only the events before its question. To bound the cost, the graph of those events is
# built at no more than this many points of the history.
MAX_CHECKPOINTS = 50
MAX_PAIRS_PER_QUESTION = 10


def write_training_data(queries: QueryService, path: Path, format: TrainingFormat) -> int:
    """Write JSON Lines, and return the number of records. No LLM is called, so summaries are extractive."""
    return write_private(path, (to_json(record) + b"\n" for record in _records(queries, format)))


def _records(queries: QueryService, format: TrainingFormat) -> Iterator[Any]:
    graphs, user = queries.services.graphs, queries.user
    graph = graphs.load(user)
    step = len(graph.history) // MAX_CHECKPOINTS + 1
    past = graphs.complete(user, UserGraph(version=graph.version, half_life_days=graph.half_life_days))
    for row, question, good, bad in sorted(_replies(graph, queries.services.crowd.catalogue())):
        if not good or (format != "chat" and not bad):
            continue
        if (checkpoint := row - row % step) != len(past.history):
            past = graphs.complete(user, past.extended(graph.history[len(past.history) : checkpoint]))
        prompt = queries.build_context(
            question, queries.retrieve_from(past, question), llm_summaries=False
        ).messages
        if format == "chat":
            yield from ({"messages": [*prompt, *_as_messages(reply)]} for reply in good)
            continue
        pairs = product(map(_as_messages, good), map(_as_messages, bad))
        for better, worse in islice(pairs, MAX_PAIRS_PER_QUESTION):
            if format == "trl-dpo":
                yield {"prompt": prompt, "chosen": better, "rejected": worse}
            else:
                yield {
                    "input": {"messages": prompt},
                    "preferred_output": better,
                    "non_preferred_output": worse,
                }


def _replies(graph: UserGraph, catalogue: Catalogue) -> Iterator[tuple[int, str, list[str], list[str]]]:
    """Each question's first row and its text, with the accepted replies and the rejected ones."""
    first_rows: dict[str, int] = {}
    accepted: dict[str, dict[str, bool]] = defaultdict(dict)
    for row, entry in enumerate(graph.history):
        event, before = entry.event, graph.row_of.get(entry.stored.previous or "")
        query = event.metadata.get("query")
        is_feedback = event.kind in ("feedback", "click") and event.role == "user"
        if event.role == "assistant" and before is not None and graph.history[before].event.role == "user":
            question = graph.history[before].text
            first_rows.setdefault(question, before)
            accepted[question][entry.text] = graph.feedback.events.get(row, (0, 1))[1] > 0
        elif is_feedback and query and isinstance(query, str):
            if (target := graph.row_of.get(str(event.metadata.get("event")))) is not None:
                reply = graph.history[target].text
            elif event.item in catalogue.row_of:
                reply = catalogue.text(catalogue.row_of[event.item])
            else:
                continue
            first_rows.setdefault(query, row)
            accepted[query][reply] = event.kind == "click" or (event.value or 0) > 0
    for question, replies in accepted.items():
        good, bad = [r for r in replies if replies[r]], [r for r in replies if not replies[r]]
        yield first_rows[question], question, good, bad


def _as_messages(reply: str) -> list[Message]:
    return [Message(role="assistant", content=reply)]

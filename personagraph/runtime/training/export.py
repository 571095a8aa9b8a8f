"""Writing a user's examples in the formats that OpenAI and TRL train on."""

from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json

from personagraph.records import Message
from personagraph.records.files import write_private
from personagraph.runtime.queries import QueryService
from personagraph.runtime.training.examples import judged_replies, with_prompts

TrainingFormat = Literal["chat", "openai-dpo", "trl-dpo"]

MAX_PAIRS_PER_QUESTION = 10


def write_training_data(queries: QueryService, path: Path, format: TrainingFormat) -> int:
    """Write JSON Lines, and return the number of records."""
    return write_private(path, (to_json(record) + b"\n" for record in _records(queries, format)))


def _records(queries: QueryService, format: TrainingFormat) -> Iterator[Any]:
    graph = queries.services.graphs.load(queries.user)
    examples = judged_replies(graph, queries.services.crowd.catalogue())
    usable = (example for example in examples if format == "chat" or example.rejected)
    for example, prompt in with_prompts(queries, graph, usable):
        if format == "chat":
            yield from ({"messages": [*prompt, *_as_messages(reply)]} for reply in example.accepted)
            continue
        pairs = product(map(_as_messages, example.accepted), map(_as_messages, example.rejected))
        for better, worse in islice(pairs, MAX_PAIRS_PER_QUESTION):
            if format == "trl-dpo":
                yield {"prompt": prompt, "chosen": better, "rejected": worse}
            else:
                yield {
                    "input": {"messages": prompt},
                    "preferred_output": better,
                    "non_preferred_output": worse,
                }


def _as_messages(reply: str) -> list[Message]:
    return [Message(role="assistant", content=reply)]

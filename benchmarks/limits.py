"""Scores how limits are heard, and how items are held to them: python -m benchmarks.limits.

limits.jsonl has messages, each with the acceptable names of every limit in it. A look-alike has none.
limit_items.jsonl pairs a limit with an item. A model wrote both without sight of the code, the tables of
foods or the training data. Do not tune on them.
"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from personagraph import Document, Extraction, PersonaGraph, Signal, Turn, User
from personagraph.text.terms import terms


class GivenLimit:
    """Takes an event's limit from its metadata, so that the items are scored apart from the reader."""

    name = "given"

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        return [Extraction(signals=self._signals(**turn.event.metadata)) for turn in turns]

    def _signals(self, avoid: str = "", require: str = "") -> tuple[Signal, ...]:
        signal = Signal(avoid or require, "dislike" if avoid else "like", "", 1.0, constraint=True)
        return (signal,) if signal.target else ()


def has_limits(user: User, targets: list[list[str]]) -> bool:
    """Whether every limit is a constraint by one of its names or, if there is none, anything is."""
    found = [set(terms(p.target)) for p in user.preferences() if p.constraint]
    is_named = (any(set(terms(name)) <= own for name in names for own in found) for names in targets)
    return bool(found) and all(is_named)


def is_left_out(user: User, row: dict[str, Any]) -> bool:
    fields = {name: row[name] for name in ("title", "text", "metadata") if name in row}
    return not user.rank([Document(id="item", tags=tuple(row.get("tags", ())), **fields)])


def read(name: str) -> list[dict[str, Any]]:
    return list(map(json.loads, Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()))


def main() -> None:
    rows = read("limits.jsonl")
    with PersonaGraph(":memory:") as graph:
        graph.ingest({"user": str(number), "text": row["text"]} for number, row in enumerate(rows))
        heard = Counter(r["kind"] for n, r in enumerate(rows) if has_limits(graph.user(str(n)), r["targets"]))
    for kind, count in Counter(row["kind"] for row in rows).items():
        print(f"{kind}: {heard[kind]} of {count} give a constraint")

    rows = read("limit_items.jsonl")
    with PersonaGraph(":memory:", extractors=[GivenLimit()]) as graph:
        limits = ({name: row[name] for name in ("avoid", "require") if name in row} for row in rows)
        graph.ingest({"user": str(n), "text": "Noted.", "metadata": each} for n, each in enumerate(limits))
        left_out = Counter(r["breaks"] for n, r in enumerate(rows) if is_left_out(graph.user(str(n)), r))
    for breaks, count in Counter(row["breaks"] for row in rows).items():
        print(f"Items that {'break' if breaks else 'meet'} the limit: {left_out[breaks]} of {count} left out")


if __name__ == "__main__":
    main()

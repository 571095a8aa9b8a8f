"""Scores stories of change: python -m benchmarks.changes [FILE]. A story is right if all its facts are.

Each line of the file has a story's `messages`, the facts that `holds` at the end, and those that `ended`.
A model wrote changes.jsonl without sight of the code or the training data. Do not tune on it.
"""

import json
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from personagraph import PersonaGraph, User
from personagraph.extractors.statements.roles import role_of, usual_word
from personagraph.text.terms import terms

FIRST_DAY = datetime(2025, 1, 10, 12, tzinfo=UTC)
BETWEEN_MESSAGES = timedelta(days=30)


def has(user: User, triple: list[str], *, ended: bool) -> bool:
    subject, relation, value = triple
    if relation.startswith("has_") and relation not in ("has_pet", "has_condition"):
        relation, value = (
            f"has_{role_of(relation[4:].replace('_', ' '))}",
            usual_word(value),
        )  # a dad is a father
    facts = user.facts(history=True, subject=subject)
    is_it = (f for f in facts if f.relation == relation and set(terms(value)) <= set(terms(f.value)))
    return any(bool(fact.until) == ended for fact in is_it)


def is_right(user: User, story: dict[str, list[list[str]]]) -> bool:
    holds = all(has(user, triple, ended=False) for triple in story["holds"])
    return holds and all(has(user, t, ended=True) and not has(user, t, ended=False) for t in story["ended"])


def main() -> None:
    file = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_suffix(".jsonl")
    stories = list(map(json.loads, file.read_text(encoding="utf-8").splitlines()))
    with PersonaGraph(":memory:") as graph:
        graph.ingest(
            {"user": str(number), "text": text, "time": FIRST_DAY + turn * BETWEEN_MESSAGES}
            for number, story in enumerate(stories)
            for turn, text in enumerate(story["messages"])
        )
        right = Counter(s["kind"] for number, s in enumerate(stories) if is_right(graph.user(str(number)), s))
    for kind, count in Counter(story["kind"] for story in stories).items():
        print(f"{kind}: {right[kind]} of {count}")
    print(f"All: {right.total()} of {len(stories)}")


if __name__ == "__main__":
    main()

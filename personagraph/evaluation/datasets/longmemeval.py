"""LongMemEval (Wu et al., 2025): one question each about a long history of chats with an assistant."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.shapes import Question, RetrievalSet, read_records, session_events


def load_longmemeval(path: Path) -> RetrievalSet:
    events: list[dict[str, Any]] = []
    questions = []
    for record in read_records(path):
        own = list(_events(record))
        gold = tuple(frozenset([event["id"]]) for event in own if event.pop("has_answer"))
        if gold:
            events += own
            questions.append(
                Question(record["question_id"], record["question"], gold, record["question_type"])
            )
    return RetrievalSet(events, questions)


def _events(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    sessions = zip(record["haystack_dates"], record["haystack_sessions"], strict=True)
    for number, (date, session) in enumerate(sessions):
        start = datetime.strptime(date, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)
        turns = (
            {"text": t["content"], "role": t["role"], "has_answer": t.get("has_answer")}
            for t in session
            if t["content"].strip()
        )
        yield from session_events(record["question_id"], f"s{number}", start, turns)

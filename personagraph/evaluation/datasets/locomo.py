"""LoCoMo (Maharana et al., 2024): long conversations between two people, and questions about them."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.shapes import Question, RetrievalSet, read_json, session_events

CATEGORIES = {1: "1 several facts", 2: "2 time", 3: "3 inference", 4: "4 one fact"}


def load_locomo(path: Path) -> RetrievalSet:
    events: list[dict[str, Any]] = []
    questions: list[Question] = []
    for sample in read_json(path):
        own = list(_events(sample["sample_id"], sample["conversation"]))
        events += own
        questions += _questions(sample, {event["id"] for event in own})
    return RetrievalSet(events, questions)


def _events(user: str, conversation: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for session in (key for key in conversation if re.fullmatch(r"session_\d+", key)):
        start = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
            tzinfo=UTC
        )
        turns = (_turn(turn, conversation["speaker_a"]) for turn in conversation[session])
        yield from session_events(user, session, start, turns)


def _turn(turn: dict[str, Any], owner: str) -> dict[str, Any]:
    image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    role = "user" if turn["speaker"] == owner else "other"
    return {"id": turn["dia_id"], "text": turn["text"] + image, "speaker": turn["speaker"], "role": role}


def _questions(sample: dict[str, Any], ids: set[str]) -> Iterator[Question]:
    for qa in sample["qa"]:
        evidence = sorted(ids.intersection(re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))))
        if evidence and qa["category"] in CATEGORIES:
            gold = tuple(frozenset([id]) for id in evidence)
            yield Question(
                sample["sample_id"],
                qa["question"],
                gold,
                CATEGORIES[qa["category"]],
                str(qa.get("answer", "")),
            )

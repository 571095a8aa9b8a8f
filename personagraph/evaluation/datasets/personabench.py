"""PersonaBench (Salesforce AI Research, 2025): questions answered by chats and purchases."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.shapes import Question, RetrievalSet, read_json, session_events


def load_personabench(path: Path) -> RetrievalSet:
    """A community's folder, read at noise 0, or one of the `noise_*` folders of its private data."""
    folder = path if path.name.startswith("noise_") else path / "private_data" / "noise_0.0"
    about = folder.resolve().parents[1] / "eval_info"
    events = [event for user, segment in _segments(folder) for event in _events(user, segment)]
    users = {event["user"] for event in events}
    asked = {
        qa["q_id"]: (person["Name"], qa)
        for person in read_json(about / "eval_info_all.json")
        for qa in person["Eval_Info"]["qa"]
    }
    questions = []
    for record in read_json(about / f"qa_gt_context_all_{folder.name}.json"):
        user, qa = asked[record["q_id"]]
        gold = tuple(map(frozenset, record["segment_id"].values()))
        if user in users and gold and qa["type"] != "Subjective":
            questions.append(Question(user, record["question"], gold, qa["type"]))
    return RetrievalSet(events, questions, k=5, by_session=True)


def _segments(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in ("conversation", "user_ai_interaction", "purchase_history"):
        for person in read_json(folder / f"{name}_data_all.json"):
            for entry in person["Data"]:
                yield from ((person["Name"], segment) for segment in entry.get("Conversations", [entry]))


def _events(user: str, segment: dict[str, Any]) -> Iterator[dict[str, Any]]:
    turns = [
        _turn(user, turn) for turn in segment.get("conversation", segment.get("user_ai_interaction", []))
    ]
    purchases = [
        {"kind": "purchase", "title": item["title"], "text": item["description"], "tags": item["categories"]}
        for item in segment.get("purchase_history", [])
    ]
    start = datetime.strptime(segment["time"], "%Y/%b/%d/%I:%M %p").replace(tzinfo=UTC)
    return session_events(user, segment["segment_id"], start, [*turns, *purchases])


def _turn(user: str, turn: dict[str, str]) -> dict[str, str]:
    if turn["role"] in ("user", "assistant"):
        return {"text": turn["content"], "role": turn["role"]}
    return {
        "text": turn["content"],
        "role": "user" if turn["role"] == user else "other",
        "speaker": turn["role"],
    }

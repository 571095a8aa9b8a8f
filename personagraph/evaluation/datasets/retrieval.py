"""Data sets of questions with labelled evidence: LoCoMo, LongMemEval, PersonaBench and your own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.common import Rows, parse_utc, read_json, read_records, session_events
from personagraph.logs import BadRowError, Row, cells, read_table

LOCOMO_CATEGORIES = {1: "1 several facts", 2: "2 time", 3: "3 inference", 4: "4 one fact"}


@dataclass(frozen=True, slots=True)
class Question:
    """A question and its evidence. Each set in `gold` counts as found if any one of its ids is found."""

    user: str
    text: str
    gold: tuple[frozenset[str], ...]
    category: str = ""
    answer: str = ""


@dataclass(frozen=True, slots=True)
class RetrievalSet:
    """Questions that are scored on the top `k` hits, or with `by_session` on the top `k` sessions."""

    events: Rows
    questions: Sequence[Question]
    k: int = 10
    by_session: bool = False


def load_locomo(path: Path) -> RetrievalSet:
    """LoCoMo (Maharana et al., 2024): long conversations between two people, and questions about them."""
    events: list[dict[str, Any]] = []
    questions: list[Question] = []
    for sample in read_json(path):
        history = list(_locomo_events(sample["sample_id"], sample["conversation"]))
        events += history
        questions += _locomo_questions(sample, {event["id"] for event in history})
    return RetrievalSet(events, questions)


def _locomo_events(user: str, conversation: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for session in (key for key in conversation if re.fullmatch(r"session_\d+", key)):
        start = parse_utc(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        turns = (_locomo_turn(turn, conversation["speaker_a"]) for turn in conversation[session])
        yield from session_events(user, session, start, turns)


def _locomo_turn(turn: dict[str, Any], owner: str) -> dict[str, Any]:
    image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    role = "user" if turn["speaker"] == owner else "other"
    return {"id": turn["dia_id"], "text": turn["text"] + image, "speaker": turn["speaker"], "role": role}


def _locomo_questions(sample: dict[str, Any], ids: set[str]) -> Iterator[Question]:
    for qa in sample["qa"]:
        evidence = sorted(ids.intersection(re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))))
        if evidence and (category := LOCOMO_CATEGORIES.get(qa["category"])):
            gold = tuple(frozenset([id]) for id in evidence)
            yield Question(sample["sample_id"], qa["question"], gold, category, str(qa.get("answer", "")))


def load_longmemeval(path: Path) -> RetrievalSet:
    """LongMemEval (Wu et al., 2025): long histories of chats with an assistant, with one question each."""
    events: list[dict[str, Any]] = []
    questions = []
    for record in read_records(path):
        history = list(_longmemeval_events(record))
        gold = tuple(frozenset([event["id"]]) for event in history if event.pop("has_answer"))
        if gold:
            events += history
            user = record["question_id"]
            questions.append(Question(user, record["question"], gold, record["question_type"]))
    return RetrievalSet(events, questions)


def _longmemeval_events(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    sessions = zip(record["haystack_dates"], record["haystack_sessions"], strict=True)
    for number, (date, session) in enumerate(sessions):
        start = parse_utc(date, "%Y/%m/%d (%a) %H:%M")
        turns = (
            {"text": t["content"], "role": t["role"], "has_answer": t.get("has_answer")}
            for t in session
            if t["content"].strip()
        )
        yield from session_events(record["question_id"], f"s{number}", start, turns)


def load_personabench(path: Path) -> RetrievalSet:
    """PersonaBench (Salesforce AI Research, 2025): questions that chats and purchases answer.

    `path` is a community's folder, which is read at noise 0, or one of the `noise_*` folders in it.
    """
    folder = path if path.name.startswith("noise_") else path / "private_data" / "noise_0.0"
    info = folder.resolve().parents[1] / "eval_info"
    events = [
        event
        for user, segment in _personabench_segments(folder)
        for event in _personabench_events(user, segment)
    ]
    users = {event["user"] for event in events}
    by_id = {
        qa["q_id"]: (person["Name"], qa)
        for person in read_json(info / "eval_info_all.json")
        for qa in person["Eval_Info"]["qa"]
    }
    questions = []
    for record in read_json(info / f"qa_gt_context_all_{folder.name}.json"):
        user, qa = by_id[record["q_id"]]
        gold = tuple(map(frozenset, record["segment_id"].values()))
        if user in users and gold and qa["type"] != "Subjective":
            questions.append(Question(user, record["question"], gold, qa["type"]))
    return RetrievalSet(events, questions, k=5, by_session=True)


def _personabench_segments(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in ("conversation", "user_ai_interaction", "purchase_history"):
        for person in read_json(folder / f"{name}_data_all.json"):
            for entry in person["Data"]:
                yield from ((person["Name"], segment) for segment in entry.get("Conversations", [entry]))


def _personabench_events(user: str, segment: dict[str, Any]) -> Iterator[dict[str, Any]]:
    chat = segment.get("conversation", segment.get("user_ai_interaction", []))
    turns = [_personabench_turn(user, turn) for turn in chat]
    purchases = [
        {"kind": "purchase", "title": item["title"], "text": item["description"], "tags": item["categories"]}
        for item in segment.get("purchase_history", [])
    ]
    start = parse_utc(segment["time"], "%Y/%b/%d/%I:%M %p")
    return session_events(user, segment["segment_id"], start, [*turns, *purchases])


def _personabench_turn(user: str, turn: dict[str, str]) -> dict[str, str]:
    if turn["role"] in ("user", "assistant"):
        return {"text": turn["content"], "role": turn["role"]}
    role = "user" if turn["role"] == user else "other"
    return {"text": turn["content"], "role": role, "speaker": turn["role"]}


def load_questions(path: Path) -> RetrievalSet:
    """Your own questions about an existing store: rows of user, question, evidence and category."""
    return RetrievalSet([], list(map(_question, read_table(path))))


def _question(row: Row) -> Question:
    if row.fault:
        raise BadRowError(row, row.fault)
    given = {str(k).strip().lower(): v for k, v in row.cells.items() if not cells.is_empty(v)}
    for field in ("user", "question", "evidence"):
        if given.get(field, []) == []:
            problem = "missing. A question needs user, question and evidence (event ids)."
            raise BadRowError(row, problem, field)
    try:
        gold = tuple(frozenset([id]) for id in cells.to_tags(given["evidence"]))
        user, text = cells.to_name(given["user"]), cells.to_text(given["question"])
        return Question(user, text, gold, cells.to_name(given.get("category", "")))
    except ValueError as error:
        raise BadRowError(row, f"a value {error}") from None

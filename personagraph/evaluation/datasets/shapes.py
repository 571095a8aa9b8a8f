"""What loaders return, and the helpers that they share."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from personagraph.logs.files import LogFile

FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)
KNOWN_SHARE = 0.8

Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Question:
    """Each part of `gold` is found if any one of its ids is."""

    user: str
    text: str
    gold: tuple[frozenset[str], ...]
    category: str = ""
    answer: str = ""


@dataclass(frozen=True, slots=True)
class RetrievalSet:
    """The first `k` hits count; or, if gold is `by_session`, the first `k` distinct sessions."""

    events: Rows
    questions: Sequence[Question]
    k: int = 10
    by_session: bool = False


@dataclass(frozen=True, slots=True)
class HeldOutSet:
    """Each user's earliest rows are `events`. Their later rows are `questions`, and never indexed."""

    events: Rows
    questions: Rows
    documents: Rows = ()


def held_out(rows: Iterable[Mapping[str, Any]], documents: Rows = ()) -> HeldOutSet:
    """Rows with one time keep the order that they are given in."""
    by_user = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["time"]):
        by_user[row["user"]].append(row)
    events, questions = [], []
    for own in by_user.values():
        known = max(1, int(KNOWN_SHARE * len(own)))
        events += [{"id": str(number), **row} for number, row in enumerate(own[:known])]
        questions += own[known:]
    return HeldOutSet(events, questions, documents)


def read_json(path: Path) -> Any:
    return json.loads(_read_text(path))


def read_records(path: Path) -> list[Any]:
    """A JSON list, or JSON Lines."""
    text = _read_text(path).strip()
    return list(
        json.loads(text) if text.startswith("[") else map(json.loads, filter(str.strip, text.split("\n")))
    )


def _read_text(path: Path) -> str:
    with LogFile.at(path).text() as text:
        return text.read()


def session_events(
    user: str, session: str, start: datetime, turns: Iterable[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """A session's turns, one second apart from its start."""
    for number, turn in enumerate(turns):
        time = start + timedelta(seconds=number)
        yield {"user": user, "id": f"{session}:{number}", "session": session, "time": time, **turn}

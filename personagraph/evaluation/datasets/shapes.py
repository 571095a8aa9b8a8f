"""What loaders return, and the helpers that they share."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from personagraph.logs.files import read_lines

Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Question:
    """Each part of `gold` is found if any one of its ids is."""

    user: str
    text: str
    gold: tuple[frozenset[str], ...]
    category: str = ""


@dataclass(frozen=True, slots=True)
class RetrievalSet:
    events: Rows
    questions: Sequence[Question]


def read_json(path: Path) -> Any:
    return json.loads("".join(read_lines(path)))


def session_events(
    user: str, session: str, start: datetime, turns: Iterable[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """A session's turns, one second apart from its start."""
    for number, turn in enumerate(turns):
        time = start + timedelta(seconds=number)
        yield {"user": user, "id": f"{session}:{number}", "session": session, "time": time, **turn}

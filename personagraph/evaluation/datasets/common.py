"""Helpers that the loaders share."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from personagraph.logs import LogFile

FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)  # for data sets that have no times

Rows = Sequence[Mapping[str, Any]]


def read_json(path: Path) -> Any:
    return json.loads(_read_text(path))


def read_records(path: Path) -> list[Any]:
    """The records of a JSON array or of a JSON Lines file."""
    text = _read_text(path).strip()
    if text.startswith("["):
        return list(json.loads(text))
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def _read_text(path: Path) -> str:
    with LogFile.at(path).text() as text:
        return text.read()


def parse_utc(text: str, format: str) -> datetime:
    return datetime.strptime(text, format).replace(tzinfo=UTC)


def session_events(
    user: str, session: str, start: datetime, turns: Iterable[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """A session's turns as events, one second apart."""
    for number, turn in enumerate(turns):
        time = start + timedelta(seconds=number)
        yield {"user": user, "id": f"{session}:{number}", "session": session, "time": time, **turn}

"""LAPS (Joko et al., 2024): dialogues by crowd workers, who checked the preferences drawn from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.shapes import FIRST_DAY, Rows, read_json, session_events
from personagraph.records import Polarity

POLARITIES: tuple[Polarity, ...] = ("like", "dislike")


@dataclass(frozen=True, slots=True)
class Label:
    """A value with no `polarity` is of another category, such as a skill level or a companion's taste."""

    value: str
    polarity: Polarity | None


@dataclass(frozen=True, slots=True)
class PreferenceSet:
    events: Rows
    labels: dict[str, Sequence[Label]]


def load_laps(path: Path) -> PreferenceSet:
    """One of the data set's files, or a folder, of which the validation files are read."""
    files = sorted(path.glob("*_val.json")) if path.is_dir() else [path]
    workers = {f"{w['topic']}-{w['worker_id']}": w["sessions"] for file in files for w in read_json(file)}
    events = [event for user, sessions in workers.items() for event in _events(user, sessions)]
    return PreferenceSet(events, {user: list(_labels(sessions)) for user, sessions in workers.items()})


def _events(user: str, sessions: list[Any]) -> Iterator[dict[str, Any]]:
    for number, session in enumerate(sessions):
        turns = (
            {"text": t["message"], "role": t["role"].lower()}
            for t in session["dialogue"]
            if t["message"].strip()
        )
        yield from session_events(user, f"s{number}", FIRST_DAY + timedelta(days=number), turns)


def _labels(sessions: list[Any]) -> Iterator[Label]:
    for session in sessions:
        for category, values in session["preferences"].items():
            own = (p for p in POLARITIES if category.endswith(f"_{p}") and "companion" not in category)
            polarity = next(own, None)
            yield from (Label(str(value), polarity) for value in values)

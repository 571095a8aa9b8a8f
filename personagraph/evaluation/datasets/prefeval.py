"""PrefEval (Zhao et al., 2025), persona-driven: a preference let slip, and a later request."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from personagraph.evaluation.datasets.shapes import FIRST_DAY, Rows, read_json, session_events
from personagraph.text.terms import words

USERS = 30


@dataclass(frozen=True, slots=True)
class Request:
    """`evidence` is the id of the user's turn that shares most words with the labelled `preference`."""

    user: str
    text: str
    preference: str
    evidence: str


@dataclass(frozen=True, slots=True)
class RequestSet:
    events: Rows
    questions: Sequence[Request]


def load_prefeval(path: Path, users: range = range(USERS)) -> RequestSet:
    """User i has conversation i of each topic, a day apart."""
    folder = nested if (nested := path / "implicit_preference" / "persona-driven").is_dir() else path
    events, requests = [], []
    for day, file in enumerate(sorted(folder.glob("*.json"))):
        for number, record in list(enumerate(read_json(file)))[users.start : users.stop]:
            turns = (
                {"role": role, "text": text}
                for pair in record["conversation"].values()
                for role, text in pair.items()
                if text and text.strip()
            )
            own = list(session_events(str(number), file.stem, FIRST_DAY + timedelta(days=day), turns))
            stated = set(words(record["preference"]))
            evidence = max(
                (e for e in own if e["role"] == "user"),
                key=lambda e: len(stated.intersection(words(e["text"]))),
            )
            events += own
            requests.append(Request(str(number), record["question"], record["preference"], evidence["id"]))
    return RequestSet(events, requests)

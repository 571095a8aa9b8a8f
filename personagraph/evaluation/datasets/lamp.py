"""LaMP (Salemi et al., 2023), tasks 2 to 7: a user's earlier inputs and outputs, and one more input."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from personagraph.evaluation.datasets.shapes import Rows, read_json
from personagraph.records import PersonaGraphError

OutputKind = Literal["label", "rating", "text"]

# By the first of these that a profile's entries have.
OUTPUTS: dict[str, OutputKind] = {
    "category": "label",
    "tag": "label",
    "score": "rating",
    "title": "text",
    "text": "text",
}
INPUTS = ("text", "description", "abstract")

_INSTRUCTION = re.compile(r"^.*?\b(article|description|review|paper|email|tweet[\w ]*): ", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Case:
    user: str
    text: str
    output: str


@dataclass(frozen=True, slots=True)
class OutputSet:
    events: Rows
    questions: Sequence[Case]
    kind: OutputKind


def load_lamp(path: Path) -> OutputSet:
    """A task's questions file, with its outputs file beside it."""
    outputs = read_json(path.with_name(path.name.replace("questions", "outputs")))
    if outputs["task"] == "LaMP_1":
        raise PersonaGraphError(f"{path}: LaMP-1, a choice between two citations, is not supported.")
    golds = {gold["id"]: gold["output"] for gold in outputs["golds"]}
    records = [record for record in read_json(path) if record["profile"]]
    field = next(name for name in OUTPUTS if name in records[0]["profile"][0])
    events = [_event(record["id"], entry, field) for record in records for entry in record["profile"]]
    cases = [
        Case(r["id"], _INSTRUCTION.sub("", r["input"]).strip() or r["input"], golds[r["id"]]) for r in records
    ]
    return OutputSet(events, cases, OUTPUTS[field])


def _event(user: str, entry: dict[str, Any], field: str) -> dict[str, Any]:
    text = next((entry[name] for name in (*INPUTS, field) if str(entry.get(name, "")).strip()), None)
    return {
        "user": user,
        "id": entry["id"],
        "kind": "note",
        "title": entry.get("title"),
        "text": text,
        "output": entry[field],
    }

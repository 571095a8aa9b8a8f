"""The labelled messages: made-up examples, and labels that are joined to other people's text by its hash."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.labels import (
    StatementLabel,
    find_words,
    message_hash,
    parse_label,
    read_label_rows,
)
from personagraph.models.reader.windows import RELATIONS

HERE = Path(__file__).parent
# One labelled message of outside text in this many is held out, to calibrate and to score.
HELD_OUT_STRIDE = 12
LAPS_EMPTY_STRIDE = 3
LAPS_RELATIONS = {"allergies": "avoid", "diet_requirements": "require"}


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled message. Some sources do not mark degrees, and LAPS marks nothing but tastes."""

    before: str
    text: str
    labels: tuple[StatementLabel, ...]
    source: str
    has_degrees: bool = True
    only_tastes: bool = False

    @property
    def hash(self) -> str:
        return message_hash(self.before, self.text)

    @property
    def is_held_out(self) -> bool:
        return self.source != "made-up" and int(self.hash, 16) % HELD_OUT_STRIDE == 0


def load_corpus(data: Path | None, own_files: Iterable[Path]) -> list[Example]:
    """All examples. Where a message has been labelled twice, the later labels count."""
    examples = [*_laps(data), *_first_pass(data), *_joined(data)] if data else []
    for file in (*sorted((HERE / "examples").glob("*.txt")), *own_files):
        examples += read_examples(file)
    return list({example.hash: example for example in examples}.values())


def read_examples(file: Path) -> Iterator[Example]:
    """Lines of the form `TURN BEFORE >> TEXT || label | label`, where only the text is required."""
    for number, line in enumerate(file.read_text(encoding="utf-8-sig").splitlines(), start=1):
        if line.strip() and not line.startswith("# "):
            body, _, labels = line.strip().replace("\\n", "\n").partition(" || ")
            before, _, text = body.rpartition(" >> ")
            try:
                parsed = tuple(parse_label(label, before, text) for label in labels.split(" | ") if label)
                if unknown := {label.relation for label in parsed} - {*RELATIONS[1:], "hint"}:
                    raise ValueError(f"{min(unknown)!r} is not a relation")
            except ValueError as error:
                raise SystemExit(f"{file}, line {number}: {error}.") from None
            yield Example(before, text, parsed, "made-up")


def outside_messages(data: Path) -> Iterator[tuple[str, str, str]]:
    """The source, the turn before and the text of every message that a label may refer to."""
    for dialogue in _records(data / "statements/dialogues.jsonl.gz"):
        yield from ((dialogue["source"], *pair) for pair in pairwise(["", *dialogue["turns"]]))
    for row in _records(data / "statements/labelled.jsonl.gz"):
        yield row["source"], row["before"], row["text"]
    for record in _records(data / "longmemeval/longmemeval_s_48.jsonl.gz"):
        for session in record["haystack_sessions"]:
            texts = [turn["content"] for turn in session if turn["content"].strip()]
            yield from (("longmemeval", *pair) for pair in pairwise(["", *texts]))


def _joined(data: Path) -> Iterator[Example]:
    files = sorted((HERE / "labels").glob("*.tsv"))
    rows = {hash: labels for file in files for hash, labels in read_label_rows(file.read_text("utf-8"))}
    for source, before, text in outside_messages(data):
        if (labels := rows.pop(message_hash(before, text), None)) is not None:
            parsed = (parse_label(label, before, text, by_offsets=True) for label in labels)
            yield Example(before, text, tuple(parsed), source)


def _first_pass(data: Path) -> Iterator[Example]:
    for row in _records(data / "statements/labelled.jsonl.gz"):
        names = "relation", "span", "start", "in_before", "who", "ended", "minor"
        labels = tuple(StatementLabel(*map(label.get, names)) for label in row["labels"])
        yield Example(row["before"], row["text"], labels, row["source"], has_degrees=False)


def _laps(data: Path) -> Iterator[Example]:
    """The training files' turns, labelled where a checked preference stands in them word for word."""
    for file in sorted(data.glob("laps/*_train.json")):
        for session in (s for worker in json.loads(file.read_bytes()) for s in worker["sessions"]):
            values = dict(_laps_values(session["preferences"]))
            for number, (before, turn) in enumerate(pairwise(session["dialogue"])):
                labels = _laps_labels(turn["message"], values) if turn["role"].lower() == "user" else None
                if labels or (labels is not None and number % LAPS_EMPTY_STRIDE == 0):
                    yield Example(before["message"], turn["message"], labels, "laps", False, only_tastes=True)


def _laps_values(preferences: dict[str, list[Any]]) -> Iterator[tuple[str, str | None]]:
    """Each value with its relation, or with None if it may be a preference of some other kind."""
    for category, values in preferences.items():
        relation = category.rpartition("_")[2] if category.endswith("like") else LAPS_RELATIONS.get(category)
        if relation or category in ("health_goals", "content_restrictions", "frequently_watched"):
            for value in (str(value).strip() for value in values):
                is_plain = "companion" not in category and not re.match(r"(?i)no|avoid|n/a|any", value)
                if not re.fullmatch(r"(?i)none|n/a|no|no (\w+ )?(allerg|diet|restr|requir|pref).*|", value):
                    yield value, relation if is_plain else None


def _laps_labels(text: str, values: dict[str, str | None]) -> tuple[StatementLabel, ...] | None:
    """None if the turn seems to hold a value in other words, since its labels would then be incomplete."""
    labels, rest = [], text
    for value, relation in sorted(values.items(), key=lambda item: -len(item[0])):
        if relation and (found := find_words(value, rest)):
            start, end = found
            labels.append(
                StatementLabel(relation, text[start:end], start, degree="!" * (relation == "avoid"))
            )
            rest = rest[:start] + "\0" * (end - start) + rest[end:]
    left = _stems(rest)
    matched = {label.span.lower() for label in labels}
    missed = (_stems(value) for value in values if value.lower() not in matched)
    return None if any(2 * len(stems & left) > len(stems) for stems in missed) else tuple(labels)


def _stems(text: str) -> set[str]:
    return {word[:5].rstrip("s") for word in re.findall("[a-z]{3,}", text.lower())}


def _records(file: Path) -> Iterator[Any]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)

"""Properties of events that ranking uses whatever the question, and the user's feedback on results."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from personagraph.graph.history import HistoryEntry
from personagraph.records import Event

_FIRST_PERSON = re.compile(r"\b(i|my|me|we|our)\b", re.IGNORECASE)
_TIME_WORD = re.compile(
    r"\b(yesterday|today|tonight|ago|recently|in \d{4}"
    r"|(last|this|next) (week|weekend|month|year|night|\w+day))\b",
    re.IGNORECASE,
)
MAX_PRONOUNS = 6


def _empty() -> np.ndarray:
    return np.empty(0, bool)


@dataclass(frozen=True, eq=False)
class EventFeatures:
    """Arrays with one value for each event, and the role of each named speaker.

    `first_person` is a log count of pronouns, `speakers` places among `roles` or -1,
    and `times` Unix seconds or NaN.
    """

    first_person: np.ndarray = field(default_factory=_empty)
    has_question: np.ndarray = field(default_factory=_empty)
    ends_with_question: np.ndarray = field(default_factory=_empty)
    has_time_word: np.ndarray = field(default_factory=_empty)
    by_user: np.ndarray = field(default_factory=_empty)
    by_assistant: np.ndarray = field(default_factory=_empty)
    states_preference: np.ndarray = field(default_factory=_empty)
    is_feedback: np.ndarray = field(default_factory=_empty)
    has_item: np.ndarray = field(default_factory=_empty)
    speakers: np.ndarray = field(default_factory=_empty)
    times: np.ndarray = field(default_factory=_empty)
    roles: Mapping[str, str] = field(default_factory=dict)

    def said_by(self, names: Sequence[str]) -> np.ndarray:
        numbers = np.array([number for number, name in enumerate(self.roles) if name in names], int)
        return np.asarray((numbers[:, np.newaxis] == self.speakers).any(axis=0))

    def extended(self, history: Sequence[HistoryEntry]) -> "EventFeatures":
        entries = history[len(self.times) :]
        if not entries:
            return self
        events = [entry.event for entry in entries]
        texts = [entry.text if entry.event.kind in ("message", "note") else "" for entry in entries]
        pronouns = [min(len(_FIRST_PERSON.findall(text)), MAX_PRONOUNS) for text in texts]
        has_signal = [
            bool(found.disclosures) or any(not signal.withdrawn for signal in found.signals)
            for found in (entry.extraction for entry in entries)
        ]
        roles = {**self.roles, **{str(event.speaker): event.role for event in events if _has_name(event)}}
        numbers = {name: number for number, name in enumerate(roles)}
        return EventFeatures(
            first_person=np.append(self.first_person, np.log1p(pronouns)),
            has_question=np.append(self.has_question, ["?" in text for text in texts]),
            ends_with_question=np.append(self.ends_with_question, [t.rstrip().endswith("?") for t in texts]),
            has_time_word=np.append(self.has_time_word, [bool(_TIME_WORD.search(text)) for text in texts]),
            by_user=np.append(self.by_user, [event.role == "user" for event in events]),
            by_assistant=np.append(
                self.by_assistant, [event.role in ("assistant", "tool") for event in events]
            ),
            states_preference=np.append(self.states_preference, has_signal),
            is_feedback=np.append(self.is_feedback, [event.kind == "feedback" for event in events]),
            has_item=np.append(
                self.has_item, [bool(e.item or e.title) or e.kind == "rating" for e in events]
            ),
            speakers=np.append(
                self.speakers, [numbers[str(e.speaker)] if _has_name(e) else -1 for e in events]
            ),
            times=np.append(self.times, [e.time.timestamp() if e.time else np.nan for e in events]),
            roles=roles,
        )


def _has_name(event: Event) -> bool:
    """A program called "weather" or "agent" is not what a question with that word is about."""
    is_program = event.role == "tool" or (event.role == "assistant" and str(event.speaker).islower())
    return bool(event.speaker) and not is_program


class Feedback(NamedTuple):
    """The `rows` of the feedback events, and their verdicts: 1 for helpful and -1 for unhelpful.

    `documents` maps an id to its verdict, and `events` a judged row to (the feedback's row, its verdict).
    """

    rows: list[int]
    documents: dict[str, int]
    events: dict[int, tuple[int, int]]


def is_helpful(feedback: Event) -> bool:
    """Whether its value is above 0 or, if it has a scale, above the middle of that."""
    return (feedback.value or 0) > (sum(feedback.scale) / 2 if feedback.scale else 0)


def read_feedback(history: Sequence[HistoryEntry], rows: list[int], row_of: Mapping[str, int]) -> Feedback:
    feedback = Feedback(rows, {}, {})
    for row in rows:
        event = history[row].event
        if event.role != "user" or not event.value:
            continue
        verdict = 1 if is_helpful(event) else -1
        if event.item:
            feedback.documents[event.item] = verdict
        elif (judged := row_of.get(str(event.metadata.get("event")))) is not None:
            feedback.events[judged] = row, verdict
    return feedback

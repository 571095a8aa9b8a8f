"""Traits of an event that make it likelier to hold an answer, whatever the question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from personagraph.graph.history import Entry

_FIRST_PERSON = re.compile(r"\b(i|my|me|we|our)\b", re.IGNORECASE)
_TIME_WORD = re.compile(
    r"\b(yesterday|today|tonight|ago|recently|in \d{4}"
    r"|(last|this|next) (week|weekend|month|year|night|\w+day))\b",
    re.IGNORECASE,
)
MOST_PRONOUNS = 6


def _none() -> np.ndarray:
    return np.empty(0, bool)


@dataclass(frozen=True, eq=False)
class Traits:
    """Each has a value an event. `speakers` are hashes of names, and `times` Unix seconds, or NaN.

    `roles` gives the role of each named speaker.
    """

    personal: np.ndarray = field(default_factory=_none)
    asks: np.ndarray = field(default_factory=_none)
    ends_asking: np.ndarray = field(default_factory=_none)
    dated: np.ndarray = field(default_factory=_none)
    by_user: np.ndarray = field(default_factory=_none)
    by_assistant: np.ndarray = field(default_factory=_none)
    states_taste: np.ndarray = field(default_factory=_none)
    is_feedback: np.ndarray = field(default_factory=_none)
    speakers: np.ndarray = field(default_factory=_none)
    times: np.ndarray = field(default_factory=_none)
    roles: Mapping[str, str] = field(default_factory=dict)

    def said_by(self, names: Sequence[str]) -> np.ndarray:
        found: np.ndarray = (np.array(list(map(hash, names)), np.int64)[:, np.newaxis] == self.speakers).any(
            axis=0
        )
        return found

    def extended(self, history: Sequence[Entry]) -> "Traits":
        entries = history[len(self.times) :]
        if not entries:
            return self
        events = [entry.event for entry in entries]
        texts = [entry.text if entry.event.kind in ("message", "note") else "" for entry in entries]
        pronouns = [min(len(_FIRST_PERSON.findall(text)), MOST_PRONOUNS) for text in texts]
        tastes = [any(not signal.withdrawn for signal in entry.extraction.signals) for entry in entries]
        return Traits(
            personal=np.append(self.personal, np.log1p(pronouns)),
            asks=np.append(self.asks, ["?" in text for text in texts]),
            ends_asking=np.append(self.ends_asking, [text.rstrip().endswith("?") for text in texts]),
            dated=np.append(self.dated, [bool(_TIME_WORD.search(text)) for text in texts]),
            by_user=np.append(self.by_user, [event.role == "user" for event in events]),
            by_assistant=np.append(self.by_assistant, [event.role == "assistant" for event in events]),
            states_taste=np.append(self.states_taste, tastes),
            is_feedback=np.append(self.is_feedback, [event.kind == "feedback" for event in events]),
            speakers=np.append(self.speakers, [hash(event.speaker) for event in events]),
            times=np.append(self.times, [e.time.timestamp() if e.time else np.nan for e in events]),
            roles={**self.roles, **{event.speaker: event.role for event in events if event.speaker}},
        )

"""Traits of an event that make it likelier to hold an answer, whatever the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from personagraph.graph.history import Entry

_FIRST_PERSON = re.compile(r"\b(i|my|me|we|our)\b", re.IGNORECASE)
_TIME_WORD = re.compile(
    r"\b(yesterday|today|tonight|ago|recently|in \d{4}"
    r"|(last|this|next) (week|weekend|month|year|night|\w+day))\b",
    re.IGNORECASE,
)
MOST_PRONOUNS = 6


@dataclass(frozen=True, eq=False)
class Traits:
    """Each has a value an event. `speakers` are hashes of names, and `times` Unix seconds, or NaN."""

    personal: np.ndarray
    asks: np.ndarray
    ends_asking: np.ndarray
    dated: np.ndarray
    by_user: np.ndarray
    by_assistant: np.ndarray
    speakers: np.ndarray
    times: np.ndarray

    def said_by(self, names: Sequence[str]) -> np.ndarray:
        return np.isin(self.speakers, np.array(list(map(hash, names)), np.int64), kind="sort")


def find_traits(history: Sequence[Entry]) -> Traits:
    texts = [entry.text if entry.event.kind in ("message", "note") else "" for entry in history]
    return Traits(
        personal=np.log1p([min(len(_FIRST_PERSON.findall(text)), MOST_PRONOUNS) for text in texts]),
        asks=np.array(["?" in text for text in texts], float),
        ends_asking=np.array([text.rstrip().endswith("?") for text in texts], float),
        dated=np.array([bool(_TIME_WORD.search(text)) for text in texts], float),
        by_user=np.array([entry.event.role == "user" for entry in history], bool),
        by_assistant=np.array([entry.event.role == "assistant" for entry in history], bool),
        speakers=np.array([hash(entry.event.speaker) for entry in history], np.int64),
        times=np.array([entry.event.time.timestamp() if entry.event.time else np.nan for entry in history]),
    )

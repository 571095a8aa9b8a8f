"""The words behind each preference: a preference is found by its sentence, not by its whole message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from personagraph.graph.history import Entry
from personagraph.graph.keywords import KeywordIndex
from personagraph.graph.vectors import VectorIndex
from personagraph.records import Preference
from personagraph.records.events import wording
from personagraph.records.stored import Vectors


@dataclass(frozen=True, eq=False)
class Grounds:
    """For each preference in turn: its best event's row, the words that show it, and their vector."""

    rows: np.ndarray
    quotes: Sequence[str]
    vectors: Vectors
    targets: KeywordIndex


def find_grounds(
    preferences: Sequence[Preference], history: Sequence[Entry], row_of: Mapping[str, int], index: VectorIndex
) -> Grounds:
    rows = np.array([row_of[preference.evidence[0]] for preference in preferences], int)
    quotes = [_quote(preference, history[row]) for preference, row in zip(preferences, rows, strict=True)]
    vectors = index.events[rows]
    for number, (row, quote) in enumerate(zip(rows, quotes, strict=True)):
        text, analysis = wording(history[row].event), history[row].stored.analysis
        for (start, end), vector in zip(analysis.passages, analysis.vectors, strict=True):
            if text[start:end] == quote:
                vectors[number] = vector
    return Grounds(rows, quotes, vectors, KeywordIndex(preference.target for preference in preferences))


def _quote(preference: Preference, entry: Entry) -> str:
    signals = entry.stored.analysis.extraction.signals
    return next((signal.quote for signal in signals if signal.target == preference.target), entry.text)

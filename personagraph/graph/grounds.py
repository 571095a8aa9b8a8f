"""The words behind each preference or fact, which is found by its sentence and not by its whole message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from personagraph.graph.history import Entry
from personagraph.graph.keywords import KeywordIndex
from personagraph.graph.vectors import VectorIndex
from personagraph.graph.wording import describe_fact
from personagraph.records import Fact, Preference
from personagraph.records.events import wording
from personagraph.records.stored import Vectors


@dataclass(frozen=True, eq=False)
class Grounds:
    """For each in turn: its best event's row, the words that show it, and their vector."""

    rows: np.ndarray
    quotes: Sequence[str]
    vectors: Vectors
    targets: KeywordIndex


def preference_grounds(
    preferences: Sequence[Preference], history: Sequence[Entry], row_of: Mapping[str, int], index: VectorIndex
) -> Grounds:
    rows = [row_of[preference.evidence[0]] for preference in preferences]
    quotes = [
        next(
            (s.quote for s in history[row].extraction.signals if s.target == preference.target),
            history[row].text,
        )
        for preference, row in zip(preferences, rows, strict=True)
    ]
    return _grounds(rows, quotes, [preference.target for preference in preferences], history, index)


def fact_grounds(
    facts: Sequence[Fact], history: Sequence[Entry], row_of: Mapping[str, int], index: VectorIndex
) -> Grounds:
    rows = [row_of[fact.evidence[0]] for fact in facts]
    quotes = [
        next(
            (c.quote for c in history[row].extraction.claims if c.value == fact.value),
            history[row].text,
        )
        for fact, row in zip(facts, rows, strict=True)
    ]
    return _grounds(rows, quotes, list(map(describe_fact, facts)), history, index)


def _grounds(
    rows: list[int], quotes: list[str], targets: list[str], history: Sequence[Entry], index: VectorIndex
) -> Grounds:
    vectors = index.events(rows)
    for number, (row, quote) in enumerate(zip(rows, quotes, strict=True)):
        text, analysis = wording(history[row].event), history[row].stored.analysis
        for (start, end), vector in zip(analysis.passages, analysis.vectors, strict=True):
            if text[start:end] == quote:
                vectors[number] = vector
    return Grounds(np.array(rows, int), quotes, vectors, KeywordIndex().extended(targets))

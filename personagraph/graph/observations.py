"""Single pieces of evidence for a preference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from personagraph.graph.history import Entry
from personagraph.records import Polarity, Source
from personagraph.text.phrases import phrase_key


@dataclass(frozen=True, slots=True)
class Observation:
    """`row` is the event's place in the history. Observations with one `key` are about one thing."""

    key: str
    target: str
    polarity: Polarity
    strength: float
    source: Source
    row: int
    constraint: bool = False
    withdrawn: bool = False
    item: str | None = None


@dataclass(frozen=True, slots=True)
class Ageing:
    """Weakens evidence by its age at `now`. An event with no time does not age."""

    now: datetime | None
    half_life_days: float

    def __call__(self, time: datetime | None) -> float:
        if not (time and self.now):
            return 1.0
        return float(0.5 ** ((self.now - time).total_seconds() / 86_400 / self.half_life_days))


def stated(history: Sequence[Entry]) -> Iterator[Observation]:
    for row, entry in enumerate(history):
        for s in entry.stored.analysis.extraction.signals:
            yield Observation(
                phrase_key(s.target),
                s.target,
                s.polarity,
                s.strength,
                "stated",
                row,
                s.constraint,
                s.withdrawn,
            )

"""Single pieces of evidence for a preference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from personagraph.graph.history import Entry
from personagraph.graph.resolution import Resolver
from personagraph.records import Polarity, Source

# What is left of "my favourite band is Blur" once the favourite band is Pulp.
FORMER_FAVOURITE = 0.4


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


def stated(history: Sequence[Entry], resolver: Resolver) -> Iterator[Observation]:
    signals = [
        (row, s, resolver.key(s.target))
        for row, entry in enumerate(history)
        for s in entry.extraction.signals
    ]
    last_named = {signal.favourite: row for row, signal, _ in signals}
    favourites = {(s.favourite, key) for row, s, key in signals if row == last_named[s.favourite]}
    for row, s, key in signals:
        strength = FORMER_FAVOURITE if s.favourite and (s.favourite, key) not in favourites else s.strength
        yield Observation(key, s.target, s.polarity, strength, "stated", row, s.constraint, s.withdrawn)


def corrected(history: Sequence[Entry], resolver: Resolver) -> Iterator[Observation]:
    """A correction's label is its polarity. With none, it withdraws both."""
    for row, entry in enumerate(history):
        if (target := entry.corrected_target) and entry.event.role == "user":
            label = entry.event.label
            for polarity in (polarity for polarity in get_args(Polarity) if label in (None, polarity)):
                yield Observation(
                    resolver.key(target), target, polarity, 1.0, "corrected", row, withdrawn=not label
                )

"""What an extractor reads, and what it finds there."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from personagraph.records.events import Event
from personagraph.records.knowledge import Polarity


@dataclass(frozen=True, slots=True)
class Turn:
    """An event and, if it is a message, the message before it in its session."""

    event: Event
    previous: Event | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    """A named thing or a concept, as the event words it."""

    name: str
    type: str = "concept"


@dataclass(frozen=True, slots=True)
class Signal:
    """One statement of a preference. `quote` is the sentence of the event that makes it.

    One that is `withdrawn` ends the preference without stating its opposite: "I've stopped running".
    """

    target: str
    polarity: Polarity
    quote: str
    strength: float = 0.6
    constraint: bool = False
    withdrawn: bool = False


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that was found in one event."""

    mentions: tuple[Mention, ...] = ()
    signals: tuple[Signal, ...] = ()

    @classmethod
    def merged(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        return cls(
            mentions=tuple(dict.fromkeys(mention for part in parts for mention in part.mentions)),
            signals=tuple(dict.fromkeys(signal for part in parts for signal in part.signals)),
        )

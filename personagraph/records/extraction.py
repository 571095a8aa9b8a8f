"""What an extractor reads, and what it finds there."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from personagraph.records.events import Event
from personagraph.records.knowledge import Polarity

THE_USER = "user"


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
    `favourite` names the kind of which the target is the one favourite: "band".
    """

    target: str
    polarity: Polarity
    quote: str
    strength: float = 0.6
    constraint: bool = False
    withdrawn: bool = False
    favourite: str | None = None


@dataclass(frozen=True, slots=True)
class Claim:
    """One statement of a fact. `subject` is "user", a name, or a relation of the user's such as "sister".

    `since` is when it began or happened, if the text says. One that is `withdrawn` says that it has ended.
    """

    subject: str
    relation: str
    value: str
    quote: str
    since: datetime | None = None
    withdrawn: bool = False


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that was found in one event."""

    mentions: tuple[Mention, ...] = ()
    signals: tuple[Signal, ...] = ()
    claims: tuple[Claim, ...] = ()

    @classmethod
    def merged(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        return cls(
            mentions=tuple(dict.fromkeys(mention for part in parts for mention in part.mentions)),
            signals=tuple(dict.fromkeys(signal for part in parts for signal in part.signals)),
            claims=tuple(dict.fromkeys(claim for part in parts for claim in part.claims)),
        )

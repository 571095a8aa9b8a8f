"""An extractor's input and output."""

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
    """A named thing or a concept, in the event's own words."""

    name: str
    type: str = "concept"


@dataclass(frozen=True, slots=True)
class Signal:
    """One statement of a preference.

    Attributes:
        quote: The sentence of the event that states it.
        strength: From 0 to 1.
        constraint: Whether it is a hard rule, such as an allergy or a diet.
        withdrawn: Whether it ends the preference without stating its opposite: "I've stopped running".
        favourite: The category in which the target is the user's favourite: "band".
        confidence: The probability that the message states it.
    """

    target: str
    polarity: Polarity
    quote: str
    strength: float = 0.6
    constraint: bool = False
    withdrawn: bool = False
    favourite: str | None = None
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Claim:
    """One statement of a fact.

    Attributes:
        subject: "user", a name, a role such as "sister", or a pronoun for the person last spoken of.
        quote: The sentence of the event that states it.
        since: When it began or happened, if the text says.
        withdrawn: Whether the text says that it has ended. With no value, whichever holds has ended.
        confidence: The probability that the message states it.
        until: When it will be over, as a plan for "next April" is.
        single: Whether a new value replaces the old one, for a relation that is not built in.
    """

    subject: str
    relation: str
    value: str
    quote: str
    since: datetime | None = None
    withdrawn: bool = False
    confidence: float = 1.0
    until: datetime | None = None
    single: bool = False


@dataclass(frozen=True, slots=True)
class Extraction:
    """Everything that extractors found in one event.

    `disclosures` are sentences that show a taste or a need which no signal names. Search favours them.
    """

    mentions: tuple[Mention, ...] = ()
    signals: tuple[Signal, ...] = ()
    claims: tuple[Claim, ...] = ()
    disclosures: tuple[str, ...] = ()

    @property
    def statements(self) -> list[str]:
        """The sentences behind the signals and the claims, and the disclosures."""
        quotes = [*(signal.quote for signal in self.signals), *(claim.quote for claim in self.claims)]
        return [quote for quote in dict.fromkeys([*quotes, *self.disclosures]) if quote.strip()]

    @classmethod
    def merged(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        return cls(
            mentions=tuple(dict.fromkeys(mention for part in parts for mention in part.mentions)),
            signals=tuple(dict.fromkeys(signal for part in parts for signal in part.signals)),
            claims=tuple(dict.fromkeys(claim for part in parts for claim in part.claims)),
            disclosures=tuple(dict.fromkeys(each for part in parts for each in part.disclosures)),
        )

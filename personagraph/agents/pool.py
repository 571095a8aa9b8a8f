"""The messages that the agents post while they work on one question."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from personagraph.graphrag import Retrieval
from personagraph.records import Hit, Preference, Step
from personagraph.records.stored import Vectors

M = TypeVar("M")


@dataclass(frozen=True, slots=True)
class Moment:
    """One earlier thing in this conversation: a question, or a hit that was clicked or judged."""

    text: str
    hit: Hit | None = None
    helpful: bool = True


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """`relevance` is from 0 to about 1, for events and documents alike. `score` is what orders them."""

    hit: Hit
    relevance: float
    score: float
    vector: Vectors


@dataclass(frozen=True, slots=True)
class Profile:
    """The preferences that bear on the question. Once this is posted, searches are personal."""

    preferences: Sequence[Preference]


@dataclass(frozen=True, slots=True, eq=False)
class Focus:
    """The question in full, and where the conversation has been."""

    query: str
    drift: Vectors | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """The best first. `missing` has the question's words that the best lacks."""

    found: Retrieval
    candidates: Sequence[Candidate]
    missing: Sequence[str]


@dataclass
class Pool:
    question: str
    session: str | None
    earlier: Sequence[Moment]
    steps: list[Step] = field(default_factory=list)
    _messages: list[object] = field(default_factory=list)

    def post(self, agent: str, did: str, message: object = None) -> None:
        self.steps.append(Step(self.question, agent, did))
        self._messages.append(message)

    def latest(self, kind: type[M]) -> M | None:
        return next((message for message in reversed(self._messages) if isinstance(message, kind)), None)

    @property
    def query(self) -> str:
        return focus.query if (focus := self.latest(Focus)) else self.question

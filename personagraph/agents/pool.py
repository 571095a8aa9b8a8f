"""The message pool that the agents share while they work on one question, and their view of the user."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.queries.follow_ups import FollowUp
from personagraph.recommend.ranking import Ranking
from personagraph.records import Event, Extraction, Hit, Step
from personagraph.records.stored import Vectors

M = TypeVar("M")


class AgentContext(Protocol):
    """One user's history and the shared documents. No agent can reach another user through it."""

    def resolve(self, query: str) -> FollowUp:
        """The query as `retrieve` reads it, after the conversation so far."""

    def retrieve(self, query: str, *, rewrite: bool = False) -> Retrieval: ...

    def rank_documents(self, found: Retrieval) -> Ranking:
        """Rank the documents for the query of `found`."""

    def embed(self, texts: Sequence[str]) -> Vectors: ...

    def extract(self, text: str) -> Extraction:
        """What would be extracted from the text if the user said it."""

    def record(self, text: str | None = None, **fields: Any) -> Event: ...


@dataclass(frozen=True, slots=True, eq=False)
class SessionEntry:
    """An earlier question of the session, or a hit that was clicked or judged, with its `query`."""

    text: str
    vector: Vectors
    hit: Hit | None = None
    helpful: bool = True
    query: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """A hit. Its `relevance` to the query is from 0 to about 1. Agents change its `score` to reorder it."""

    hit: Hit
    relevance: float
    score: float
    vector: Vectors

    @property
    def key(self) -> tuple[str, str]:
        return self.hit.source, self.hit.id


@dataclass(frozen=True, slots=True, eq=False)
class SessionVector:
    """A message: a vector of the conversation so far."""

    vector: Vectors


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """A message: the candidates, the best first, and the query's words that are `missing` from the best."""

    found: Retrieval
    candidates: Sequence[Candidate]
    missing: Sequence[str]


@dataclass
class MessagePool:
    """The messages and the trace of one question."""

    question: str
    session: str | None
    history: Sequence[SessionEntry]
    steps: list[Step] = field(default_factory=list)
    _messages: list[object] = field(default_factory=list)

    def post(self, agent: str, action: str, message: object = None) -> None:
        self.steps.append(Step(self.question, agent, action))
        self._messages.append(message)

    def latest(self, kind: type[M]) -> M | None:
        return next((message for message in reversed(self._messages) if isinstance(message, kind)), None)

"""What the agents work with."""

from collections.abc import Sequence
from typing import Any, Protocol

from personagraph.cohorts.ranking import Ranking
from personagraph.graphrag import Retrieval
from personagraph.models import LLM
from personagraph.records import Context, Event, Extraction, Hit
from personagraph.records.stored import Vectors


class Workbench(Protocol):
    """One user's history and the shared documents. No agent can reach another user through it."""

    @property
    def llm(self) -> LLM | None: ...

    def history(self, query: str) -> Retrieval: ...

    def documents(self, found: Retrieval, *, personal: bool) -> Ranking:
        """For the same query."""

    def context(self, found: Retrieval, documents: Sequence[Hit]) -> Context: ...

    def embed(self, texts: Sequence[str]) -> Vectors: ...

    def extract(self, text: str) -> Extraction:
        """What the text would show if the user said it."""

    def record(self, text: str | None = None, **fields: Any) -> Event: ...

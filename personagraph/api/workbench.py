"""The services, bound to one user for the agents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from personagraph.api.arguments import Request
from personagraph.api.services import Services
from personagraph.cohorts.ranking import Ranking
from personagraph.graphrag import Retrieval
from personagraph.models import LLM
from personagraph.records import Context, Event, Extraction, Hit, Turn
from personagraph.records.stored import Vectors


@dataclass(frozen=True)
class UserBench:
    user: str
    services: Services
    request: Request

    @property
    def llm(self) -> LLM | None:
        return self.services.llm

    def history(self, query: str) -> Retrieval:
        return self.services.retrieve(self.user, query, self.request.as_of, self.request.mode, rewrite=False)

    def documents(self, found: Retrieval, *, personal: bool) -> Ranking:
        return self.services.chooser.documents(self.user, found.graph, found.plan, personal=personal)

    def context(self, found: Retrieval, documents: Sequence[Hit] | None) -> Context:
        return self.services.context(self.user, found, self.request, documents)

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.services.writer.analyser.embed(texts)

    def extract(self, text: str) -> Extraction:
        return self.services.writer.analyser.read_by_rules(Turn(Event(user=self.user, text=text)))

    def record(self, text: str | None = None, **fields: Any) -> Event:
        return self.services.add(self.user, {"text": text} | fields)

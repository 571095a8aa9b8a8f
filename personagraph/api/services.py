"""What the users of one PersonaGraph share, and the path from a question to its context."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from personagraph import graphrag, indexing
from personagraph.agents import training
from personagraph.api.arguments import Request
from personagraph.api.choosing import Chooser
from personagraph.cohorts.trends import trends
from personagraph.extractors.ledger import open_ledger
from personagraph.graph import UserGraph
from personagraph.graphrag import Retrieval
from personagraph.graphrag.conflicts import conflict_check
from personagraph.graphrag.generation import flagged, generated_answer, revised, streamed_answer
from personagraph.graphrag.map_reduce import briefed
from personagraph.indexing import GraphLoader, Summarizer, Writer
from personagraph.models import LLM, Reranker
from personagraph.queries import Mode, plan_query
from personagraph.records import Answer, AnswerStream, Community, Context, Event, Hit, Settings
from personagraph.text.tokens import estimate_tokens


@dataclass(frozen=True)
class Services:
    writer: Writer
    loader: GraphLoader
    settings: Settings
    llm: LLM | None
    summarizer: Summarizer | None
    reranker: Reranker | None
    chooser: Chooser

    def add(self, user: str, fields: Mapping[str, Any]) -> Event:
        event = indexing.add_event(self.writer, {**fields, "user": user})
        self.loader.show_after_add(user)
        return event

    def retrieve(
        self, user: str, query: str, as_of: datetime | None, mode: Mode, *, rewrite: bool = True
    ) -> Retrieval:
        rewriter = self.llm if rewrite and self.settings.rewrite_queries else None
        return self._search(self.loader.clustered(user, as_of), query, mode, rewriter)

    def context(
        self, user: str, found: Retrieval, request: Request, documents: Sequence[Hit] | None = None
    ) -> Context:
        """With no `documents`, it finds them."""
        graph, plan, embed = found.graph, found.plan, self.writer.analyser.embed
        shared = graphrag.Shared(
            self.chooser.for_context(user, graph, plan) if documents is None else documents,
            trends(self.chooser.crowd, user, graph, plan.vector, embed) if request.cohorts else [],
        )
        count_tokens = self.settings.count_tokens or estimate_tokens
        packer = graphrag.Packer(graph, request.max_tokens, count_tokens, request.prompt.citations)
        return graphrag.build_context(
            found, shared, request.prompt, packer, partial(self.described, user, graph)
        )

    def answer(self, user: str, query: str, request: Request) -> Answer:
        with open_ledger() as ledger:
            found, context = self._prepare(user, query, request)
        if not self.llm:
            return ledger.charged_to(graphrag.extractive_answer(found, context))
        return ledger.charged_to(
            revised(self.llm, generated_answer(self.llm, context), conflict_check(found))
        )

    def stream(self, user: str, query: str, request: Request) -> AnswerStream:
        """What was sent cannot be taken back, so a conflict is flagged and not revised."""
        with open_ledger() as ledger:
            found, context = self._prepare(user, query, request)

        def pieces() -> Generator[str, None, Answer]:
            if self.llm:
                answer = flagged((yield from streamed_answer(self.llm, context)), conflict_check(found))
            else:
                answer = graphrag.extractive_answer(found, context)
                yield from answer.text.splitlines(keepends=True)
            return ledger.charged_to(answer)

        return AnswerStream(pieces())

    def training_records(self, user: str, request: Request, shape: training.Shape) -> Iterator[Any]:
        """No LLM is called, so summaries are the extractive ones."""
        plain = replace(self, summarizer=None)

        def context_for(past: UserGraph, question: str) -> Context:
            return plain.context(user, self._search(past, question, "auto", None), request)

        return training.training_records(
            self.loader.graph(user), self.chooser.crowd.catalogue(), context_for, shape
        )

    def _search(self, graph: UserGraph, query: str, mode: Mode, rewriter: LLM | None) -> Retrieval:
        analyser = self.writer.analyser
        plan = plan_query(analyser.cleaned(query), mode, graph, analyser.embed, rewriter)
        found = graphrag.retrieve(graph, plan, self.settings.without)
        return graphrag.rerank(found, self.reranker) if self.reranker else found

    def _prepare(self, user: str, query: str, request: Request) -> tuple[Retrieval, Context]:
        found = self.retrieve(user, query, request.as_of, request.mode)
        context = self.context(user, found, request)
        if self.llm and found.plan.mode == "global" and found.graph.history:
            themes = self.described(user, found.graph, found.graph.levels[0].communities)
            context = briefed(self.llm, themes, context)
        return found, context

    def described(self, user: str, graph: UserGraph, communities: Sequence[Community]) -> Sequence[Community]:
        return self.summarizer.describe(user, graph, communities) if self.summarizer else communities

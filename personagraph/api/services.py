"""What the users of one PersonaGraph share, and the path from a question to its context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from personagraph import graphrag
from personagraph.api.choosing import Chooser
from personagraph.cohorts.trends import trends
from personagraph.extractors.ledger import open_ledger
from personagraph.graph import UserGraph
from personagraph.graphrag import Retrieval
from personagraph.indexing import GraphLoader, Summarizer, Writer
from personagraph.models import LLM, Reranker
from personagraph.queries import Mode, plan_query
from personagraph.records import Answer, Community, Context, Settings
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

    def retrieve(self, user: str, query: str, as_of: datetime | None, mode: Mode) -> Retrieval:
        graph = self.loader.clustered(user, as_of)
        rewriter = self.llm if self.settings.rewrite_queries else None
        found = graphrag.retrieve(
            graph, plan_query(query, mode, graph, self.writer.analyser.embed, rewriter), self.settings.without
        )
        return graphrag.rerank(found, self.reranker) if self.reranker else found

    def context(self, user: str, found: Retrieval, max_tokens: int, cohorts: bool) -> Context:
        count_tokens = self.settings.count_tokens or estimate_tokens
        graph, plan, embed = found.graph, found.plan, self.writer.analyser.embed
        shared = graphrag.Shared(
            self.chooser.for_context(user, graph, plan),
            trends(self.chooser.crowd, user, graph, plan.vector, embed) if cohorts else [],
        )
        return graphrag.build_context(
            found, shared, max_tokens, count_tokens, lambda chosen: self.described(user, graph, chosen)
        )

    def answer(
        self, user: str, query: str, as_of: datetime | None, mode: Mode, max_tokens: int, cohorts: bool
    ) -> Answer:
        with open_ledger() as ledger:
            found = self.retrieve(user, query, as_of, mode)
            context = self.context(user, found, max_tokens, cohorts)
            if not self.llm:
                answer = graphrag.extractive_answer(found, context)
            elif found.plan.mode == "global":
                answer = graphrag.global_answer(
                    self.llm, self.described(user, found.graph, found.graph.levels[0].communities), context
                )
            else:
                answer = graphrag.generated_answer(self.llm, context)
        return replace(
            answer,
            usage=sum(ledger.spent, answer.usage),
            warnings=(*answer.warnings, *dict.fromkeys(ledger.problems)),
        )

    def described(self, user: str, graph: UserGraph, communities: Sequence[Community]) -> Sequence[Community]:
        return self.summarizer.describe(user, graph, communities) if self.summarizer else communities

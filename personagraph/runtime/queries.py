"""The ask pipeline: question -> plan -> retrieval -> context -> answer."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, Self

from personagraph.agents import tool_use
from personagraph.agents.orchestrator import Orchestrator
from personagraph.agents.tool_use import Tool
from personagraph.cohorts.trends import trends
from personagraph.graph import UserGraph
from personagraph.graph.filtered import filtered
from personagraph.graphrag.context.builder import SharedContent, build_context
from personagraph.graphrag.context.packing import Packer, estimate_tokens
from personagraph.graphrag.generation.conflicts import add_warnings, conflict_check
from personagraph.graphrag.generation.extractive import extractive_answer
from personagraph.graphrag.generation.llm_answer import (
    add_community_notes,
    generate_answer,
    revise,
    stream_answer,
)
from personagraph.graphrag.retrieval.explanation import event_hit
from personagraph.graphrag.retrieval.retriever import Retrieval, rerank, retrieve
from personagraph.models import ChatModel
from personagraph.models.usage import UsageTracker
from personagraph.queries import Mode, QueryPlan, plan_query
from personagraph.queries.filters import Filter
from personagraph.queries.follow_ups import FollowUp, resolve_follow_up, resolve_from_store
from personagraph.queries.history import recent_turns, stored_turns
from personagraph.queries.rewriting import paraphrase
from personagraph.recommend.ranking import Ranking
from personagraph.records import (
    Answer,
    AnswerStream,
    Community,
    Context,
    Event,
    Extraction,
    Hit,
    InputError,
    Message,
    Prompt,
    Records,
    Turn,
)
from personagraph.records.stored import Vectors
from personagraph.runtime.graphs import Parts
from personagraph.runtime.services import Services

CONTEXT_TOKENS = 1500


@dataclass(frozen=True, kw_only=True)
class QueryOptions:
    max_tokens: int = CONTEXT_TOKENS
    as_of: datetime | None = None
    mode: Mode = "auto"
    cohorts: bool = False
    prompt: Prompt = field(default_factory=Prompt)
    filter: Filter | None = None
    document_filter: Filter | None = None
    history: Sequence[Message] | None = None


@dataclass(frozen=True)
class QueryService:
    """Queries for one user with one set of options. It is also the agents' `AgentContext`."""

    services: Services
    user: str
    options: QueryOptions = field(default_factory=QueryOptions)
    usage: UsageTracker = field(default_factory=partial(UsageTracker, warn=True))
    adapted_llm: ChatModel | None = None

    @property
    def llm(self) -> ChatModel | None:
        return self.adapted_llm or self.services.llm

    def after(self, history: Sequence[Message]) -> Self:
        """The same service, for a question that follows these turns."""
        return replace(self, options=replace(self.options, history=history))

    def search(self, query: str, count: int) -> Records[Hit]:
        found = self.retrieve(query, rewrite=True, for_context=False)
        return Records(Hit, (event_hit(found, row) for row in found.best_rows(count)))

    def context(self, query: str) -> Context:
        return self.build_context(query, self.retrieve(query, rewrite=True))

    def answer(self, query: str, agents: Orchestrator | None = None) -> Answer:
        """With `agents`, they choose the evidence and review the draft."""
        call, llm = replace(self, usage=UsageTracker()), self.llm
        findings = agents.research(call, query) if agents else None
        if findings:
            found, context = (
                findings.retrieval,
                call.build_context(query, findings.retrieval, findings.documents),
            )
        else:
            found, context = call._prepare(query)
        answer = generate_answer(llm, context) if llm else self._extractive(found, context)
        if agents and findings:
            answer = agents.review(llm, findings, answer)
        elif llm:
            answer = revise(llm, answer, conflict_check(found))
        return call.usage.added_to(answer)

    def stream(self, query: str) -> AnswerStream:
        """What was sent cannot be taken back, so a conflict is flagged and not revised."""
        call = replace(self, usage=UsageTracker())
        found, context = call._prepare(query)

        def pieces() -> Generator[str, None, Answer]:
            if self.llm:
                answer = add_warnings((yield from stream_answer(self.llm, context)), conflict_check(found))
            else:
                answer = self._extractive(found, context)
                yield from answer.text.splitlines(keepends=True)
            return call.usage.added_to(answer)

        return AnswerStream(pieces())

    def act(
        self, request: str, functions: Mapping[str, Tool], max_steps: int, agents: Orchestrator
    ) -> Answer:
        """Let the LLM call the functions. Its calls join the agents' trace."""
        if not self.llm:
            raise InputError("act() needs an LLM. Open the graph with llm=.")
        found = self.retrieve(request)
        answer = tool_use.act(self.llm, found, self.build_context(request, found), functions, max_steps)
        agents.steps += answer.trace
        agents.note_exchange(request, answer.text)
        return add_warnings(answer, conflict_check(found))

    def communities(self, level: int) -> Records[Community]:
        graph = self.services.graphs.load_reclustered(self.user)
        return Records(Community, self._summarized(graph, graph.communities(level)))

    def resolve(self, query: str) -> FollowUp:
        return self._resolved(query, self._graph(Parts.KNOWLEDGE))

    def retrieve(self, query: str, *, rewrite: bool = False, for_context: bool = True) -> Retrieval:
        """With `rewrite`, the LLM adds wordings in the user's style, if the settings ask for that.

        Communities are found only if this question needs them. Those of a search depend on its mode alone.
        """
        graph = self._graph(Parts.KNOWLEDGE)
        plan = self._plan(graph, query, rewrite)
        in_context = plan.uses_communities or self.options.prompt.personalize == "profile"
        if not graph.has_communities and (in_context if for_context else plan.mode in ("global", "drift")):
            version, graph = graph.version, self._graph(Parts.ALL)
            plan = plan if graph.version.user == version.user else self._plan(graph, query, rewrite)
        return self._retrieve(graph, plan)

    def retrieve_from(self, graph: UserGraph, query: str, *, rewrite: bool = False) -> Retrieval:
        """The graph must have all its parts."""
        return self._retrieve(graph, self._plan(graph, query, rewrite))

    def rank_documents(self, found: Retrieval) -> Ranking:
        recommender, filter = self.services.recommender, self.options.document_filter
        return recommender.documents(self.user, found.graph, found.plan, filter)

    def build_context(
        self,
        query: str,
        found: Retrieval,
        documents: Sequence[Hit] | None = None,
        *,
        llm_summaries: bool = True,
    ) -> Context:
        """Unless `documents` are given, those relevant to the question are found."""
        graph, options = found.graph, self.options
        if documents is None:
            documents = self.services.recommender.for_context(
                self.user, graph, found.plan, options.document_filter
            )
        shared = SharedContent(documents, self._trends(found) if options.cohorts else [])
        count_tokens = self.services.settings.count_tokens or estimate_tokens
        packer = Packer(
            graph, options.max_tokens, count_tokens, options.prompt.citations, self.services.prompt_fields
        )
        describe = partial(self._summarized, graph) if llm_summaries else list[Community]
        hidden = self.services.hidden_topics
        return build_context(found, self._chat(query), shared, options.prompt, packer, describe, hidden)

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.services.graphs.embed_query(self.user, texts)

    def extract(self, text: str) -> Extraction:
        return self.services.analyser.extract(Turn(Event(user=self.user, text=text)))

    def record(self, text: str | None = None, **fields: Any) -> Event:
        return self.services.add_event(self.user, {"text": text} | fields, self.usage)

    def _plan(self, graph: UserGraph, query: str, rewrite: bool) -> QueryPlan:
        mode, (text, topic) = self.options.mode, self._resolved(query, graph)
        rewrite = rewrite and self.services.settings.rewrite_queries and mode != "flat" and bool(text.strip())
        paraphrases = paraphrase(text, graph, self.llm, self.usage) if rewrite and self.llm else ()
        return plan_query(text, mode, graph, self.embed, paraphrases, topic)

    def _retrieve(self, graph: UserGraph, plan: QueryPlan) -> Retrieval:
        found = retrieve(graph, plan, self.services.settings.without)
        return rerank(found, self.services.reranker) if self.services.reranker else found

    def _graph(self, parts: Parts) -> UserGraph:
        graph = self.services.graphs.load(self.user, parts, self.options.as_of)
        return filtered(graph, self.options.filter) if self.options.filter else graph

    def _resolved(self, query: str, graph: UserGraph) -> FollowUp:
        """With no history, not even an empty one, the latest stored conversation stands in for it."""
        *history, asked = self._chat(query)
        if self.options.history is None and self.options.mode != "flat":
            return resolve_from_store(asked["content"], stored_turns(graph), graph)
        return resolve_follow_up(asked["content"], history, graph)

    def _chat(self, query: str) -> list[Message]:
        turns = [*recent_turns(self.options.history or (), query), Message(role="user", content=query)]
        return [Message(role=t["role"], content=self.services.analyser.redacted(t["content"])) for t in turns]

    def _prepare(self, query: str) -> tuple[Retrieval, Context]:
        """For a question about all themes, the LLM first takes notes on them."""
        found = self.retrieve(query, rewrite=True)
        context = self.build_context(query, found)
        if self.llm and found.plan.mode == "global" and found.graph.history:
            themes = self._summarized(found.graph, found.graph.communities())
            context = add_community_notes(self.llm, themes, context, self.usage)
        return found, context

    def _trends(self, found: Retrieval) -> list[str]:
        crowd = self.services.crowd
        grouping, items, links = crowd.grouping.get(), crowd.all_items().catalogue, crowd.links_of(self.user)
        suitability = self.services.recommender.suitability(self.user, found.graph, items, found.plan.request)
        return trends(grouping, suitability, links, found.plan.vector, self.options.document_filter)

    def _extractive(self, found: Retrieval, context: Context) -> Answer:
        return extractive_answer(found, context, self.services.prompt_fields)

    def _summarized(self, graph: UserGraph, communities: Sequence[Community]) -> Sequence[Community]:
        """An LLM's summary is saved, and may tell of any event, so a filter gets the extractive ones."""
        summarizer = None if self.options.filter else self.services.summarizer
        return summarizer.describe(self.user, graph, communities, self.usage) if summarizer else communities

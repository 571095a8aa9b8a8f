"""Running the agents in order, and keeping the state of one conversation."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from personagraph.agents import cognitive, reranking, retrieval, understanding
from personagraph.agents.pool import AgentContext, Evidence, MessagePool, SessionEntry
from personagraph.graphrag.context.builder import MAX_DOCUMENTS
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.models import ChatModel
from personagraph.models.embedders import normalize
from personagraph.queries.history import MAX_TURNS
from personagraph.recommend.matching import context_threshold
from personagraph.records import Answer, Event, Hit, Message, Records, Step
from personagraph.text.formatting import shortened

Agent = Callable[[AgentContext, MessagePool], None]

# Of a search, the transcript has the start of the first few hits.
MAX_LISTED = 10
TITLE_CHARACTERS = 80

BEFORE_SEARCH: tuple[Agent, ...] = (understanding.track_session, understanding.update_profile)
AFTER_SEARCH: tuple[Agent, ...] = (reranking.rerank, reranking.apply_feedback)


class Findings(NamedTuple):
    """The ranked history and the documents to build a context from, and the agents' state behind them."""

    retrieval: Retrieval
    documents: list[Hit]
    pool: MessagePool
    evidence: Evidence


@dataclass
class Orchestrator:
    """The agents of one conversation. With no `session`, they answer one question and write nothing."""

    session: str | None = None
    steps: list[Step] = field(default_factory=list)
    transcript: list[Message] = field(default_factory=list)
    _history: list[SessionEntry] = field(default_factory=list)
    _query_of_hit: dict[tuple[str, str], str] = field(default_factory=dict)

    def search(self, context: AgentContext, query: str, count: int) -> Records[Hit]:
        _, evidence = self._run_agents(context, query, count)
        hits = [replace(c.hit, score=round(float(c.score), 4)) for c in evidence.candidates[:count]]
        listed = (f"{number}. {_title(hit)}" for number, hit in enumerate(hits[:MAX_LISTED], start=1))
        self.note_exchange(query, "\n".join(listed))
        return Records(Hit, hits)

    def research(self, context: AgentContext, question: str) -> Findings:
        """The agents' choice of evidence for an answer."""
        pool, evidence = self._run_agents(context, question, 0)
        return Findings(_reordered(evidence), _context_documents(evidence), pool, evidence)

    def review(self, llm: ChatModel | None, findings: Findings, draft: Answer) -> Answer:
        """The draft after the cognitive agent's check, with the trace of this question."""
        pool, steps_before = findings.pool, len(findings.pool.steps)
        answer = cognitive.review_draft(llm, pool, findings.evidence, draft)
        self.steps += pool.steps[steps_before:]
        self.note_exchange(pool.question, answer.text)
        return replace(answer, trace=Records(Step, pool.steps))

    def note_exchange(self, asked: str, reply: str = "") -> None:
        """Add to the transcript that later questions are read against."""
        turns = Message(role="user", content=asked), Message(role="assistant", content=reply)
        self.transcript = [*self.transcript, *(turn for turn in turns if turn["content"].strip())][
            -MAX_TURNS:
        ]

    def record_feedback(self, context: AgentContext, hit: Hit, helpful: bool | None) -> Event:
        """Save a thumbs-up, a thumbs-down or, for None, a click."""
        query = self._query_of_hit.get((hit.source, hit.id), "")
        event = context.record(session=self.session or "", **_feedback_fields(query, hit, helpful))
        (vector,) = context.embed([hit.text])
        self._history.append(SessionEntry(_title(hit), vector, hit, helpful is not False, query))
        if helpful is not False:
            self.note_exchange(f"I chose “{_title(hit)}”.")
        kind = {None: "a click", True: "a thumbs-up", False: "a thumbs-down"}[helpful]
        action = f"recorded {kind} on {hit.id}, as event {event.id}"
        self.steps.append(Step(query, reranking.FEEDBACK, action))
        return event

    def _run_agents(self, context: AgentContext, question: str, count: int) -> tuple[MessagePool, Evidence]:
        pool = MessagePool(question, self.session, tuple(self._history))
        for agent in BEFORE_SEARCH:
            agent(context, pool)
        first = retrieval.search(context, pool, count)
        for agent in AFTER_SEARCH:
            agent(context, pool)
        evidence = pool.latest(Evidence) or first
        self.steps += pool.steps
        plan = first.found.plan
        if question.strip():
            wanted = plan.vector if plan.needs is None else normalize(plan.vector + plan.needs)
            self._history.append(SessionEntry(plan.text, wanted))
        self._query_of_hit |= {candidate.key: plan.request for candidate in evidence.candidates}
        return pool, evidence


def _title(hit: Hit) -> str:
    return shortened(hit.text.partition("\n")[0], TITLE_CHARACTERS)


def _feedback_fields(query: str, hit: Hit, helpful: bool | None) -> dict[str, Any]:
    """The event's fields. They never quote the hit, so forgetting an event leaves none of its text here."""
    feedback = {"kind": "feedback", "value": -1 if helpful is False else 1}
    if hit.source == "event":
        return {**feedback, "text": query or "Feedback", "metadata": {"query": query, "event": hit.id}}
    document = {"item": hit.id, "metadata": {"query": query}}
    return {"kind": "click", **document} if helpful is None else {**feedback, **document}


def _reordered(evidence: Evidence) -> Retrieval:
    """The retrieval, with its events in the agents' order."""
    found = evidence.found
    ids = (c.hit.id for c in evidence.candidates if c.hit.source == "event")
    rows = [found.graph.row_of[id] for id in ids if id in found.graph.row_of]
    scores = found.scores.copy()
    scores[rows] = np.sort(found.scores[rows])[::-1]
    return replace(found, scores=scores)


def _context_documents(evidence: Evidence) -> list[Hit]:
    documents = [c for c in evidence.candidates if c.hit.source == "document"]
    minimum = context_threshold(evidence.found.plan, max((c.relevance for c in documents), default=0))
    return [c.hit for c in documents if c.relevance >= minimum and c.score >= minimum / 2][:MAX_DOCUMENTS]

"""The order in which the agents work, and what they remember of one conversation."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from personagraph.agents import cognitive, feedback, live_session, profile, ranking, retrieval
from personagraph.agents.bench import Workbench
from personagraph.agents.pool import Evidence, Moment, Pool, Profile
from personagraph.agents.searching import search
from personagraph.catalogue.matching import least_for_context
from personagraph.extractors.ledger import open_ledger
from personagraph.graphrag import Retrieval, extractive_answer
from personagraph.graphrag.context import MOST_DOCUMENTS
from personagraph.graphrag.generation import generated_answer
from personagraph.queries import intent
from personagraph.records import Answer, Event, Hit, Records, Step
from personagraph.text.prose import counted

Agent = Callable[[Workbench, Pool], None]

BEFORE_SEARCH: tuple[Agent, ...] = (live_session.follow_session, profile.consult_profile)
AFTER_SEARCH: tuple[Agent, ...] = (retrieval.search_again, ranking.rerank, feedback.apply_feedback)


@dataclass
class Team:
    """With no `session`, it answers one question and writes nothing."""

    session: str | None = None
    steps: list[Step] = field(default_factory=list)
    _earlier: list[Moment] = field(default_factory=list)
    _queries: dict[tuple[str, str], str] = field(default_factory=dict)

    def search(self, bench: Workbench, query: str, count: int) -> Records[Hit]:
        _, evidence = self._gather(bench, query, count)
        return Records(
            Hit, (replace(c.hit, score=round(float(c.score), 4)) for c in evidence.candidates[:count])
        )

    def ask(self, bench: Workbench, question: str) -> Answer:
        with open_ledger() as ledger:
            pool, evidence = self._gather(bench, question, 0)
        found = _reordered(evidence, pool)
        context = bench.context(found, _documents(evidence))
        draft = generated_answer(bench.llm, context) if bench.llm else extractive_answer(found, context)
        first = len(self.steps) - len(pool.steps)
        answer = cognitive.adapt(bench.llm, pool, evidence, draft)
        self.steps[first:] = pool.steps
        return replace(ledger.charged_to(answer), trace=Records(Step, pool.steps))

    def judge(self, bench: Workbench, hit: Hit, helpful: bool | None) -> Event:
        """None stands for a click."""
        session, query = self.session or "", self._queries.get((hit.source, hit.id), "")
        if helpful is None:
            event = feedback.record_click(bench, session, query, hit)
        else:
            event = feedback.record_verdict(bench, session, query, hit, helpful=helpful)
        self._earlier.append(Moment(hit.text, hit, helpful is not False))
        verdict = {None: "a click", True: "a thumbs-up", False: "a thumbs-down"}[helpful]
        self.steps.append(Step(query, feedback.NAME, f"recorded {verdict} on {hit.id}, as event {event.id}"))
        return event

    def _gather(self, bench: Workbench, question: str, count: int) -> tuple[Pool, Evidence]:
        pool = Pool(question, self.session, tuple(self._earlier))
        for agent in BEFORE_SEARCH:
            agent(bench, pool)
        first = search(bench, pool.query, count, personal=bool(pool.latest(Profile)))
        pool.post(retrieval.NAME, f"found {counted(len(first.candidates), 'candidate')}", first)
        for agent in AFTER_SEARCH:
            agent(bench, pool)
        evidence = pool.latest(Evidence) or first
        self.steps += pool.steps
        self._earlier += [Moment(pool.query)] if question.strip() else []
        self._queries |= {(c.hit.source, c.hit.id): pool.query for c in evidence.candidates}
        return pool, evidence


def _reordered(evidence: Evidence, pool: Pool) -> Retrieval:
    """The history in the agents' order, for the question as the live session read it."""
    found = evidence.found
    ids = (c.hit.id for c in evidence.candidates if c.hit.source == "event")
    rows = [found.graph.row_of[id] for id in ids if id in found.graph.row_of]
    scores = found.scores.copy()
    scores[rows] = np.sort(found.scores[rows])[::-1]
    plan = replace(found.plan, text=pool.query, intent=intent.read_intent(pool.query))
    return replace(found, plan=plan, scores=scores)


def _documents(evidence: Evidence) -> list[Hit]:
    documents = [c for c in evidence.candidates if c.hit.source == "document"]
    least = least_for_context(evidence.found.plan, max((c.relevance for c in documents), default=0))
    return [c.hit for c in documents if c.relevance >= least and c.score >= least / 2][:MOST_DOCUMENTS]

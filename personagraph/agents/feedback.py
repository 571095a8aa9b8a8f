"""The feedback agent: keeps clicks and verdicts as events, and acts on this conversation's at once."""

from dataclasses import replace
from typing import Any

from personagraph.agents.bench import Workbench
from personagraph.agents.pool import Evidence, Pool
from personagraph.agents.ranking import cosine
from personagraph.records import Event, Hit
from personagraph.text.prose import counted

NAME = "feedback"
# What is left of the score of a hit that was found unhelpful, and of one that is much like it.
REJECTED = 0.1
ALIKE = 0.75
LIKE_A_REJECTED = 0.6


def record_click(bench: Workbench, session: str, query: str, hit: Hit) -> Event:
    if hit.source == "event":
        return record_verdict(bench, session, query, hit, helpful=True)
    return bench.record(kind="click", item=hit.id, session=session, metadata={"query": query})


def record_verdict(bench: Workbench, session: str, query: str, hit: Hit, *, helpful: bool) -> Event:
    """It names the hit and never quotes it, so that forgetting an event leaves none of its text here."""
    verdict: dict[str, Any] = {"kind": "feedback", "value": 1 if helpful else -1, "session": session}
    if hit.source == "document":
        return bench.record(item=hit.id, metadata={"query": query}, **verdict)
    return bench.record(query or "Feedback", metadata={"query": query, "event": hit.id}, **verdict)


def apply_feedback(bench: Workbench, pool: Pool) -> None:
    evidence = pool.latest(Evidence)
    verdicts = {(m.hit.source, m.hit.id): m for m in pool.earlier if m.hit}
    rejected = {key: moment.text for key, moment in verdicts.items() if not moment.helpful}
    if not (evidence and rejected):
        return pool.post(NAME, "nothing was found unhelpful in this session")
    vectors = bench.embed(list(rejected.values()))
    factors = [
        REJECTED
        if (key := (c.hit.source, c.hit.id)) in rejected
        else LIKE_A_REJECTED ** (key not in verdicts and any(cosine(c.vector, v) > ALIKE for v in vectors))
        for c in evidence.candidates
    ]
    scored = (
        replace(c, score=min(c.score, 1) * factor if factor < 1 else c.score)
        for c, factor in zip(evidence.candidates, factors, strict=True)
    )
    ordered = sorted(scored, key=lambda candidate: -candidate.score)
    lowered = counted(sum(factor < 1 for factor in factors), "hit")
    return pool.post(NAME, f"lowered {lowered}, after a thumbs-down", replace(evidence, candidates=ordered))

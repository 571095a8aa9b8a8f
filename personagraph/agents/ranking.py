"""The document ranking agent: reorders by where the conversation is, and by what each hit adds."""

from dataclasses import replace

from personagraph.agents.bench import Workbench
from personagraph.agents.pool import Candidate, Evidence, Focus, Pool
from personagraph.queries.intent import is_question
from personagraph.records.stored import Vectors
from personagraph.text.terms import terms

NAME = "document ranking"
# What a score gains for a cosine of 1 with the conversation.
DRIFT = 1.0
# A hit this close to a better one repeats it, and keeps only this share of its score.
REPEAT = 0.92
REPEATED = 0.6
# A hit that says nothing beyond the question's own words cannot answer it.
ECHO = 0.7
FEWEST_NEW_TERMS = 3


def rerank(bench: Workbench, pool: Pool) -> None:
    evidence, focus = pool.latest(Evidence), pool.latest(Focus)
    if not evidence:
        return
    asked = set(evidence.found.plan.terms)
    wants_a_fact = is_question(pool.question) and evidence.found.plan.intent == "fact"
    kept: list[Candidate] = []
    for candidate in evidence.candidates:
        factor = 1 + DRIFT * max(cosine(candidate.vector, focus.drift if focus else None), 0)
        if candidate.hit.source == "document":
            if wants_a_fact and len(set(terms(candidate.hit.text)) - asked) < FEWEST_NEW_TERMS:
                factor *= ECHO
            elif any(cosine(candidate.vector, better.vector) > REPEAT for better in kept):
                factor *= REPEATED
        kept.append(replace(candidate, score=candidate.score * factor))
    ordered = sorted(kept, key=lambda candidate: -candidate.score)
    moved = sum(new.hit != old.hit for new, old in zip(ordered[:5], kept, strict=False))
    did = f"changed {moved} of the first {min(len(kept), 5)} places" if moved else "kept the order"
    pool.post(NAME, did, replace(evidence, candidates=ordered))


def cosine(first: Vectors, second: Vectors | None) -> float:
    return float(first @ second) if second is not None and first.shape == second.shape else 0.0

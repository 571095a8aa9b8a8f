"""Whether an answer proposes what the user must avoid or dislikes."""

from personagraph.graph import UserGraph
from personagraph.graph.restrictions import Restriction, restrictions
from personagraph.graph.wording import attitude
from personagraph.graphrag.generation import Check
from personagraph.graphrag.retriever import Retrieval
from personagraph.queries import QueryPlan

# A dislike that is weaker than this is a guess, or long past.
FIRM = 0.25


def firm_restrictions(graph: UserGraph) -> list[Restriction]:
    """The constraints, and the dislikes that the user stated."""
    return restrictions(
        p for p in graph.preferences if p.constraint or (p.source != "behaviour" and p.strength >= FIRM)
    )


def conflict_check(found: Retrieval) -> Check:
    return lambda answer: conflicts(found.graph, found.plan, answer.text)


def conflicts(graph: UserGraph, plan: QueryPlan, text: str) -> list[str]:
    """Each continues "The answer …". An answer that recalls the user's own past proposes nothing."""
    if plan.intent not in ("advice", "fact") or plan.is_recall:
        return []
    broken = (rule.preference for rule in firm_restrictions(graph) if rule.is_broken_by(text))
    return [f"may go against a preference: the user {attitude(p)} {p.target}" for p in broken]

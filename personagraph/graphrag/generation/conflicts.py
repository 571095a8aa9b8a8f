"""Checking whether an answer proposes something that somebody must avoid, or that the user dislikes."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from personagraph.graph import UserGraph
from personagraph.graph.constraints.offers import text_offer
from personagraph.graph.constraints.people import rules_for_others
from personagraph.graph.constraints.rules import Breach, Rule, breaches, own_rules
from personagraph.graph.topics import is_about_food
from personagraph.graphrag.context.layout import objection_to
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.records import Answer, Hit, Preference

# A dislike that is weaker than this is a guess, or very old.
MIN_STRENGTH = 0.25

# Returns an answer's faults. Each completes the sentence "The answer ...".
Check = Callable[[Answer], Sequence[str]]


def firm_rules(graph: UserGraph, request: str) -> list[Rule]:
    """The user's constraints and clearly stated dislikes, and the limits of those whom the request is for."""
    own = own_rules(p for p in graph.preferences if p.constraint or _is_clearly_stated(p))
    return [*own, *rules_for_others(graph.limits, request)]


def find_conflicts(retrieval: Retrieval, text: str) -> list[Breach]:
    """The rules that a text breaks. An answer about the user's own past breaks none."""
    graph, plan = retrieval.graph, retrieval.plan
    if (plan.question.is_recall and plan.is_personal) or plan.question.kind == "themes":
        return []
    offer = text_offer(text, about_food=bool(graph.topics and is_about_food(plan.vector, graph.topics)))
    return list(breaches(firm_rules(graph, plan.request), offer))


def answer_faults(retrieval: Retrieval, answer: Answer) -> list[str]:
    """A question about a dish has to be answered with what is in it, so that is no fault."""
    question, documents = retrieval.plan.text, answer.context.documents
    asked = find_conflicts(retrieval, question) if retrieval.plan.asks_about_item else []
    excused = {breach.rule.statement for breach in asked}
    marks = list(filter(None, map(objection_to, documents)))
    return [
        f"may go against a preference: {breach.rule.statement if breach.is_named else breach}"
        for breach in find_conflicts(retrieval, answer.text)
        if breach.rule.statement not in excused
        and not any(mark.startswith(breach.rule.statement) for mark in marks)
        and _stands_without_titles(retrieval, breach, answer.text, documents)
    ]


def conflict_check(retrieval: Retrieval) -> Check:
    return partial(answer_faults, retrieval)


def add_warnings(answer: Answer, check: Check) -> Answer:
    """The answer with a warning for each fault that the check finds."""
    return replace(answer, warnings=(*answer.warnings, *(f"The answer {fault}." for fault in check(answer))))


def _stands_without_titles(retrieval: Retrieval, breach: Breach, text: str, documents: Iterable[Hit]) -> bool:
    """The context's documents met the limits by all that the catalogue states, whatever they are called."""
    for title in (hit.text.partition("\n")[0] for hit in documents if breach.rule.is_hard):
        text = re.sub(rf"(?i)(?<!\w){re.escape(title)}(?!\w)", ".", text)
    return any(other.rule == breach.rule for other in find_conflicts(retrieval, text))


def _is_clearly_stated(preference: Preference) -> bool:
    return preference.source != "behaviour" and preference.strength >= MIN_STRENGTH

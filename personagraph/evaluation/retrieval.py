"""How much of a question's evidence a search finds."""

from collections.abc import Sequence

from personagraph.api import PersonaGraph
from personagraph.evaluation.datasets.shapes import Question, RetrievalSet
from personagraph.evaluation.report import Report, estimate
from personagraph.queries import Mode

K = 10
SYSTEMS: dict[str, Mode] = {"flat": "flat", "personagraph": "auto"}


def score_retrieval(name: str, graph: PersonaGraph, data: RetrievalSet) -> Report:
    figures = {
        system: {f"recall@{K}": estimate([recall(_search(graph, q, mode), q) for q in data.questions])}
        for system, mode in SYSTEMS.items()
    }
    return Report(f"{name}, {len(data.questions):,} questions", figures)


def recall(found: Sequence[str], question: Question) -> float:
    return sum(not part.isdisjoint(found) for part in question.gold) / len(question.gold)


def _search(graph: PersonaGraph, question: Question, mode: Mode) -> list[str]:
    return [hit.id for hit in graph.user(question.user).search(question.text, K, mode=mode)]

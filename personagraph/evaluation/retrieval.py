"""How much of a question's evidence a search, or a context, finds."""

from collections import defaultdict
from collections.abc import Mapping

from personagraph.api import PersonaGraph
from personagraph.evaluation import metrics
from personagraph.evaluation.datasets.shapes import Question, RetrievalSet
from personagraph.evaluation.report import Report, estimate
from personagraph.evaluation.systems import DEFAULT, Bench
from personagraph.queries import Mode
from personagraph.records import Event, PersonaGraphError
from personagraph.text.terms import words

HITS_FOR_SESSIONS = 100
WORDS_IN_A_ROW = 8

Events = Mapping[str, Mapping[str, Event]]


def score_retrieval(name: str, bench: Bench, data: RetrievalSet) -> Report:
    figures = {}
    with bench.open() as graph:
        events = {
            user: {e.id: e for e in graph.user(user).events()} for user in {q.user for q in data.questions}
        }
    _check_gold(data, events)
    for system, graph, mode in bench.systems():
        cases: dict[str, list[float]] = defaultdict(list)
        for question in data.questions:
            found = _search(graph, question, mode, data, events)
            cases[f"recall@{data.k}"].append(recall := metrics.recall(found, question.gold))
            cases["MRR"].append(metrics.reciprocal_rank(found, question.gold))
            cases[f"nDCG@{data.k}"].append(metrics.ndcg(found, question.gold, data.k))
            if system in (DEFAULT, "hybrid") and not data.by_session:
                cases["in context"].append(_in_context(graph, question, mode, events))
            if question.category:
                cases[f"recall: {question.category}"].append(recall)
        columns = sorted(cases, key=lambda metric: metric if ":" in metric else "")
        figures[system] = {metric: estimate(cases[metric]) for metric in columns}
    return Report(f"{name}, {len(data.questions):,} questions", figures)


def _check_gold(data: RetrievalSet, events: Events) -> None:
    for question in data.questions if not data.by_session else ():
        if unknown := frozenset().union(*question.gold) - events[question.user].keys():
            raise PersonaGraphError(
                f"{question.text!r}: the user {question.user!r} has no event {min(unknown)!r}."
            )


def _search(
    graph: PersonaGraph, question: Question, mode: Mode, data: RetrievalSet, events: Events
) -> list[str]:
    hits = graph.user(question.user).search(
        question.text, HITS_FOR_SESSIONS if data.by_session else data.k, mode=mode
    )
    found = (events[question.user][hit.id].session or "" if data.by_session else hit.id for hit in hits)
    return list(dict.fromkeys(found))[: data.k]


def _in_context(graph: PersonaGraph, question: Question, mode: Mode, events: Events) -> float:
    """An event is in the context if eight of its words in a row are, or all of it."""
    context = f" {' '.join(words(graph.user(question.user).context(question.text, mode=mode).text))} "

    def is_quoted(event: Event) -> bool:
        own = words(event.text or event.title or event.item or "")
        runs = (own[start : start + WORDS_IN_A_ROW] for start in range(max(len(own) - WORDS_IN_A_ROW, 0) + 1))
        return any(f" {' '.join(run)} " in context for run in runs)

    quoted = [id for part in question.gold for id in part if is_quoted(events[question.user][id])]
    return metrics.recall(quoted, question.gold)

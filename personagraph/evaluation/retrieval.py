"""Scores how much of each question's evidence a search or a context finds."""

from collections import defaultdict
from collections.abc import Mapping

from personagraph.api import User
from personagraph.evaluation import metrics
from personagraph.evaluation.datasets.retrieval import Question, RetrievalSet
from personagraph.evaluation.report import Report, estimate
from personagraph.evaluation.systems import DEFAULT, Experiment
from personagraph.queries import Mode
from personagraph.records import Event, InputError
from personagraph.text.terms import words

HITS_FOR_SESSIONS = 100  # enough hits to span k distinct sessions
SESSION_RANKS = (5, 10)
QUOTE_WORDS = 8

Events = Mapping[str, Mapping[str, Event]]  # by user and event id


def score_retrieval(name: str, experiment: Experiment, data: RetrievalSet) -> Report:
    users = {question.user for question in data.questions}
    with experiment.open() as graph:
        events = {user: {event.id: event for event in graph.user(user).events()} for user in users}
    if not data.by_session:
        _check_evidence_exists(data, events)
    figures = {}
    for system, graph, mode in experiment.search_systems():
        cases: dict[str, list[float]] = defaultdict(list)
        for question in data.questions:
            user = graph.user(question.user)
            own = events[question.user]
            hits = [hit.id for hit in user.search(question.text, HITS_FOR_SESSIONS, mode=mode)]
            sessions = list(dict.fromkeys(_session(own[id]) for id in hits))
            found = (sessions if data.by_session else hits)[: data.k]
            cases[f"recall@{data.k}"].append(recall := metrics.recall(found, question.gold))
            cases["MRR"].append(metrics.reciprocal_rank(found, question.gold))
            cases[f"nDCG@{data.k}"].append(metrics.ndcg(found, question.gold, data.k))
            gold = question.gold if data.by_session else _gold_sessions(question, own)
            for k in SESSION_RANKS if any(event.session for event in own.values()) else ():
                cases[f"sessions@{k}"].append(metrics.recall(sessions[:k], gold))
            if system in (DEFAULT, "hybrid") and not data.by_session:
                cases["in context"].append(_context_recall(user, question, mode, events))
            if question.category:
                cases[f"recall: {question.category}"].append(recall)
        columns = sorted(cases, key=lambda metric: metric if ":" in metric else "")  # categories last
        figures[system] = {metric: estimate(cases[metric]) for metric in columns}
    return Report(f"{name}, {len(data.questions):,} questions", figures)


def _check_evidence_exists(data: RetrievalSet, events: Events) -> None:
    for question in data.questions:
        if unknown := frozenset().union(*question.gold) - events[question.user].keys():
            raise InputError(f"{question.text!r}: the user {question.user!r} has no event {min(unknown)!r}.")


def _session(event: Event) -> str:
    """An event with no session is one by itself."""
    return event.session or event.id


def _gold_sessions(question: Question, events: Mapping[str, Event]) -> metrics.Gold:
    return list({frozenset(_session(events[id]) for id in part) for part in question.gold})


def _context_recall(user: User, question: Question, mode: Mode, events: Events) -> float:
    """The recall of the context. An event counts if all of it, or eight consecutive words, appear there."""
    context = f" {' '.join(words(user.context(question.text, mode=mode).text))} "

    def is_quoted(event: Event) -> bool:
        text = words(event.text or event.title or event.item or "")
        runs = (text[start : start + QUOTE_WORDS] for start in range(max(len(text) - QUOTE_WORDS, 0) + 1))
        return any(f" {' '.join(run)} " in context for run in runs)

    quoted = [id for part in question.gold for id in part if is_quoted(events[question.user][id])]
    return metrics.recall(quoted, question.gold)

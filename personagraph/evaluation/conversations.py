"""Scores how well the statements that each turn of a conversation needs are found."""

from collections.abc import Callable, Iterator, Sequence

from personagraph.api import PersonaGraph, Session, User
from personagraph.evaluation.datasets.profiles import IkatSet
from personagraph.evaluation.datasets.retrieval import Question
from personagraph.evaluation.report import Report, estimate, paired_difference
from personagraph.evaluation.systems import DEFAULT, Experiment
from personagraph.records import Hit

K = 3
WITH_OPENING, TURN_BY_TURN = f"recall@{K}", "turn by turn"
SESSION = "a session"

Search = Callable[[Session, Question], Sequence[Hit]]


def score_ikat(name: str, experiment: Experiment, data: IkatSet) -> Report:
    """Recall for a turn after the conversation's opening, and for the turn as it was said."""
    turns = [turn for own in data.conversations.values() for turn in own if turn.gold]
    figures, alone = {}, {}
    for system, graph, mode in experiment.search_systems():
        with_opening, alone[system] = (
            [_recall(graph.user(q.user).search(q.text, K, mode=mode), q) for q in questions]
            for questions in (data.with_openings(), turns)
        )
        figures[system] = {WITH_OPENING: estimate(with_opening), TURN_BY_TURN: estimate(alone[system])}
    with experiment.open() as graph:
        read = {(id, event) for id in graph.users() for event in _evidence(graph.user(id))}
    figures[DEFAULT]["statements read"] = estimate([(e["user"], e["id"]) in read for e in data.events])
    in_session = list(session_recalls(data, experiment.embedder))
    figures[SESSION] = {TURN_BY_TURN: estimate(in_session)}
    figures[f"… less {DEFAULT}"] = {TURN_BY_TURN: paired_difference(in_session, alone[DEFAULT])}
    return Report(f"{name}, {len(data.events):,} statements and {len(turns):,} requests", figures)


def session_recalls(
    data: IkatSet,
    embedder: str | None = None,
    search: Search = lambda session, turn: session.search(turn.text, K),
) -> Iterator[float]:
    """Each conversation is one session. Sessions write, so they get a store of their own."""
    with PersonaGraph(":memory:", embedder=embedder) as graph:
        graph.ingest(data.events)
        for user, turns in data.conversations.items():
            session = graph.user(user).session()
            for turn in turns:
                hits = search(session, turn)
                if turn.gold:
                    yield _recall(hits, turn)


def _recall(hits: Sequence[Hit], turn: Question) -> float:
    found = {hit.id for hit in hits}
    return sum(bool(part & found) for part in turn.gold) / min(len(turn.gold), K)


def _evidence(user: User) -> set[str]:
    facts = (id for fact in user.facts(history=True) if fact.relation != "did" for id in fact.evidence)
    return {*facts, *(id for preference in user.preferences(history=True) for id in preference.evidence)}

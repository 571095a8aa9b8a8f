"""Ranking features from keywords, conversations, speakers, time and style, with a value for each event."""

import numpy as np

from personagraph.graph import UserGraph
from personagraph.queries import QueryPlan
from personagraph.queries.people import is_about_self
from personagraph.text.periods import Period

Features = dict[str, np.ndarray]

# People mention something in the days after it happens, and less often before.
DAYS_AFTER = 7
DAYS_BEFORE = 2
MAX_DATED = 500
# An event is an "exact" match if it is one of very few that have all the terms of a short query.
MAX_EXACT_MATCHES = 2
MAX_EXACT_TERMS = 3


def standardize(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.mean()) / (values.std() + 1e-6))


def top_indices(scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of the `count` highest scores, highest first. Ties keep their order."""
    threshold = np.partition(scores, -count)[-count] if len(scores) > count > 0 else -np.inf
    candidates = np.flatnonzero(scores >= threshold)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]


def keyword_features(graph: UserGraph, plan: QueryPlan) -> Features:
    """BM25 and exact matches. BM25 is not standardized, so that common or absent words add little."""
    keywords = graph.keywords
    complete = keywords.matches(plan.terms) == max(len(plan.terms), 1)
    is_rare = complete.sum() <= MAX_EXACT_MATCHES and len(plan.terms) <= MAX_EXACT_TERMS
    return {
        "keywords": keywords.scores(plan.terms) / keywords.highest_idf,
        "exact": complete * float(is_rare),
    }


def conversation_features(graph: UserGraph, seeds: np.ndarray) -> Features:
    """How well nearby turns match. An answer often shares nothing with the question, while they do."""
    before, after = graph.conversations.before, graph.conversations.after
    return {
        "answers a match": before(seeds * graph.features.has_question),
        "two turns after a match": before(before(seeds)),
        "two turns before a match": after(after(seeds)),
        "best of session": graph.conversations.best_of_session(seeds),
    }


def said_by_subject(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """True for the events whose author is the person that the question is about."""
    if plan.speakers:
        return graph.features.said_by(plan.speakers)
    is_own = is_about_self(plan.text) and plan.question.relation != "assistant"
    return graph.features.by_user if is_own else np.zeros(len(graph.history), bool)


def speaker_features(graph: UserGraph, plan: QueryPlan) -> Features:
    is_about_world = plan.question.kind not in ("advice", "keywords") and not plan.is_personal
    return {
        "speaker": said_by_subject(graph, plan),
        "first speaker": graph.features.said_by(plan.speakers[:1]),
        "assistant": graph.features.by_assistant
        & (plan.question.relation != "assistant" and not is_about_world),
    }


def time_features(graph: UserGraph, plan: QueryPlan) -> Features:
    proximity, times = np.zeros(len(graph.history)), graph.features.times
    if plan.period:
        start, end = plan.period.start, plan.period.end
        days_outside = (times - np.clip(times, start.timestamp(), end.timestamp())) / 86_400
        proximity = np.nan_to_num(np.exp(-np.maximum(days_outside / DAYS_AFTER, -days_outside / DAYS_BEFORE)))
        # An event may report, much later, a fact that began in the period.
        facts = (fact for fact in graph.facts if fact.since and start <= fact.since < end)
        proximity[[graph.row_of[fact.evidence[0]] for fact in facts]] = 1
    return {
        "in the period": proximity,
        "on the day": _tells_of_day(graph, plan.period),
        "tells when": graph.features.has_time_word * (plan.question.kind == "time"),
    }


def _tells_of_day(graph: UserGraph, period: Period | None) -> np.ndarray:
    """If a day or two are asked about, whether each event is of them, or says "yesterday" of them."""
    tells = np.zeros(len(graph.history), bool)
    if period and period.is_short:
        days_after = (graph.features.times - period.start.timestamp()) / 86_400
        rows = np.flatnonzero((days_after > -1) & (days_after < DAYS_AFTER))[:MAX_DATED]
        tells[rows] = [graph.history[row].tells_of(period) for row in rows.tolist()]
    return tells


def style_features(graph: UserGraph) -> Features:
    features, conversations = graph.features, graph.conversations
    return {
        "personal": features.first_person,
        "ends asking": features.ends_with_question,
        "dated": features.has_time_word,
        "opens a session": (conversations.following >= 0) & (conversations.previous < 0),
    }

"""The signals that rank events, part by part. Each has a value an event."""

import numpy as np
from scipy import sparse

from personagraph.graph import UserGraph
from personagraph.queries import QueryPlan, intent
from personagraph.queries.people import is_about_self

Signals = dict[str, np.ndarray]

# People tell of a thing in the days after it, and less often before.
DAYS_AFTER = 7
DAYS_BEFORE = 2
# If at most this many events have all of a short query's words, they must not be lost.
RARE = 2


def standardized(values: np.ndarray) -> np.ndarray:
    scores: np.ndarray = (values - values.mean()) / (values.std() + 1e-6)
    return scores


def best_places(scores: np.ndarray, count: int) -> np.ndarray:
    """The start of a stable sort from the highest score, without the cost of the rest."""
    cut = np.partition(scores, -count)[-count] if len(scores) > count > 0 else -np.inf
    places = np.flatnonzero(scores >= cut)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def linked_maxima(links: sparse.csc_array, values: np.ndarray) -> np.ndarray:
    """For each row, the largest of the values that it links to. They are mostly 0, and never negative."""
    columns = np.flatnonzero(values)
    starts = links.indptr[columns]
    counts = links.indptr[columns + 1] - starts
    cells = np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
    best = np.zeros(links.shape[0], values.dtype)
    np.maximum.at(best, links.indices[cells], np.repeat(values[columns], counts))
    return best


def with_neighbours(graph: UserGraph, values: np.ndarray) -> np.ndarray:
    """The largest of each turn's value and those of the turns on either side. None may be negative."""
    rows, best = np.flatnonzero(values), np.append(values, 0)  # the last cell takes the row -1
    for beside in (graph.threads.previous[rows], graph.threads.following[rows]):
        best[beside] = np.maximum(best[beside], values[rows])
    return best[:-1]


def keyword_signals(graph: UserGraph, plan: QueryPlan) -> Signals:
    """BM25 is not standardized: a query whose words are common or absent here should add little."""
    keywords = graph.keywords
    complete = keywords.matches(plan.terms) == max(len(plan.terms), 1)
    return {
        "keywords": keywords.scores(plan.terms) / keywords.highest_idf,
        "exact": complete * float(complete.sum() <= RARE and len(plan.terms) <= RARE + 1),
    }


def conversation_signals(graph: UserGraph, seeds: np.ndarray) -> Signals:
    """An answer often shares nothing with the question, while the turns around it do."""
    before, after = graph.threads.before, graph.threads.after
    return {
        "answers a match": before(seeds * graph.traits.asks),
        "two turns after a match": before(before(seeds)),
        "two turns before a match": after(after(seeds)),
        "best of session": graph.threads.best_of_session(seeds),
    }


def by_subject(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """True for the events of whom the question is about."""
    if plan.speakers:
        return graph.traits.said_by(plan.speakers)
    is_own = is_about_self(plan.text) and not intent.recalls_assistant(plan.text)
    return graph.traits.by_user if is_own else np.zeros(len(graph.history), bool)


def speaker_signals(graph: UserGraph, plan: QueryPlan) -> Signals:
    return {
        "speaker": by_subject(graph, plan),
        "first speaker": graph.traits.said_by(plan.speakers[:1]),
        "assistant": graph.traits.by_assistant & (not intent.recalls_assistant(plan.text)),
    }


def time_signals(graph: UserGraph, plan: QueryPlan) -> Signals:
    closeness = np.zeros(len(graph.history))
    if plan.period:
        start, end = plan.period.start, plan.period.end
        days = (graph.traits.times - np.clip(graph.traits.times, start.timestamp(), end.timestamp())) / 86_400
        closeness = np.nan_to_num(np.exp(-np.maximum(days / DAYS_AFTER, -days / DAYS_BEFORE)))
        told_later = (fact for fact in graph.facts if fact.since and start <= fact.since < end)
        closeness[[graph.row_of[fact.evidence[0]] for fact in told_later]] = 1
    return {"in the period": closeness, "tells when": graph.traits.dated * intent.asks_when(plan.text)}


def style_signals(graph: UserGraph) -> Signals:
    traits, threads = graph.traits, graph.threads
    return {
        "personal": traits.personal,
        "ends asking": traits.ends_asking,
        "dated": traits.dated,
        "opens a session": (threads.following >= 0) & (threads.previous < 0),
    }

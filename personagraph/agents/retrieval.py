"""The contextual retrieval agent: it searches the user's events and the shared documents as one list."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import accumulate

import numpy as np

from personagraph.agents.pool import AgentContext, Candidate, Evidence, MessagePool
from personagraph.graphrag.retrieval.explanation import event_hit
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.queries import QueryPlan
from personagraph.recommend.matching import COSINE_WEIGHT
from personagraph.recommend.ranking import Ranking
from personagraph.records import Event
from personagraph.records.events import full_text
from personagraph.text.formatting import pluralize
from personagraph.text.terms import stems, terms

RETRIEVAL = "contextual retrieval"
MIN_CANDIDATES = 30
MIN_SPELLING_SIMILARITY = 0.8
MIN_MISSPELT_LENGTH = 5


def search(context: AgentContext, pool: MessagePool, count: int) -> Evidence:
    """Post the best candidates. If the best lacks a word that looks misspelt, that is searched for too."""
    count = max(count, MIN_CANDIDATES) if pool.question.strip() else 0
    found = context.retrieve(pool.question, rewrite=True)
    ranking = context.rank_documents(found)
    evidence = _evidence(found, _candidates(found, ranking, pool, count))
    action = f"found {pluralize(len(evidence.candidates), 'candidate')}"
    if corrected := _spelling_corrected(evidence, ranking):
        again = context.retrieve(corrected)
        more = _candidates(again, context.rank_documents(again), pool, count)
        evidence = _evidence(found, [*more, *evidence.candidates])
        action += f", and searched for “{corrected}” too"
    pool.post(RETRIEVAL, action, evidence)
    return evidence


def _evidence(found: Retrieval, candidates: list[Candidate]) -> Evidence:
    """Each hit once, with its highest score."""
    best = {candidate.key: candidate for candidate in sorted(candidates, key=lambda c: c.score)}
    ordered = sorted((c for c in candidates if best[c.key] is c), key=lambda c: -c.score)
    best_terms = set(terms(ordered[0].hit.text) if ordered else ())
    query = zip(found.plan.terms, found.plan.words or found.plan.terms, strict=True)
    return Evidence(found, ordered, [word for term, word in query if term not in best_terms])


def _candidates(found: Retrieval, ranking: Ranking, pool: MessagePool, count: int) -> list[Candidate]:
    return [*_document_candidates(ranking, count), *_event_candidates(found, pool, count)]


def _document_candidates(ranking: Ranking, count: int) -> Iterator[Candidate]:
    for row, hit in ranking.best(count).items():
        relevance = float(ranking.match.scores[row]) if ranking.match else 0
        yield Candidate(hit, relevance, hit.score, ranking.candidates.catalogue.document_vectors[row])


def _event_candidates(found: Retrieval, pool: MessagePool, count: int) -> Iterator[Candidate]:
    """The events in the retriever's order, scored like documents. Bare pointers to a document are omitted."""
    graph, history = found.graph, found.graph.history
    best = found.best_rows(count and count + len(pool.history) + 1)  # each turn of the session may be an echo
    rows = [r for r in best if full_text(history[r].event) or not history[r].document]
    rows = [row for row in rows if not _is_echo(history[row].event, found.plan, pool)]
    coverage = graph.keywords.matches(found.plan.terms) / max(len(found.plan.terms), 1)
    relevance = (COSINE_WEIGHT * found.similarity + (1 - COSINE_WEIGHT) * coverage)[rows]
    scores = list(accumulate(relevance[::-1], np.maximum))[::-1]
    vectors = graph.vectors.events(rows)
    for rank, row in enumerate(rows):
        yield Candidate(event_hit(found, row), relevance[rank], scores[rank] - 1e-4 * rank, vectors[rank])


def _is_echo(event: Event, plan: QueryPlan, pool: MessagePool) -> bool:
    """This session's own messages match it best, and tell nothing new unless the user asks what they said."""
    if not pool.session or event.session != pool.session:
        return False
    is_answer = plan.question.is_recall and any(event.id in match.memory.evidence for match in plan.matches)
    return not is_answer or event.text == pool.question


def _spelling_corrected(evidence: Evidence, ranking: Ranking) -> str | None:
    """The query with each word that is in no index replaced by a similar term, or None if none was."""
    indexes = (evidence.found.graph.keywords.postings, ranking.candidates.catalogue.keywords.postings)
    query = evidence.found.plan.text
    for word, term in zip(evidence.missing, stems(list(evidence.missing)), strict=True):
        if len(word) >= MIN_MISSPELT_LENGTH and word.isalpha() and all(term not in each for each in indexes):
            near = [t for index in indexes for t in index if t[0] == term[0] and abs(len(t) - len(term)) < 2]
            for correction in get_close_matches(term, near, 1, MIN_SPELLING_SIMILARITY):
                query = re.sub(rf"(?i)\b{word}\b", correction, query)
    return query if query != evidence.found.plan.text else None

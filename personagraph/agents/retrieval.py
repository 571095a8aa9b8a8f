"""The contextual retrieval agent: it searches, and if the evidence is weak it searches again differently."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from importlib.resources import files
from itertools import accumulate

import numpy as np

from personagraph.agents.pool import AgentContext, Candidate, Evidence, MessagePool
from personagraph.graphrag.context.prompting import fenced
from personagraph.graphrag.retrieval.explanation import event_hit
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.recommend.matching import COSINE_WEIGHT
from personagraph.recommend.ranking import Ranking
from personagraph.records import Message
from personagraph.records.events import full_text
from personagraph.text.formatting import pluralize, shortened
from personagraph.text.terms import stems, terms

RETRIEVAL = "contextual retrieval"
PROMPT = files(__package__).joinpath("rephrase.txt").read_text(encoding="utf-8")
MIN_CANDIDATES = 30
# Evidence is weak if no hit is this relevant.
MIN_RELEVANCE = 0.35
MIN_SPELLING_SIMILARITY = 0.8
MIN_MISSPELT_LENGTH = 5
# A second hop's hits get this share of the score of the hit that led to them.
SECOND_HOP_FACTOR = 0.95

_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)*")


def search(context: AgentContext, query: str, count: int, *, personal: bool) -> Evidence:
    """The best documents and events for a query, in one list."""
    found = context.retrieve(query)
    count = max(count, MIN_CANDIDATES) if query.strip() else 0
    documents = _document_candidates(context.rank_documents(found, personal=personal), count)
    return _evidence(found, [*documents, *_event_candidates(found, count)])


def search_again(context: AgentContext, pool: MessagePool) -> None:
    """If the best hit is weak or lacks a query word, try a spelling correction, a rephrasing or a hop."""
    first = pool.latest(Evidence)
    if not first or not first.candidates:
        return pool.post(RETRIEVAL, "found nothing")
    if not (first.missing or is_weak(first)):
        return pool.post(RETRIEVAL, "the first search is enough")
    if query := _spelling_corrected(context, first) or _rephrased(context, first):
        second = search(context, query, len(first.candidates), personal=pool.personal)
        evidence = _evidence(second.found, _deduplicated([*second.candidates, *first.candidates]))
    elif query := _second_hop_query(first):
        second = search(context, query, len(first.candidates), personal=pool.personal)
        answers = [c for c in second.candidates if _completes_answer(c, first, query)][:2]
        lifted = [replace(c, score=SECOND_HOP_FACTOR * first.candidates[0].score) for c in answers]
        evidence = _evidence(first.found, _deduplicated([*lifted, *first.candidates]))
    else:
        return pool.post(RETRIEVAL, "the evidence is thin, and there is no other way to search")
    new = {c.hit.id for c in evidence.candidates[:5]} - {c.hit.id for c in first.candidates[:5]}
    action = f"searched again for “{query}”: {pluralize(len(new), 'new hit')} among the best"
    return pool.post(RETRIEVAL, action, evidence)


def is_weak(evidence: Evidence) -> bool:
    return max((candidate.relevance for candidate in evidence.candidates), default=0) < MIN_RELEVANCE


def _evidence(found: Retrieval, candidates: list[Candidate]) -> Evidence:
    ordered = sorted(candidates, key=lambda candidate: -candidate.score)
    best_terms = set(terms(ordered[0].hit.text) if ordered else ())
    query = zip(found.plan.terms, found.plan.words or found.plan.terms, strict=True)
    return Evidence(found, ordered, [word for term, word in query if term not in best_terms])


def _document_candidates(ranking: Ranking, count: int) -> Iterator[Candidate]:
    for row, hit in ranking.best(count).items():
        relevance = float(ranking.match.scores[row]) if ranking.match else 0
        yield Candidate(hit, relevance, hit.score, ranking.candidates.catalogue.document_vectors[row])


def _event_candidates(found: Retrieval, count: int) -> Iterator[Candidate]:
    """The events in the retriever's order, scored like documents. Bare pointers to a document are omitted."""
    graph, history = found.graph, found.graph.history
    rows = [r for r in found.best_rows(count) if full_text(history[r].event) or not history[r].document]
    coverage = graph.keywords.matches(found.plan.terms) / max(len(found.plan.terms), 1)
    relevance = (COSINE_WEIGHT * found.similarity + (1 - COSINE_WEIGHT) * coverage)[rows]
    scores = list(accumulate(relevance[::-1], np.maximum))[::-1]
    vectors = graph.vectors.events(rows)
    for rank, row in enumerate(rows):
        yield Candidate(event_hit(found, row), relevance[rank], scores[rank] - 1e-4 * rank, vectors[rank])


def _spelling_corrected(context: AgentContext, first: Evidence) -> str | None:
    """The query with each word that is in no index replaced by a similar term, or None if none was."""
    catalogue = context.rank_documents(first.found, personal=False).candidates.catalogue
    indexes = (first.found.graph.keywords.postings, catalogue.keywords.postings)
    query = first.found.plan.text
    for word, term in zip(first.missing, stems(list(first.missing)), strict=True):
        if len(word) >= MIN_MISSPELT_LENGTH and word.isalpha() and all(term not in each for each in indexes):
            near = [t for index in indexes for t in index if t[0] == term[0] and abs(len(t) - len(term)) < 2]
            for correction in get_close_matches(term, near, 1, MIN_SPELLING_SIMILARITY):
                query = re.sub(rf"(?i)\b{word}\b", correction, query)
    return query if query != first.found.plan.text else None


def _rephrased(context: AgentContext, first: Evidence) -> str | None:
    if not (context.llm and is_weak(first)):
        return None
    seen = fenced("\n".join(shortened(candidate.hit.text, 200) for candidate in first.candidates[:3]))
    system = Message(role="system", content=PROMPT.format(seen=seen))
    reply = context.llm.complete([system, Message(role="user", content=first.found.plan.text)])
    context.usage.add(reply.usage)
    return shortened(reply.text.strip().partition("\n")[0], 200) or None


def _second_hop_query(first: Evidence) -> str | None:
    """The new names in the best hit, followed by the query's words that it lacks."""
    query_terms, best_text = set(first.found.plan.terms), first.candidates[0].hit.text
    names = [name for name in _PROPER_NAME.findall(best_text) if query_terms.isdisjoint(terms(name))]
    return " ".join([*names[:2], *first.missing]) if names and first.missing and not is_weak(first) else None


def _completes_answer(candidate: Candidate, first: Evidence, query: str) -> bool:
    """Whether a hit has both a missing word and one of the second hop's names."""
    own, missing = set(terms(candidate.hit.text)), set(stems(list(first.missing)))
    return bool(own & missing and own & (set(terms(query)) - missing))


def _deduplicated(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Each hit once, with its highest score."""
    return list({c.key: c for c in sorted(candidates, key=lambda c: c.score)}.values())

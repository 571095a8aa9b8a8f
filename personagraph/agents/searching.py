"""One search of both the history and the documents."""

from collections.abc import Iterator
from itertools import accumulate, islice

import numpy as np

from personagraph.agents.bench import Workbench
from personagraph.agents.pool import Candidate, Evidence
from personagraph.catalogue.matching import MEANING
from personagraph.cohorts.ranking import Ranking
from personagraph.graphrag import Retrieval
from personagraph.records.events import wording
from personagraph.text.terms import terms

FEWEST_CANDIDATES = 30


def search(bench: Workbench, query: str, count: int, *, personal: bool) -> Evidence:
    found = bench.history(query)
    count = max(count, FEWEST_CANDIDATES) if query.strip() else 0
    documents = _documents(bench.documents(found, personal=personal), count)
    return as_evidence(found, [*documents, *_events(found, count)])


def as_evidence(found: Retrieval, candidates: list[Candidate]) -> Evidence:
    ordered = sorted(candidates, key=lambda candidate: -candidate.score)
    held = set(terms(ordered[0].hit.text) if ordered else ())
    asked = zip(found.plan.terms, found.plan.words or found.plan.terms, strict=True)
    return Evidence(found, ordered, [word for term, word in asked if term not in held])


def _documents(ranking: Ranking, count: int) -> Iterator[Candidate]:
    for row in islice(ranking.rows(), count):
        hit, relevance = ranking.hit(row), float(ranking.match.scores[row]) if ranking.match else 0
        yield Candidate(hit, relevance, hit.score, ranking.shelf.catalogue.centres[row])


def _events(found: Retrieval, count: int) -> Iterator[Candidate]:
    """They keep the graph retriever's order. An event that only points at a document is left to that."""
    graph = found.graph
    rows = [
        r for r in found.best_rows(count) if wording(graph.history[r].event) or not graph.history[r].document
    ]
    covered = graph.keywords.matches(found.plan.terms) / max(len(found.plan.terms), 1)
    relevance = (MEANING * found.similarity + (1 - MEANING) * covered)[rows]
    scores = list(accumulate(relevance[::-1], np.maximum))[::-1]
    vectors = graph.vectors.events(rows)
    for place, row in enumerate(rows):
        yield Candidate(found.hit(row), relevance[place], scores[place] - 1e-4 * place, vectors[place])

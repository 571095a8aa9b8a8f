"""The contextual retrieval agent: searches, and searches again in another way when the evidence is thin."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from importlib.resources import files

from personagraph.agents.bench import Workbench
from personagraph.agents.pool import Candidate, Evidence, Pool, Profile
from personagraph.agents.searching import as_evidence, search
from personagraph.extractors import ledger
from personagraph.graphrag.prompting import fenced
from personagraph.models.llm import LLM, reply_of
from personagraph.records import Message
from personagraph.text.prose import counted, shortened
from personagraph.text.terms import stems, terms

NAME = "contextual retrieval"
PROMPT = files(__package__).joinpath("rephrase.txt").read_text(encoding="utf-8")
# Evidence is thin if its best hit is less relevant than this, or lacks a word of the question.
ENOUGH = 0.35
ALIKE = 0.8
SHORTEST_MISSPELT = 5
# What a second hop finds comes just after the hit that led to it.
SECOND_HOP = 0.95

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)*")


def search_again(bench: Workbench, pool: Pool) -> None:
    first = pool.latest(Evidence)
    if not first or not first.candidates or not (first.missing or is_weak(first)):
        return pool.post(
            NAME, "the first search is enough" if first and first.candidates else "found nothing"
        )

    def look(query: str) -> Evidence:
        return search(bench, query, len(first.candidates), personal=bool(pool.latest(Profile)))

    if (query := _respelt(bench, first)) or (query := _rephrased(bench.llm, first)):
        second = look(query)
        evidence = as_evidence(second.found, _best_of([*second.candidates, *first.candidates]))
    elif query := _next_hop(first):
        reached = [c for c in look(query).candidates if _answers_the_rest(c, first, query)][:2]
        lifted = [replace(c, score=SECOND_HOP * first.candidates[0].score) for c in reached]
        evidence = as_evidence(first.found, _best_of([*lifted, *first.candidates]))
    else:
        return pool.post(NAME, "the evidence is thin, and there is no other way to search")
    new = {c.hit.id for c in evidence.candidates[:5]} - {c.hit.id for c in first.candidates[:5]}
    return pool.post(
        NAME, f"searched again for “{query}”: {counted(len(new), 'new hit')} among the best", evidence
    )


def is_weak(evidence: Evidence) -> bool:
    return max((candidate.relevance for candidate in evidence.candidates), default=0) < ENOUGH


def _respelt(bench: Workbench, first: Evidence) -> str | None:
    """The query with each word that stands nowhere changed to a like one that does."""
    catalogue = bench.documents(first.found, personal=False).shelf.catalogue
    known = (first.found.graph.keywords.postings, catalogue.keywords.postings)
    query = first.found.plan.text
    for word, term in zip(first.missing, stems(list(first.missing)), strict=True):
        if len(word) >= SHORTEST_MISSPELT and word.isalpha() and not any(term in own for own in known):
            near = [t for own in known for t in own if t[0] == term[0] and abs(len(t) - len(term)) < 2]
            for better in get_close_matches(term, near, 1, ALIKE):
                query = re.sub(rf"(?i)\b{word}\b", better, query)
    return query if query != first.found.plan.text else None


def _rephrased(llm: LLM | None, first: Evidence) -> str | None:
    if not (llm and is_weak(first)):
        return None
    seen = fenced("\n".join(shortened(candidate.hit.text, 200) for candidate in first.candidates[:3]))
    reply = reply_of(
        llm,
        [
            Message(role="system", content=PROMPT.format(seen=seen)),
            Message(role="user", content=first.found.plan.text),
        ],
    )
    ledger.spend(reply.usage)
    return shortened(reply.text.strip().partition("\n")[0], 200) or None


def _next_hop(first: Evidence) -> str | None:
    """The names that the best hit brings in, with the words that are still unanswered."""
    asked = set(first.found.plan.terms)
    names = [name for name in _NAME.findall(first.candidates[0].hit.text) if asked.isdisjoint(terms(name))]
    return " ".join([*names[:2], *first.missing]) if names and first.missing and not is_weak(first) else None


def _answers_the_rest(candidate: Candidate, first: Evidence, query: str) -> bool:
    own, missing = set(terms(candidate.hit.text)), set(stems(list(first.missing)))
    return bool(own & missing and own & (set(terms(query)) - missing))


def _best_of(candidates: Iterable[Candidate]) -> list[Candidate]:
    return list({(c.hit.source, c.hit.id): c for c in sorted(candidates, key=lambda c: c.score)}.values())

"""The query plan: everything that retrieval needs to know about one question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from personagraph.graph import UserGraph
from personagraph.models.embedders import Embed, normalize
from personagraph.queries import intent
from personagraph.queries.expansion import Expansion, find_expansions
from personagraph.queries.rewriting import resolve_follow_up
from personagraph.records.stored import Vectors
from personagraph.text.periods import Period, find_period
from personagraph.text.terms import STOPWORDS, stems, terms, words

Mode = Literal["auto", "local", "global", "drift", "flat"]

MAX_WORDS = 32
EXPANSION_WEIGHT = 2  # how often the expanded wording counts in the question's vector


@dataclass(frozen=True, slots=True, eq=False)
class QueryPlan:
    """A question, analysed.

    Attributes:
        text: The question as asked.
        mode: The search mode, with "auto" resolved.
        intent: What kind of answer is asked for.
        vector: The mean embedding of the question's wordings.
        terms: The stems for keyword search.
        word_vectors: The embedding of each of `words`.
        words: The word behind each term. Flat mode has none.
        speakers: The speakers whom the question names.
        period: The time that it asks about.
        expansions: The names behind phrases such as "my brother".
    """

    text: str
    mode: Mode
    intent: intent.Intent
    vector: Vectors
    terms: tuple[str, ...]
    word_vectors: Vectors
    words: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    period: Period | None = None
    expansions: tuple[Expansion, ...] = ()

    @property
    def is_recall(self) -> bool:
        """Whether the question asks what happened or what is true, so that preferences do not matter."""
        return self.intent == "fact" and (bool(self.speakers) or intent.is_recall(self.text))


def plan_query(
    text: str, mode: Mode, graph: UserGraph, embed: Embed, paraphrases: Sequence[str] = ()
) -> QueryPlan:
    """Analyse a question against one user's graph. `paraphrases` are averaged into its vector."""
    kind = intent.read_intent(text)
    if mode == "flat" or not text.strip():
        vectors = embed([text.strip() or "?"]) * bool(text.strip())
        return QueryPlan(text, "flat", kind, vectors[0], tuple(dict.fromkeys(terms(text))), vectors[:0])
    if mode == "auto":
        mode = "global" if kind == "themes" else "local"

    resolved = resolve_follow_up(text, graph)
    speakers = intent.named_speakers(resolved, graph.speakers)
    first_person = intent.to_first_person(resolved, speakers)
    expansions = tuple(find_expansions(first_person, graph.facts, graph.subject_of(speakers), embed))
    period, undated = _split_period(first_person, graph)

    expanded = [_expand(first_person, expansions)] * EXPANSION_WEIGHT if expansions else []
    wordings = [resolved, first_person, *expanded, *paraphrases]
    keywords = " ".join([undated, *(expansion.name for expansion in expansions)])
    by_term = _words_by_term(keywords) or _words_by_term(resolved)
    vectors = embed([*wordings, *by_term.values()])
    vector, word_vectors = normalize(vectors[: len(wordings)].mean(axis=0)), vectors[len(wordings) :]
    stemmed, plain = tuple(by_term), tuple(by_term.values())
    return QueryPlan(text, mode, kind, vector, stemmed, word_vectors, plain, speakers, period, expansions)


def _words_by_term(text: str) -> dict[str, str]:
    content = list(dict.fromkeys(word for word in words(text) if word not in STOPWORDS))[:MAX_WORDS]
    return dict(zip(stems(content), content, strict=True))


def _expand(query: str, expansions: Sequence[Expansion]) -> str:
    names = {expansion.word: expansion.name for expansion in expansions}
    return re.sub(r"\w+", lambda word: f"{word[0]} {names.get(word[0].lower(), '')}".strip(), query)


def _split_period(query: str, graph: UserGraph) -> tuple[Period | None, str]:
    """The period asked about, and the question without a numeric date, which makes poor keywords."""
    period = find_period(query, graph.as_of or datetime.now(UTC))
    if not period:
        return None, query
    start, end = period.span
    latest = graph.history[-1].event.time if graph.history else None
    if latest and period.start > latest and re.match(r"(?i:in|on|during) (the )?[A-Z\d]", query[start:end]):
        period = find_period(query, latest)  # "in May" means a May within the history
    return period, query[:start] + query[end:] if re.search(r"\d", query[start:end]) else query

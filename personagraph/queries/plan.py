"""Everything that retrieval needs to know about one question."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, get_args

from personagraph.graph import UserGraph
from personagraph.models import LLM
from personagraph.models.embedder import unit
from personagraph.queries import intent, people
from personagraph.queries.expansion import Bridge, find_bridges
from personagraph.queries.follow_up import completed
from personagraph.queries.restyle import restyled
from personagraph.records import PersonaGraphError
from personagraph.records.stored import Vectors
from personagraph.text.periods import Period, find_period
from personagraph.text.terms import STOPWORDS, stems, terms, words

Mode = Literal["auto", "local", "global", "drift", "flat"]
Embed = Callable[[Sequence[str]], Vectors]

MOST_WORDS = 32


@dataclass(frozen=True, slots=True, eq=False)
class QueryPlan:
    """`text` is the question as asked. `words` and `word_vectors` run along `terms`."""

    text: str
    mode: Mode
    intent: intent.Intent
    vector: Vectors
    terms: tuple[str, ...]
    word_vectors: Vectors
    words: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    period: Period | None = None
    bridges: tuple[Bridge, ...] = ()

    @property
    def is_recall(self) -> bool:
        """Whether it asks what happened or what holds, so that tastes have no say in the answer."""
        return self.intent == "fact" and (bool(self.speakers) or intent.recalls(self.text))


def plan_query(
    text: str, mode: Mode, graph: UserGraph, embed: Embed, rewriter: LLM | None = None
) -> QueryPlan:
    if mode not in get_args(Mode):
        raise PersonaGraphError(f"Unknown mode {mode!r}. Use one of {', '.join(get_args(Mode))}.")
    kind = intent.read_intent(text)
    if mode == "flat" or not text.strip():
        vector = embed([text.strip() or "?"]) * bool(text.strip())
        return QueryPlan(text, "flat", kind, vector[0], tuple(dict.fromkeys(terms(text))), vector[:0])
    whole = completed(text, graph)
    speakers = people.named_speakers(whole, graph.speakers)
    own = people.in_own_words(whole, speakers)
    bridges = find_bridges(own, graph.facts, graph.subject_of(speakers), embed)
    period, timeless = _read_time(own, graph)
    wordings = [
        whole,
        own,
        *([_bridged(own, bridges)] * 2 if bridges else []),
        *(restyled(text, graph, rewriter) if rewriter else []),
    ]
    by_term = _words_by_term(" ".join([timeless, *(bridge.name for bridge in bridges)])) or _words_by_term(
        whole
    )
    vectors = embed([*wordings, *by_term.values()])
    routed = mode if mode != "auto" else "global" if kind == "themes" else "local"
    vector = unit(vectors[: len(wordings)].mean(axis=0))
    return QueryPlan(
        text,
        routed,
        kind,
        vector,
        tuple(by_term),
        vectors[len(wordings) :],
        tuple(by_term.values()),
        speakers,
        period,
        tuple(bridges),
    )


def _words_by_term(text: str) -> dict[str, str]:
    telling = list(dict.fromkeys(word for word in words(text) if word not in STOPWORDS))[:MOST_WORDS]
    return dict(zip(stems(telling), telling, strict=True))


def _bridged(query: str, bridges: Sequence[Bridge]) -> str:
    names = {bridge.word: bridge.name for bridge in bridges}
    return re.sub(r"\w+", lambda word: f"{word[0]} {names.get(word[0].lower(), '')}".strip(), query)


def _read_time(query: str, graph: UserGraph) -> tuple[Period | None, str]:
    """The period, and the question without a date, whose words would match nothing or the wrong thing."""
    period = find_period(query, graph.as_of or datetime.now(UTC))
    if not period:
        return None, query
    start, end = period.span
    latest = graph.history[-1].event.time if graph.history else None
    if latest and period.start > latest and re.match(r"(?i:in|on|during) (the )?[A-Z\d]", query[start:end]):
        period = find_period(query, latest)  # "in May" is a May that the history has
    return period, query[:start] + query[end:] if re.search(r"\d", query[start:end]) else query

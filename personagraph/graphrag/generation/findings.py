"""Reading the best events for a question's answer, and how likely each is to hold it."""

import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import scipy  # it loads `special` at its first use

from personagraph.extractors.authorship import PADDING, own_words, speaker_of
from personagraph.extractors.statements.roles import PRONOUNS, is_name
from personagraph.graph.history import HistoryEntry
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.models.questions import find_answer
from personagraph.queries.patterns import Match, value_of
from personagraph.queries.people import to_first_person
from personagraph.queries.plan import QueryPlan, expand
from personagraph.records.events import full_text
from personagraph.records.stored import Span
from personagraph.text.passages import passages
from personagraph.text.periods import find_period
from personagraph.text.terms import terms

# How many events are read. Each takes a few milliseconds.
EVENTS_READ = 10
EVENTS_READ_FOR_SEVERAL = 24
EVENTS_SEARCHED = 100
MATCHES_READ = 12
# Each adds to the log-odds that an event answers. benchmarks/tune_answers.py fits them.
WEIGHTS_FILE = files(__package__).joinpath("weights.json")
WEIGHTS: Mapping[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


class Finding(NamedTuple):
    """An event that may answer.

    Attributes:
        passage: The part of it that was read.
        span: Where the answer would be in that.
        yes: For a yes-or-no question, the probability of a yes.
    """

    row: int
    passage: str
    span: Span
    yes: float
    features: dict[str, float]

    @property
    def words(self) -> str:
        return self.passage[slice(*self.span)]

    @property
    def probability(self) -> float:
        return float(scipy.special.expit(sum(WEIGHTS[name] * value for name, value in self.features.items())))


def find_answers(retrieval: Retrieval) -> list[Finding]:
    """The best events and the evidence of the best matches, read. The likeliest to answer come first."""
    graph, plan = retrieval.graph, retrieval.plan
    stating: dict[int, Match] = {}
    for match in plan.matches[:MATCHES_READ]:
        if graph.visible[row := graph.row_of[match.memory.evidence[0]]]:
            stating.setdefault(row, match)
    ranked = [row for row in retrieval.best_rows(EVENTS_SEARCHED) if _may_tell(retrieval, graph.history[row])]
    count = EVENTS_READ_FOR_SEVERAL if plan.question.kind in ("list", "count") else EVENTS_READ
    rows = list(dict.fromkeys([*ranked[:count], *stating]))
    best = retrieval.scores[rows].max(initial=-np.inf)
    findings = (_read(retrieval, row, best, stating.get(row)) for row in rows)
    return sorted(findings, key=lambda finding: -finding.probability)


def _may_tell(retrieval: Retrieval, entry: HistoryEntry) -> bool:
    """Somebody else's "I" is not the user, so their words count only for a question about another person."""
    plan, role = retrieval.plan, entry.event.role
    if entry.event.kind == "feedback" or (entry.event.kind == "search" and plan.question.relation != "did"):
        return False
    if plan.question.relation == "assistant":
        return role == "assistant"
    if plan.question.subject.lower() in PRONOUNS:  # whom no earlier turn has named
        return False
    names_subject = _has_any(filter(is_name, plan.pattern.subjects), entry.text)
    is_of_another = role != "assistant" and (bool(plan.speakers) or names_subject)
    return role == "user" or is_of_another or not plan.is_personal


def _has_any(phrases: Iterable[str], text: str) -> bool:
    said = set(terms(text))
    return any(own and said.issuperset(own) for own in map(terms, phrases))


def _read(retrieval: Retrieval, row: int, best_score: float, match: Match | None) -> Finding:
    plan, entry = retrieval.plan, retrieval.graph.history[row]
    passage = _passage(retrieval, entry, match.memory.quote if match else "")
    read = find_answer(question := _question_for(retrieval, entry), passage)
    period, is_past = plan.period, plan.is_about_past
    within = bool(period and entry.tells_of(period, passage))
    asks_words = plan.question.kind in ("value", "list", "change")
    features = {
        "network": float(scipy.special.logit(np.clip(read.probability, 1e-4, 1 - 1e-4))),
        "sureness of the span": read.sureness * asks_words,
        "repeats the question": asks_words and set(terms(passage[slice(*read.span)])) <= set(terms(question)),
        "asks for words": asks_words,
        "states a match": bool(match),
        "outdated": row in retrieval.graph.outdated and not is_past and plan.question.kind != "whether",
        "outdated, as asked": row in retrieval.graph.outdated and plan.question.kind == "change",
        "meaning": float(retrieval.similarity[row]),
        "below the best": float(np.log1p(best_score - retrieval.scores[row])),
        "terms": _term_share(retrieval, row),
        "has the detail asked for": not plan.question.relation and _has_any([plan.question.focus], passage),
        "lacks the role to be named": _lacks_role(plan, entry),
        "in the period": within,
        "on the day": bool(period and within and period.is_short),
        "outside the period": bool(period and not within),
        "bias": 1,
    }
    return Finding(row, passage, read.span, read.yes, features)


def _lacks_role(plan: QueryPlan, entry: HistoryEntry) -> bool:
    """Whether somebody's name is asked for, and the event does not speak of their role."""
    role = plan.question.subject.rpartition(" ")[2]
    asks_name = plan.question.relation == "is_named" and role and entry.event.speaker not in plan.speakers
    return bool(asks_name) and not _has_any([role, *plan.pattern.subjects], entry.text)


def _term_share(retrieval: Retrieval, row: int) -> float:
    """The share of the question's terms that the event has, by their IDF."""
    keywords, asked = retrieval.graph.keywords, retrieval.plan.terms
    found = (keywords.idf(term) for term in asked if row in keywords.rows_with(term))
    return sum(found) / max(sum(map(keywords.idf, asked)), 1e-6)


def _question_for(retrieval: Retrieval, entry: HistoryEntry) -> str:
    """The question as the event's author would put it, with names for its roles and without its date."""
    plan = retrieval.plan
    question = to_first_person(plan.text, [name for name in plan.speakers if name == entry.event.speaker])
    if plan.period and (period := find_period(question, plan.period.start)):
        question = question[: period.span[0]].rstrip() + question[period.span[1] :]
    answers = {value_of(match.memory) for match in plan.matches}
    names = (expansion for expansion in plan.expansions if expansion.name not in answers)
    return expand(question, sorted(names, key=lambda expansion: expansion.name in entry.text))


def _passage(retrieval: Retrieval, entry: HistoryEntry, quote: str) -> str:
    """The passage with the quote, or else the one nearest to the question, without what was pasted."""
    text, analysis = entry.text, entry.stored.analysis
    if text != full_text(entry.event) or not analysis.passages:
        return text
    own = own_words(text) if speaker_of(entry.event) and entry.event.kind == "message" else text
    has_quote = np.array([bool(quote) and quote in text[start:end] for start, end in analysis.passages])
    # The best vector may be that of one sentence, and the answer may stand beside it.
    best, _ = analysis.passages[int(np.argmax(analysis.vectors @ retrieval.plan.vector + has_quote))]
    start, end = next((span for span in passages(text) if span[1] > best), (best, len(text)))
    return " ".join(own[start:end].replace(PADDING, " ").split())

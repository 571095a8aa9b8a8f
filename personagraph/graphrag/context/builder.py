"""Choosing what goes into a context, the most important first."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from personagraph.graph.profile import main_facts, main_interests, main_preferences
from personagraph.graphrag.context.layout import excerpt, is_instruction
from personagraph.graphrag.context.packing import Packer
from personagraph.graphrag.context.prompting import chat_messages, style_lines
from personagraph.graphrag.retrieval.explanation import event_hit
from personagraph.graphrag.retrieval.relevance import (
    is_relevant_event,
    matched_facts,
    rank_preferences,
    relevant_communities,
    relevant_facts,
)
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.records import Community, Context, Fact, Hit, Message, Preference, Prompt, Records
from personagraph.text.terms import words

LEADING_HITS = 3
MAX_HITS = 200
MIN_PREFERENCES = 3
MAX_PREFERENCES = 8
MAX_PREFERENCES_IF_ASKED = 20
MAX_MATCHES = 8
MAX_FACTS = 4
MAX_DOCUMENTS = 5
MAX_COMMUNITIES = {"local": 1, "drift": 3, "global": 30}
# The latest standing instruction always goes in, and earlier ones until this share of the budget is spent.
INSTRUCTION_SHARE = 0.4
# Once this share of the budget is spent, no more summaries or documents go in. Events get the rest.
SUMMARY_SHARE = 0.8
# This many of the best events get a long excerpt, and the others a short one.
LONG_EXCERPTS = 6
LONG_CHARACTERS = 400
SHORT_CHARACTERS = 170
# Under this budget, a question about what happened is better served by one more event than by any summary.
TIGHT_BUDGET = 500
# Two texts are near-duplicates if they share this much of their words, and every number and negation.
DUPLICATE_OVERLAP = 0.9

Summarize = Callable[[Sequence[Community]], Sequence[Community]]
Ranked = list[tuple[int, bool]]  # the result of `rank_preferences`


class SharedContent(NamedTuple):
    """What is not from the user's own history: documents, the best first, and their cohort's trends."""

    documents: Sequence[Hit] = ()
    trends: Sequence[str] = ()


def build_context(
    retrieval: Retrieval,
    chat: Sequence[Message],
    shared: SharedContent,
    prompt: Prompt,
    packer: Packer,
    summarize: Summarize,
    hidden: Collection[str],
) -> Context:
    """Fill the packer as `prompt.personalize` says. `chat` is the conversation, with the question as asked.

    `summarize` may rewrite the chosen communities. A profile leaves out the `hidden` topics.
    """
    preferences, ranked = retrieval.graph.preferences, rank_preferences(retrieval)
    for index, _ in ranked:
        if preferences[index].constraint:
            packer.add_preference(preferences[index])
    for limit in retrieval.graph.limits:
        packer.add_limit(limit)
    for fact in reversed(list(filter(is_instruction, retrieval.graph.facts))):
        if packer.used < INSTRUCTION_SHARE * packer.budget or not packer.instructions:
            packer.add_fact(fact)
    for line in style_lines(retrieval) if prompt.style else ():
        packer.add_style(line)
    if prompt.personalize == "adaptive":
        chosen = _add_adaptive(packer, retrieval, ranked, shared, summarize)
        return _to_context(packer, retrieval, chat, prompt, chosen)
    _add_shared(packer, shared)
    if prompt.personalize == "profile":
        _add_profile(packer, summarize, hidden)
    else:
        _add_events(packer, retrieval, _DistinctRows(retrieval), LONG_CHARACTERS)
    return _to_context(packer, retrieval, chat, prompt, packer.preferences)


def _add_adaptive(
    packer: Packer, retrieval: Retrieval, ranked: Ranked, shared: SharedContent, summarize: Summarize
) -> list[Preference]:
    """Add what is relevant to this question. Returns the preferences chosen, the most relevant first."""
    plan, rows, chosen = retrieval.plan, _DistinctRows(retrieval), _choose_preferences(retrieval, ranked)
    leading = [
        r for r in islice(rows, LEADING_HITS) if not shared.documents or is_relevant_event(retrieval, r)
    ]
    _add_events(packer, retrieval, leading, LONG_CHARACTERS)
    if shared.documents:
        packer.add_document(shared.documents[0])
    if packer.budget < TIGHT_BUDGET and plan.is_recall:
        _fill_with_events(packer, retrieval, rows)
    for preference in chosen:
        if not preference.constraint:
            packer.add_preference(preference)
    for fact in [*matched_facts(retrieval)[:MAX_MATCHES], *relevant_facts(retrieval)[:MAX_FACTS]]:
        packer.add_fact(fact)
    _add_shared(packer, shared)
    for community in summarize(
        list(islice(relevant_communities(retrieval), MAX_COMMUNITIES.get(plan.mode, 0)))
    ):
        if packer.used < SUMMARY_SHARE * packer.budget:
            packer.add_community(community)
    _add_preference_quotes(packer, retrieval, ranked)
    _fill_with_events(packer, retrieval, rows)
    return chosen


def _choose_preferences(retrieval: Retrieval, ranked: Ranked) -> list[Preference]:
    limit = MAX_PREFERENCES_IF_ASKED if retrieval.plan.polarity else MAX_PREFERENCES
    minimum = 0 if retrieval.plan.is_recall else MIN_PREFERENCES
    indices = (i for rank, (i, is_relevant) in enumerate(ranked[:limit]) if is_relevant or rank < minimum)
    return [retrieval.graph.preferences[index] for index in indices]


def _add_preference_quotes(packer: Packer, retrieval: Retrieval, ranked: Ranked) -> None:
    """Add the sentence behind each constraint and, unless a fact is asked for, each relevant preference."""
    plan, rows = retrieval.plan, retrieval.graph.preference_evidence.rows
    packed = set(map(id, [*packer.preferences, *packer.constraints]))
    for index, is_relevant in ranked:
        preference = retrieval.graph.preferences[index]
        is_wanted = preference.constraint or (is_relevant and not plan.is_factual)
        if is_wanted and preference.quote and id(preference) in packed:
            quote = excerpt(preference.quote, plan.terms, SHORT_CHARACTERS)
            packer.add_event(int(rows[index]), quote)


def _add_profile(packer: Packer, summarize: Summarize, hidden: Collection[str]) -> None:
    graph = packer.graph
    for polarity in ("like", "dislike"):
        for preference in main_preferences(graph, polarity, hidden):
            packer.add_preference(preference)
    for fact in main_facts(graph, hidden):
        packer.add_fact(fact)
    for community in summarize([] if hidden else main_interests(graph)):  # any summary may touch on one
        packer.add_community(community)


def _add_shared(packer: Packer, shared: SharedContent) -> None:
    for trend in shared.trends:
        packer.add_trend(trend)
    for document in shared.documents:
        if document not in packer.documents and packer.used < SUMMARY_SHARE * packer.budget:
            packer.add_document(document)


def _fill_with_events(packer: Packer, retrieval: Retrieval, rows: Iterable[int]) -> None:
    _add_events(packer, retrieval, islice(rows, LONG_EXCERPTS), LONG_CHARACTERS)
    _add_events(packer, retrieval, islice(rows, LONG_EXCERPTS, None), SHORT_CHARACTERS)


def _add_events(packer: Packer, retrieval: Retrieval, rows: Iterable[int], characters: int) -> None:
    """Add excerpts of the events until one does not fit."""
    for row in rows:
        if row in packer.excerpts:
            continue
        text = excerpt(packer.graph.history[row].text, retrieval.plan.terms, characters)
        if not packer.add_event(row, text):
            return


class _DistinctRows:
    """The best rows, without near-duplicates of a better event by the same author.

    Events are compared only as far as the rows are read, and once however often that is.
    """

    def __init__(self, retrieval: Retrieval) -> None:
        self._history, self._ranked = retrieval.graph.history, iter(retrieval.best_rows(MAX_HITS))
        self._kept: dict[int, tuple[str, set[str]]] = {}

    def __iter__(self) -> Iterator[int]:
        yield from list(self._kept)
        for row in self._ranked:
            author, own = self._history[row].author, set(words(self._history[row].text))
            if not any(author == by and _is_duplicate(own, other) for by, other in self._kept.values()):
                self._kept[row] = author, own
                yield row


def _is_duplicate(first: set[str], second: set[str]) -> bool:
    if min(len(first), len(second)) < DUPLICATE_OVERLAP * max(len(first), len(second)):
        return False
    differences = first ^ second
    is_close = len(differences) <= (1 - DUPLICATE_OVERLAP) * (len(first) + len(second) + len(differences)) / 2
    return is_close and not any(word.isdigit() or word in ("not", "no", "t", "never") for word in differences)


def _to_context(
    packer: Packer, retrieval: Retrieval, chat: Sequence[Message], prompt: Prompt, chosen: list[Preference]
) -> Context:
    text = packer.finish()
    packed = (p for p in chosen if p in packer.preferences or p in packer.constraints)
    return Context(
        text=text,
        messages=chat_messages(prompt, text, chat),
        constraints=Records(Preference, packer.constraints),
        preferences=Records(Preference, packed),
        facts=Records(Fact, [*(limit.fact for limit in packer.limits), *packer.instructions, *packer.facts]),
        communities=Records(Community, packer.communities),
        hits=Records(Hit, (event_hit(retrieval, row, text) for row, text in packer.excerpts.items())),
        documents=Records(Hit, packer.documents),
        trends=tuple(packer.trends),
        style=tuple(packer.style),
    )

"""Choosing what goes into a context, the most important first."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from personagraph.graph.profile import main_facts, main_interests, main_preferences
from personagraph.graphrag.context.events import (
    LONG_CHARACTERS,
    SHORT_CHARACTERS,
    DistinctRows,
    add_events,
    add_quote,
    fill_with_events,
)
from personagraph.graphrag.context.layout import is_instruction
from personagraph.graphrag.context.packing import Packer
from personagraph.graphrag.context.prompting import chat_messages, style_lines
from personagraph.graphrag.retrieval.explanation import event_hit
from personagraph.graphrag.retrieval.relevance import (
    is_relevant_event,
    matched_facts,
    rank_preferences,
    relevant_communities,
    relevant_facts,
    surely_needed,
)
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.records import Community, Context, Fact, Hit, Message, Preference, Prompt, Records

LEADING_HITS = 3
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
# Under this budget, one more event serves a request or a question about the past better than any summary.
TIGHT_BUDGET = 500
MAX_FACTS_IF_TIGHT = 2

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
        if retrieval.plan.is_request and retrieval.plan.mode == "local" and packer.budget < TIGHT_BUDGET:
            chosen = _add_essentials(packer, retrieval, ranked, shared)
        else:
            chosen = _add_adaptive(packer, retrieval, ranked, shared, summarize)
        return _to_context(packer, retrieval, chat, prompt, chosen)
    _add_shared(packer, shared)
    if prompt.personalize == "profile":
        _add_profile(packer, summarize, hidden)
    else:
        add_events(packer, retrieval, DistinctRows(retrieval), LONG_CHARACTERS)
    return _to_context(packer, retrieval, chat, prompt, packer.preferences)


def _add_adaptive(
    packer: Packer, retrieval: Retrieval, ranked: Ranked, shared: SharedContent, summarize: Summarize
) -> list[Preference]:
    """Add what is relevant to this question. Returns the preferences chosen, the most relevant first."""
    plan, rows, chosen = retrieval.plan, DistinctRows(retrieval), _choose_preferences(retrieval, ranked)
    _add_leading(packer, retrieval, rows, shared, LONG_CHARACTERS)
    if packer.budget < TIGHT_BUDGET and plan.is_recall:
        fill_with_events(packer, retrieval, rows)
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
    fill_with_events(packer, retrieval, rows)
    return chosen


def _add_essentials(
    packer: Packer, retrieval: Retrieval, ranked: Ranked, shared: SharedContent
) -> list[Preference]:
    """For a request with little room: no filler, since each stray line makes a small model answer worse."""
    is_needed = surely_needed(retrieval)
    ranked = [
        (index, is_relevant and (rank < MIN_PREFERENCES or is_needed[index]))
        for rank, (index, is_relevant) in enumerate(ranked)
    ]
    _add_leading(packer, retrieval, DistinctRows(retrieval), shared, SHORT_CHARACTERS)
    for preference in (chosen := _choose_preferences(retrieval, ranked)):
        if not preference.constraint:
            packer.add_preference(preference)
    _add_shared(packer, shared)
    _add_preference_quotes(packer, retrieval, ranked)
    for fact in relevant_facts(retrieval)[:MAX_FACTS_IF_TIGHT]:
        packer.add_fact(fact)
    return chosen


def _add_leading(
    packer: Packer, retrieval: Retrieval, rows: Iterable[int], shared: SharedContent, characters: int
) -> None:
    """The best events and the best document. Beside a document, an event must be relevant."""
    best = islice(rows, LEADING_HITS)
    leading = (row for row in best if not shared.documents or is_relevant_event(retrieval, row))
    add_events(packer, retrieval, leading, characters)
    if shared.documents:
        packer.add_document(shared.documents[0])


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
            add_quote(packer, retrieval, int(rows[index]), preference.quote)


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

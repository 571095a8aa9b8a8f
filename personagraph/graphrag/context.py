"""Choosing what goes into a context, in order of need."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from personagraph.graph.profile import lasting_facts, main_interests, telling_tastes
from personagraph.graphrag.excerpts import excerpt
from personagraph.graphrag.packing import Packer
from personagraph.graphrag.prompting import chat_messages
from personagraph.graphrag.relevance import (
    is_relevant,
    relevant_communities,
    relevant_facts,
    relevant_preferences,
)
from personagraph.graphrag.retriever import Retrieval
from personagraph.graphrag.style import style_lines
from personagraph.records import Community, Context, Fact, Hit, Preference, Prompt, Records
from personagraph.text.terms import words

LEADING_HITS = 3
MOST_HITS = 200
FEWEST_PREFERENCES = 3
MOST_PREFERENCES = 8
MOST_LISTED = 20
MOST_FACTS = 4
MOST_DOCUMENTS = 5
MOST_THEMES = {"local": 1, "drift": 3, "global": 30}
# The share of the budget that may be spent before the history gets the rest.
SUMMARY_SHARE = 0.8
# The best events keep their context. The others are cut to the sentences that tell.
FULLER_HITS = 6
FULLER_CHARACTERS = 400
SHORTER_CHARACTERS = 170
# Under this budget, a question about what happened is better served by one more event than by any summary.
TIGHT_BUDGET = 500
# Two texts that share this much of their words, and every number, say the same.
NEAR_DUPLICATE = 0.9

Describe = Callable[[Sequence[Community]], Sequence[Community]]


class Shared(NamedTuple):
    """What is not from the user's own history: documents, the best first, and their cohort's trends."""

    documents: Sequence[Hit] = ()
    trends: Sequence[str] = ()


def build_context(
    found: Retrieval, shared: Shared, prompt: Prompt, packer: Packer, describe: Describe
) -> Context:
    """`describe` may rewrite the summaries of the communities chosen."""
    graph = found.graph
    ranked = relevant_preferences(found)
    for index, _ in ranked:
        if graph.preferences[index].constraint:
            packer.add_preference(graph.preferences[index])
    for line in style_lines(found) if prompt.style else ():
        packer.add_style(line)
    if prompt.personalize == "adaptive":
        return _context(packer, found, prompt, _add_mix(packer, found, ranked, shared, describe))
    _add_shared(packer, shared)
    if prompt.personalize == "profile":
        _add_profile(packer, describe)
    else:
        _add_events(packer, found, list(_distinct(found)), FULLER_CHARACTERS)
    return _context(packer, found, prompt, packer.preferences)


def _add_mix(
    packer: Packer, found: Retrieval, ranked: list[tuple[int, bool]], shared: Shared, describe: Describe
) -> list[Preference]:
    """Returns the preferences that it chose, the most relevant first."""
    graph = found.graph
    most = MOST_LISTED if found.plan.intent in ("likes", "dislikes") else MOST_PREFERENCES
    fewest = FEWEST_PREFERENCES * (not found.plan.is_recall)
    chosen = [index for place, (index, bears) in enumerate(ranked[:most]) if bears or place < fewest]
    rows = list(_distinct(found))
    best = [row for row in rows[:LEADING_HITS] if not shared.documents or is_relevant(found, row)]
    _add_events(packer, found, best, FULLER_CHARACTERS)
    for document in shared.documents[:1]:
        packer.add_document(document)
    if packer.budget < TIGHT_BUDGET and found.plan.is_recall:
        _add_events(packer, found, rows[:FULLER_HITS], FULLER_CHARACTERS)
        _add_events(packer, found, rows[FULLER_HITS:], SHORTER_CHARACTERS)
    for preference in (graph.preferences[index] for index in chosen):
        if not preference.constraint:
            packer.add_preference(preference)
    for index in relevant_facts(found)[:MOST_FACTS]:
        packer.add_fact(graph.facts[index])
    _add_shared(packer, shared)
    for community in describe(relevant_communities(found)[: MOST_THEMES.get(found.plan.mode, 0)]):
        if packer.used < SUMMARY_SHARE * packer.budget:
            packer.add_community(community)
    for index, bears in ranked:
        preference = graph.preferences[index]
        is_wanted = bears and found.plan.intent != "fact" and preference in packer.preferences
        if is_wanted or preference in packer.constraints:
            quote = excerpt(graph.grounds.quotes[index], found.plan.terms, SHORTER_CHARACTERS)
            packer.add_event(int(graph.grounds.rows[index]), quote)
    _add_events(packer, found, rows[:FULLER_HITS], FULLER_CHARACTERS)
    _add_events(packer, found, rows[FULLER_HITS:], SHORTER_CHARACTERS)
    return [graph.preferences[index] for index in chosen]


def _add_profile(packer: Packer, describe: Describe) -> None:
    graph = packer.graph
    tastes = [p for p in graph.preferences if not p.constraint]
    for polarity in ("like", "dislike"):
        for preference in telling_tastes([p for p in tastes if p.polarity == polarity]):
            packer.add_preference(preference)
    for fact in lasting_facts(graph.facts):
        packer.add_fact(fact)
    for community in describe(main_interests(graph)):
        packer.add_community(community)


def _add_shared(packer: Packer, shared: Shared) -> None:
    for trend in shared.trends:
        packer.add_trend(trend)
    for document in shared.documents:
        if document not in packer.documents and packer.used < SUMMARY_SHARE * packer.budget:
            packer.add_document(document)


def _distinct(found: Retrieval) -> Iterator[int]:
    """The best rows, without those that only repeat a better one."""
    kept: list[tuple[str, set[str]]] = []
    for row in found.best_rows(MOST_HITS):
        entry = found.graph.history[row]
        own = set(words(entry.text))
        if not any(author == entry.author and _says_the_same(own, other) for author, other in kept):
            kept.append((entry.author, own))
            yield row


def _says_the_same(first: set[str], second: set[str]) -> bool:
    if min(len(first), len(second)) < NEAR_DUPLICATE * max(len(first), len(second)):
        return False
    differences = first ^ second
    telling = any(word.isdigit() or word in ("not", "no", "t", "never") for word in differences)
    return not telling and len(differences) <= (1 - NEAR_DUPLICATE) * len(first | second)


def _add_events(packer: Packer, found: Retrieval, rows: list[int], characters: int) -> None:
    for row in rows:
        if not packer.add_event(row, excerpt(found.graph.history[row].text, found.plan.terms, characters)):
            return


def _context(packer: Packer, found: Retrieval, prompt: Prompt, chosen: list[Preference]) -> Context:
    text = packer.finish()
    return Context(
        text=text,
        messages=chat_messages(prompt, text, found.plan.text),
        constraints=Records(Preference, packer.constraints),
        preferences=Records(
            Preference, (p for p in chosen if p in packer.preferences or p in packer.constraints)
        ),
        facts=Records(Fact, packer.facts),
        communities=Records(Community, packer.communities),
        hits=Records(Hit, (found.hit(row, text) for row, text in packer.excerpts.items())),
        documents=Records(Hit, packer.documents),
        trends=tuple(packer.trends),
        style=tuple(packer.style),
    )

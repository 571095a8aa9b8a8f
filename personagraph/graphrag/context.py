"""Choosing what goes into a context, in order of need."""

from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from personagraph.graphrag.excerpts import excerpt
from personagraph.graphrag.packing import Packer
from personagraph.graphrag.relevance import (
    is_relevant,
    relevant_communities,
    relevant_facts,
    relevant_preferences,
)
from personagraph.graphrag.retriever import Retrieval
from personagraph.records import Community, Context, Fact, Hit, Message, Preference, Records
from personagraph.text.terms import words

PROMPT = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8")

LEADING_HITS = 3
MOST_HITS = 200
FEWEST_PREFERENCES = 3
MOST_PREFERENCES = 8
MOST_FACTS = 4
MOST_THEMES = {"local": 1, "drift": 3, "global": 30}
# The share of the budget that may be spent before the history gets the rest.
SUMMARY_SHARE = 0.8
# The best events keep their context. The others are cut to the sentences that tell.
FULLER_HITS = 6
FULLER_CHARACTERS = 400
SHORTER_CHARACTERS = 170
# Two texts that share this much of their words, and every number, say the same.
NEAR_DUPLICATE = 0.9

Describe = Callable[[Sequence[Community]], Sequence[Community]]


class Shared(NamedTuple):
    """What is not from the user's own history: documents, the best first, and their cohort's trends."""

    documents: Sequence[Hit] = ()
    trends: Sequence[str] = ()


def build_context(
    found: Retrieval, shared: Shared, max_tokens: int, count_tokens: Callable[[str], int], describe: Describe
) -> Context:
    """`describe` may rewrite the summaries of the communities chosen."""
    graph = found.graph
    packer = Packer(graph, max_tokens, count_tokens)
    ranked = relevant_preferences(found)
    chosen = [
        index for n, (index, bears) in enumerate(ranked[:MOST_PREFERENCES]) if bears or n < FEWEST_PREFERENCES
    ]
    rules = [index for index, _ in ranked if graph.preferences[index].constraint]
    rows = list(_distinct(found))

    packed = {index for index in rules if packer.add_preference(graph.preferences[index])}
    best = [row for row in rows[:LEADING_HITS] if not shared.documents or is_relevant(found, row)]
    _add_events(packer, found, best, FULLER_CHARACTERS)
    for document in shared.documents[:1]:
        packer.add_document(document)
    packed |= {
        index for index in chosen if index not in rules and packer.add_preference(graph.preferences[index])
    }
    for index in relevant_facts(found)[:MOST_FACTS]:
        packer.add_fact(graph.facts[index])
    for trend in shared.trends:
        packer.add_trend(trend)
    for document in shared.documents[1:]:
        if packer.used < SUMMARY_SHARE * max_tokens:
            packer.add_document(document)
    for community in describe(relevant_communities(found)[: MOST_THEMES.get(found.plan.mode, 0)]):
        if packer.used < SUMMARY_SHARE * max_tokens:
            packer.add_community(community)
    is_personal = found.plan.intent != "fact"
    for index in (i for i, bears in ranked if i in packed and (i in rules or (bears and is_personal))):
        packer.add_event(
            int(graph.grounds.rows[index]),
            excerpt(graph.grounds.quotes[index], found.plan.terms, SHORTER_CHARACTERS),
        )
    _add_events(packer, found, rows[:FULLER_HITS], FULLER_CHARACTERS)
    _add_events(packer, found, rows[FULLER_HITS:], SHORTER_CHARACTERS)
    return _context(packer, found, [graph.preferences[index] for index in chosen])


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


def _context(packer: Packer, found: Retrieval, chosen: list[Preference]) -> Context:
    text = packer.finish()
    return Context(
        text=text,
        messages=[
            Message(role="system", content=PROMPT.format(context=text)),
            Message(role="user", content=found.plan.text),
        ],
        constraints=Records(Preference, packer.constraints),
        preferences=Records(
            Preference, (p for p in chosen if p in packer.preferences or p in packer.constraints)
        ),
        facts=Records(Fact, packer.facts),
        communities=Records(Community, packer.communities),
        hits=Records(Hit, (found.hit(row, text) for row, text in packer.excerpts.items())),
        documents=Records(Hit, packer.documents),
        trends=tuple(packer.trends),
    )

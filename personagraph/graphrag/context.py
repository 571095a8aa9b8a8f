"""Choosing what goes into a context, in order of need."""

from collections.abc import Callable
from importlib.resources import files

from personagraph.graphrag.excerpts import excerpt
from personagraph.graphrag.packing import Packer
from personagraph.graphrag.relevance import relevant_communities, relevant_facts, relevant_preferences
from personagraph.graphrag.retriever import Retrieval
from personagraph.records import Community, Context, Fact, Hit, Message, Preference, Records

PROMPT = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8")

LEADING_HITS = 3
MOST_HITS = 200
FEWEST_PREFERENCES = 3
MOST_PREFERENCES = 8
MOST_FACTS = 4
MOST_THEMES = 2
# The share of the budget that may be spent before the history gets the rest.
SUMMARY_SHARE = 0.75
EXCERPT_CHARACTERS = 400


def build_context(found: Retrieval, max_tokens: int, count_tokens: Callable[[str], int]) -> Context:
    graph = found.graph
    packer = Packer(graph, max_tokens, count_tokens)
    ranked = relevant_preferences(found)
    rules = [index for index, _ in ranked if graph.preferences[index].constraint]
    tastes = [(index, bears) for index, bears in ranked if not graph.preferences[index].constraint]
    chosen = [index for n, (index, bears) in enumerate(tastes) if bears or n < FEWEST_PREFERENCES][
        :MOST_PREFERENCES
    ]
    rows = found.best_rows(MOST_HITS)

    rules = [index for index in rules if packer.add_preference(graph.preferences[index])]
    _add_events(packer, found, rows[:LEADING_HITS])
    chosen = [index for index in chosen if packer.add_preference(graph.preferences[index])]
    for index in relevant_facts(found)[:MOST_FACTS]:
        packer.add_fact(graph.facts[index])
    for community in relevant_communities(found)[: None if found.plan.intent == "themes" else MOST_THEMES]:
        if packer.used < SUMMARY_SHARE * max_tokens:
            packer.add_community(community)
    for index in (index for index, bears in ranked if index in rules or (bears and index in chosen)):
        quote = excerpt(graph.grounds.quotes[index], found.plan.terms, EXCERPT_CHARACTERS)
        packer.add_event(int(graph.grounds.rows[index]), quote)
    _add_events(packer, found, rows[LEADING_HITS:])
    return _context(packer, found)


def _add_events(packer: Packer, found: Retrieval, rows: list[int]) -> None:
    for row in rows:
        if not packer.add_event(
            row, excerpt(found.graph.history[row].text, found.plan.terms, EXCERPT_CHARACTERS)
        ):
            return


def _context(packer: Packer, found: Retrieval) -> Context:
    text = packer.finish()
    return Context(
        text=text,
        messages=[
            Message(role="system", content=PROMPT.format(context=text)),
            Message(role="user", content=found.plan.text),
        ],
        constraints=Records(Preference, packer.constraints),
        preferences=Records(Preference, packer.preferences),
        facts=Records(Fact, packer.facts),
        communities=Records(Community, packer.communities),
        hits=Records(Hit, (found.hit(row, text) for row, text in packer.excerpts.items())),
    )

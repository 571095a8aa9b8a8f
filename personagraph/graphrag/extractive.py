"""An answer with no LLM: the best evidence and the preferences that bear on the question."""

from collections.abc import Iterator

from personagraph.graph.wording import attitude
from personagraph.graphrag import layout
from personagraph.graphrag.citations import Citations
from personagraph.graphrag.excerpts import excerpt
from personagraph.graphrag.relevance import is_relevant, relevant_preferences
from personagraph.graphrag.retriever import Retrieval
from personagraph.records import Answer, Context, Hit, Preference
from personagraph.text.passages import sentences
from personagraph.text.prose import day, one_line, shortened
from personagraph.text.terms import terms

LABEL = "Extractive answer (quoted from the history, with no LLM)."
NOTHING = "The history holds nothing relevant to this question."
MOST_QUOTES = 3
MOST_PREFERENCES = 5
MOST_THEMES = 6
QUOTE_CHARACTERS = 240


def extractive_answer(found: Retrieval, context: Context) -> Answer:
    citations = Citations()
    bearing = [found.graph.preferences[index] for index, bears in relevant_preferences(found) if bears]
    tastes = [p for p in context.preferences if p in bearing][:MOST_PREFERENCES]
    tastes = [p for p in tastes if not p.constraint and (found.plan.intent != "fact" or _is_named(p, found))]
    rules = [p for p in context.constraints if p in bearing or found.plan.intent == "advice"]
    if found.plan.mode == "global":
        evidence = [layout.community_line(community) for community in context.communities[:MOST_THEMES]]
    else:
        evidence = [_quote(found, hit, citations) for hit in _best_hits(found, context)]
    evidence += [
        f"- {shortened(layout.titled(hit), QUOTE_CHARACTERS)} {citations.mark(hit)}"
        for hit in context.documents[:MOST_QUOTES]
    ]
    opening = [LABEL] if evidence or any(p in bearing for p in (*rules, *tastes)) else [LABEL, NOTHING]
    lines = [*opening, *evidence, *_preference_lines([*rules, *tastes], context, citations)]
    return Answer("\n".join(lines), citations.hits, context)


def _is_named(preference: Preference, found: Retrieval) -> bool:
    return not set(terms(preference.target)).isdisjoint(found.plan.terms)


def _best_hits(found: Retrieval, context: Context) -> list[Hit]:
    """A question that was once asked is no evidence, and what was taken back is no ground for advice."""
    graph = found.graph

    def tells(hit: Hit) -> bool:
        row = graph.row_of[hit.id]
        stale = row in graph.outdated and found.plan.intent != "fact"
        return is_relevant(found, row) and not stale and not _mainly_asks(hit.text, found.plan.terms)

    return sorted(filter(tells, context.hits), key=lambda hit: -hit.score)[:MOST_QUOTES]


def _mainly_asks(text: str, query_terms: tuple[str, ...]) -> bool:
    """All that the text shares with the query stands in its questions."""
    told = " ".join(text[start:end] for start, end in sentences(text) if text[end - 1] != "?")
    return not told or (
        set(query_terms).isdisjoint(terms(told)) and not set(query_terms).isdisjoint(terms(text))
    )


def _quote(found: Retrieval, hit: Hit, citations: Citations) -> str:
    row = found.graph.row_of[hit.id]
    entry = found.graph.history[row]
    text = excerpt(hit.text, found.plan.terms, QUOTE_CHARACTERS)
    when, who = day(hit.time) if hit.time else "", "" if entry.author == "user" else entry.author
    source = ", ".join(filter(None, [when, who]))
    words = f"“{text}”" if entry.event.kind in ("message", "note") else text
    return one_line(
        f"- {source and source + ':'} {words} {layout.outdated_note(found.graph, row)} {citations.mark(hit)}"
    )


def _preference_lines(preferences: list[Preference], context: Context, citations: Citations) -> Iterator[str]:
    hits = {hit.id: hit for hit in context.hits}
    groups: dict[str, list[Preference]] = {}
    for preference in preferences:
        groups.setdefault(attitude(preference), []).append(preference)
    for verb, group in groups.items():
        sources = (next((hits[id] for id in p.evidence if id in hits), None) for p in group)
        cited = (
            f"{p.target} {citations.mark(hit)}" if hit else p.target
            for p, hit in zip(group, sources, strict=True)
        )
        yield one_line(f"{verb.capitalize()}: {', '.join(cited)}.")

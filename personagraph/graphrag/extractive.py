"""An answer with no LLM. What it quotes or lists depends on what kind of answer is asked for."""

from collections.abc import Iterator, Sequence

from personagraph.graph.wording import attitude
from personagraph.graphrag import layout
from personagraph.graphrag.citations import Citations
from personagraph.graphrag.conflicts import conflicts
from personagraph.graphrag.excerpts import excerpt
from personagraph.graphrag.relevance import is_relevant, relevant_facts, relevant_preferences
from personagraph.graphrag.retriever import Retrieval
from personagraph.queries.intent import is_question
from personagraph.records import Answer, Context, Hit, Preference
from personagraph.text.passages import sentences
from personagraph.text.prose import day, one_line
from personagraph.text.terms import terms

LABEL = "Extractive answer (quoted, with no LLM)."
NOTHING = "The history holds nothing relevant to this question."
MOST_QUOTES = 2
MOST_DOCUMENTS = 3
MOST_THEMES = 6
QUOTE_CHARACTERS = 240


def extractive_answer(found: Retrieval, context: Context) -> Answer:
    writer = _Writer(found, context)
    if found.plan.mode == "global":
        lines = [layout.community_line(community) for community in context.communities[:MOST_THEMES]]
    elif found.plan.intent == "advice":
        lines = writer.advice()
    elif found.plan.intent in ("likes", "dislikes"):
        lines = writer.listed(writer.bearing) or writer.quotes(MOST_QUOTES)
    else:
        lines = writer.fact()
    return Answer("\n".join([LABEL, *(lines or [NOTHING])]), writer.citations.hits, context)


class _Writer:
    def __init__(self, found: Retrieval, context: Context) -> None:
        self.citations = Citations()
        self._found = found
        self._context = context
        bearing = {found.graph.preferences[index] for index, bears in relevant_preferences(found) if bears}
        self.bearing = [
            p for p in dict.fromkeys([*context.preferences, *context.constraints]) if p in bearing
        ]

    def fact(self) -> list[str]:
        """A bare topic, such as "dinner", also brings the rules that bear on it."""
        found = self._found
        is_topic = not is_question(found.plan.text)
        named = [
            p
            for p in self.bearing
            if (is_topic and p.constraint) or set(terms(p.target)) & set(found.plan.terms)
        ]
        documents = self._documents(self._context.documents[:MOST_QUOTES])
        return [*documents, *self.quotes(MOST_QUOTES), *self.listed(named)]

    def advice(self) -> list[str]:
        """A document with something that the user dislikes is offered only if there is no other."""
        graph, plan, documents = self._found.graph, self._found.plan, self._context.documents
        suitable = [hit for hit in documents if not conflicts(graph, plan, hit.text)]
        suggested = self._documents((suitable or documents)[:MOST_DOCUMENTS])
        opening = (
            suggested or self.quotes(1 if self.bearing else MOST_QUOTES) or [NOTHING] * (not self.bearing)
        )
        tastes = [p for p in self.bearing if not p.constraint]
        return [*opening, *self.listed([*self._context.constraints, *tastes])]

    def quotes(self, count: int) -> list[str]:
        """The event that states the best fact comes first. After a hop, that is one about its far end."""
        graph = self._found.graph
        bridged = {bridge.name for bridge in self._found.plan.bridges}
        facts = sorted(
            relevant_facts(self._found), key=lambda index: graph.facts[index].subject not in bridged
        )
        stating = [int(graph.fact_grounds.rows[index]) for index in facts[:1]]
        hits = sorted(filter(self._tells, self._context.hits), key=lambda hit: -hit.score)[:MOST_DOCUMENTS]
        hits.sort(key=lambda hit: graph.row_of[hit.id] not in stating)
        return list(map(self._quote, hits[:count]))

    def listed(self, preferences: Sequence[Preference]) -> list[str]:
        groups: dict[str, list[Preference]] = {}
        for preference in preferences:
            groups.setdefault(attitude(preference), []).append(preference)
        return [
            one_line(f"{verb.capitalize()}: {', '.join(self._cited(ps))}.") for verb, ps in groups.items()
        ]

    def _cited(self, preferences: Sequence[Preference]) -> Iterator[str]:
        hits = {hit.id: hit for hit in self._context.hits}
        for preference in preferences:
            source = next((hits[id] for id in preference.evidence if id in hits), None)
            name = f"“{preference.target}”" if preference.item else preference.target
            yield f"{name} {self.citations.mark(source)}" if source else name

    def _documents(self, hits: Sequence[Hit]) -> list[str]:
        texts = (excerpt(layout.titled(hit), self._found.plan.terms, 2 * QUOTE_CHARACTERS) for hit in hits)
        return [f"- {text} {self.citations.mark(hit)}" for text, hit in zip(texts, hits, strict=True)]

    def _tells(self, hit: Hit) -> bool:
        """A question that was once asked is no evidence, and advice rests on nothing that no longer suits."""
        graph, plan = self._found.graph, self._found.plan
        row = graph.row_of[hit.id]
        stale = plan.intent != "fact" and (row in graph.outdated or conflicts(graph, plan, hit.text))
        is_echo = hit.text == plan.text and "?" in hit.text
        return is_relevant(self._found, row) and not (stale or is_echo or _mainly_asks(hit.text, plan.terms))

    def _quote(self, hit: Hit) -> str:
        graph = self._found.graph
        row = graph.row_of[hit.id]
        entry = graph.history[row]
        text = excerpt(hit.text, self._found.plan.terms, QUOTE_CHARACTERS)
        when, who = day(hit.time) if hit.time else "", "" if entry.author == "user" else entry.author
        source = ", ".join(filter(None, [when, who]))
        words = f"“{text}”" if entry.event.kind in ("message", "note") else text
        notes = layout.notes(graph, row, text)
        return one_line(f"- {source and source + ':'} {words} {notes} {self.citations.mark(hit)}")


def _mainly_asks(text: str, query_terms: tuple[str, ...]) -> bool:
    """All that the text shares with the query stands in its questions."""
    told = " ".join(text[start:end] for start, end in sentences(text) if not is_question(text[start:end]))
    return not told or (
        set(query_terms).isdisjoint(terms(told)) and not set(query_terms).isdisjoint(terms(text))
    )

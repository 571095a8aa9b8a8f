"""An answer without an LLM, made of memories, quotes and documents."""

from collections.abc import Collection, Iterator, Sequence

from personagraph.graph.constraints.people import rules_for_others
from personagraph.graph.descriptions import attitude
from personagraph.graphrag.context import layout
from personagraph.graphrag.context.layout import excerpt
from personagraph.graphrag.generation.citations import Citations
from personagraph.graphrag.generation.conflicts import find_conflicts
from personagraph.graphrag.generation.from_events import EventAnswer
from personagraph.graphrag.generation.from_memories import MemoryAnswer
from personagraph.graphrag.retrieval.explanation import event_hit
from personagraph.graphrag.retrieval.relevance import is_relevant_event, rank_preferences, relevant_facts
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.records import Answer, Context, Hit, Preference
from personagraph.text.formatting import format_date, one_line
from personagraph.text.passages import is_question, sentences
from personagraph.text.terms import STOPWORDS, terms, words

LABEL = "Extractive answer (quoted, with no LLM)."
NOTHING = "I do not know. The history holds nothing relevant to this question."
MAX_QUOTES = 2
MAX_EVIDENCE = 10
QUOTE_CANDIDATES = 3
MAX_DOCUMENTS = 3
MAX_COMMUNITIES = 6
QUOTE_CHARACTERS = 240


def extractive_answer(retrieval: Retrieval, context: Context, fields: Collection[str]) -> Answer:
    """Answer as the kind of question asks. Documents show the metadata `fields`."""
    writer = _AnswerWriter(retrieval, context, fields)
    if retrieval.plan.mode == "global":
        lines = [layout.community_line(community) for community in context.communities[:MAX_COMMUNITIES]]
    elif retrieval.plan.question.kind == "advice":
        lines = writer.advice_lines()
    elif retrieval.plan.question.is_recall and retrieval.plan.mode != "flat":
        lines = writer.recall_lines()
    else:
        lines = writer.fact_lines()
    return Answer("\n".join([LABEL, *(lines or [NOTHING])]), writer.citations.hits, context)


class _AnswerWriter:
    """Writes an answer's lines, and collects their citations."""

    def __init__(self, retrieval: Retrieval, context: Context, fields: Collection[str]) -> None:
        self.citations = Citations()
        self._retrieval, self._graph, self._plan = retrieval, retrieval.graph, retrieval.plan
        self._context, self._fields = context, fields
        self._cited_words: list[str] = []
        ranked = rank_preferences(retrieval)
        relevant = {self._graph.preferences[index] for index, is_relevant in ranked if is_relevant}
        in_context = dict.fromkeys([*context.preferences, *context.constraints])
        self.relevant = [preference for preference in in_context if preference in relevant]

    def recall_lines(self) -> list[str]:
        """The answer, and then the events that it cites. Failing that, what the documents say."""
        parts, documents = (self._retrieval, self._cite_event), self._context.documents[:MAX_QUOTES]
        if documents and not self._plan.is_personal:
            return self.fact_lines()
        if answer := MemoryAnswer(*parts).text() or EventAnswer(*parts).text():
            cited = self.citations.hits[:MAX_EVIDENCE]
            return [one_line(answer), *map(self._quote, cited, self._cited_words)]
        # The networks read English. A question with hardly any of its little words is in another language.
        is_understood = self._plan.is_personal or len(STOPWORDS.intersection(words(self._plan.text))) > 1
        is_open = self._plan.question.kind == "about" or not is_understood
        return self.fact_lines() if is_open else self._documents(documents)

    def fact_lines(self) -> list[str]:
        """Documents, quotes and the preferences named. A bare topic ("dinner") adds its constraints."""
        is_topic, asked = not is_question(self._plan.text), set(self._plan.terms)
        named = [p for p in self.relevant if (is_topic and p.constraint) or asked & set(terms(p.target))]
        documents = self._documents(self._context.documents[:MAX_QUOTES])
        return [*documents, *self.quotes(MAX_QUOTES), *self.preference_lists(named)]

    def advice_lines(self) -> list[str]:
        """Documents or quotes, then the preferences. Conflicting documents are a last resort."""
        documents = self._context.documents
        conflicts = (find_conflicts(self._retrieval, hit.text) for hit in documents)
        # The catalogue has been held to the hard limits already, and knows better than a text does.
        suitable = [
            hit for hit, own in zip(documents, conflicts, strict=True) if all(b.rule.is_hard for b in own)
        ]
        lines = self._documents((suitable or documents)[:MAX_DOCUMENTS])
        lines = lines or (self.quotes(1) if self.relevant else self.quotes(MAX_QUOTES) or [NOTHING])
        others = [p for p in self.relevant if not p.constraint]
        limits = (rule.statement for rule in rules_for_others(self._graph.limits, self._plan.request))
        theirs = [one_line(f"{limit[0].upper()}{limit[1:]}.") for limit in limits]
        return [*lines, *theirs, *self.preference_lists([*self._context.constraints, *others])]

    def quotes(self, count: int) -> list[str]:
        """The best events, led by the one that states the best fact: one about an expanded name, if any."""
        graph, names = self._graph, {expansion.name for expansion in self._plan.expansions}
        facts = sorted(relevant_facts(self._retrieval), key=lambda fact: fact.subject not in names)
        fact_row = graph.row_of[facts[0].evidence[0]] if facts else None
        evidence = filter(self._is_evidence, self._context.hits)
        hits = sorted(evidence, key=lambda hit: -hit.score)[:QUOTE_CANDIDATES]
        hits.sort(key=lambda hit: graph.row_of[hit.id] != fact_row)
        return list(map(self._quote, hits[:count]))

    def preference_lists(self, preferences: Sequence[Preference]) -> list[str]:
        groups: dict[str, list[Preference]] = {}
        for preference in preferences:
            groups.setdefault(attitude(preference), []).append(preference)
        lists = {verb.capitalize(): ", ".join(self._cited(group)) for verb, group in groups.items()}
        return [one_line(f"{verb}: {targets}.") for verb, targets in lists.items()]

    def _cite_event(self, row: int, wanted: str) -> str:
        if not self._graph.visible[row]:  # a constraint outlasts a filter, but its event does not
            return ""
        id = self._graph.history[row].event.id
        known = (hit for hit in (*self.citations.hits, *self._context.hits) if hit.id == id)
        mark = self.citations.cite(next(known, None) or event_hit(self._retrieval, row))
        self._cited_words += [wanted] * (len(self.citations.hits) - len(self._cited_words))
        return f" {mark}"

    def _cited(self, preferences: Sequence[Preference]) -> Iterator[str]:
        hits = {hit.id: hit for hit in self._context.hits}
        for preference in sorted(preferences, key=lambda each: self._graph.row_of[each.evidence[0]]):
            source = next((hits[id] for id in preference.evidence if id in hits), None)
            name = f"“{preference.target}”" if preference.item else preference.target
            yield f"{name} {self.citations.cite(source)}" if source else name

    def _documents(self, hits: Sequence[Hit]) -> list[str]:
        texts = (excerpt(layout.document_text(hit), self._plan.terms, 2 * QUOTE_CHARACTERS) for hit in hits)
        return [
            f"- {text}{layout.document_notes(hit, self._fields)} {self.citations.cite(hit)}"
            for text, hit in zip(texts, hits, strict=True)
        ]

    def _is_evidence(self, hit: Hit) -> bool:
        """Whether to quote a hit. Outdated or conflicting events are quoted only for a question of fact."""
        graph, plan, row = self._graph, self._plan, self._graph.row_of[hit.id]
        if not plan.is_factual and (row in graph.outdated or find_conflicts(self._retrieval, hit.text)):
            return False
        only_asks = (hit.text == plan.text and "?" in hit.text) or _only_asks(hit.text, plan.terms)
        return is_relevant_event(self._retrieval, row) and not only_asks

    def _quote(self, hit: Hit, wanted: str = "") -> str:
        """The part of the event that has the `wanted` words, or else the question's."""
        entry = self._graph.history[row := self._graph.row_of[hit.id]]
        text = excerpt(entry.text, tuple(terms(wanted)) or self._plan.terms, QUOTE_CHARACTERS)
        when = format_date(time) if (time := entry.event.local_time) else ""
        who = "" if entry.author == "user" else entry.author
        source = ", ".join(filter(None, [when, who]))
        quoted = f"“{text}”" if entry.event.kind in ("message", "note") else text
        notes = layout.annotations(self._graph, row, text)
        return one_line(f"- {source and source + ':'} {quoted} {notes} {self.citations.cite(hit)}")


def _only_asks(text: str, query_terms: tuple[str, ...]) -> bool:
    """Whether the text is all questions, or has the query's terms only in its questions."""
    statements = " ".join(s for start, end in sentences(text) if not is_question(s := text[start:end]))
    wanted = set(query_terms)
    return not statements or (wanted.isdisjoint(terms(statements)) and not wanted.isdisjoint(terms(text)))

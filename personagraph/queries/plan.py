"""The query plan: everything that retrieval needs to know about one question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from personagraph.extractors.statements.roles import PRONOUNS
from personagraph.graph import UserGraph
from personagraph.models.embedders import Embed, normalize
from personagraph.models.questions import Question, needs_vector, parse_question
from personagraph.queries.expansion import Expansion, find_expansions
from personagraph.queries.patterns import Match, Pattern, build_pattern, find_matches
from personagraph.queries.people import is_about_self, named_speakers, to_first_person
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import Vectors
from personagraph.text.periods import Period, find_period
from personagraph.text.terms import STOPWORDS, stems, terms, words

Mode = Literal["auto", "local", "global", "drift", "flat"]

MAX_WORDS = 32

_OTHERS = PRONOUNS - {"it"}
_YES_OR_NO = re.compile(
    r"(?i)(?:^|[.,!?] )\W{0,3}(?:is|are|do|does|can|could|should|will|would) (?!you\b|there\b)"
)


@dataclass(frozen=True, slots=True, eq=False)
class QueryPlan:
    """A question, analysed. Flat mode stops at `word_vectors`, and has none of those.

    Attributes:
        text: The question, with the references of a follow-up filled in.
        mode: The search mode, with "auto" resolved.
        question: What it asks for.
        vector: The mean embedding of the question's wordings.
        terms: The stems for keyword search.
        word_vectors: The embedding of each of `words`.
        words: The word behind each term.
        needs: A vector like those of the statements that it needs. Only the default embedder has one.
        topic: The earlier turns that say what a follow-up is about.
        speakers: The speakers whom the question names.
        period: The time that it asks about.
        expansions: The names behind phrases such as "my brother".
        pattern: The question as a graph pattern.
        matches: The memories that match it.
    """

    text: str
    mode: Mode
    question: Question
    vector: Vectors
    terms: tuple[str, ...]
    word_vectors: Vectors
    words: tuple[str, ...] = ()
    needs: Vectors | None = None
    topic: str = ""
    speakers: tuple[str, ...] = ()
    period: Period | None = None
    expansions: tuple[Expansion, ...] = ()
    pattern: Pattern = field(default_factory=Pattern)
    matches: tuple[Match, ...] = ()

    @property
    def request(self) -> str:
        """All that says whom it is for: "Something cheaper?" is still about "my son's lunch"."""
        return f"{self.topic} {self.text}".strip()

    @property
    def polarity(self) -> str | None:
        """That of the user's own preferences, if those are what is asked for."""
        question = self.question
        asks = question.kind in ("value", "list") and not question.subject
        return (
            {"likes": "like", "dislikes": "dislike", "avoids": "dislike"}.get(question.relation)
            if asks
            else None
        )

    @property
    def is_factual(self) -> bool:
        """False for a request for advice, for themes or for the user's tastes."""
        return self.question.kind not in ("advice", "themes") and not self.polarity

    @property
    def is_recall(self) -> bool:
        """Whether the question asks what happened or what is true, so that preferences do not matter."""
        return self.question.is_recall and not self.polarity

    @property
    def is_personal(self) -> bool:
        """Whether it is about the user or somebody in their history, and not about the world."""
        return bool(
            self.speakers or self.matches or is_about_self(self.text) or self.question.relation == "assistant"
        )

    @property
    def is_request(self) -> bool:
        """Whether the history is to inform the answer, and not to hold it."""
        return self.question.kind == "advice" and not self.speakers

    @property
    def uses_communities(self) -> bool:
        """For one detail of the history, two more events are worth more than a summary."""
        is_detail = self.mode == "local" and self.is_recall and self.question.kind != "about"
        return self.mode != "flat" and not is_detail

    @property
    def is_about_past(self) -> bool:
        kind, relation, is_past = self.question[:3]
        return bool(self.period) or is_past or kind in ("change", "time") or relation in ("did", "bought")

    @property
    def asks_about_item(self) -> bool:
        """Whether it asks what a thing is or suits ("Can I eat the satay?"), and not to be given one."""
        kind = self.question.kind
        return bool(_YES_OR_NO.search(self.text)) if kind == "advice" else kind != "keywords"


def plan_query(
    text: str, mode: Mode, graph: UserGraph, embed: Embed, paraphrases: Sequence[str] = (), topic: str = ""
) -> QueryPlan:
    """Analyse a question against one user's graph. `paraphrases` are averaged into its vector."""
    if mode == "flat" or not text.strip():
        vectors = embed([f"{topic} {text}".strip() or "?"]) * bool(text.strip())
        stemmed = tuple(dict.fromkeys(terms(f"{text} {topic}")))
        return QueryPlan(text, "flat", parse_question(text), vectors[0], stemmed, vectors[:0], topic=topic)
    question = _parsed_follow_up(text, topic) if topic else _parsed(text)
    if mode == "auto":
        mode = "global" if question.kind == "themes" else "local"

    speakers = named_speakers(text, graph.speakers)
    first_person = to_first_person(text, speakers)
    expansions, pattern = _follow_roles(question, first_person, speakers, graph, embed)
    period, undated = _split_period(first_person, graph)

    expanded = [expand(first_person, expansions)] if expansions else []
    # Beside an "I", a speaker's name is what the question is about, so it must stay in one wording.
    as_asked = [text] if speakers and is_about_self(text) else []
    wordings = [f"{topic} {first_person}" if topic else first_person, *as_asked, *expanded, *paraphrases]
    keywords = " ".join([undated, *(expansion.name for expansion in expansions), topic])
    by_term = _words_by_term(keywords) or _words_by_term(text)
    vectors = embed([*wordings, *by_term.values()])
    embedder = graph.history[0].stored.analysis.made_by.embedder if graph.history else ""
    is_plain = question.kind != "keywords" and not paraphrases
    needs = needs_vector(vectors[0], embedder, is_request=question.kind == "advice") if is_plain else None
    return QueryPlan(
        text,
        mode,
        question,
        vector=normalize(vectors[: len(wordings)].mean(axis=0)),
        terms=tuple(by_term),
        word_vectors=vectors[len(wordings) :],
        words=tuple(by_term.values()),
        needs=needs,
        topic=topic,
        speakers=speakers,
        period=period,
        expansions=expansions,
        pattern=pattern,
        matches=tuple(find_matches(pattern, graph, embed)),
    )


def expand(query: str, expansions: Sequence[Expansion]) -> str:
    """The question with a name after each role: "my brother Tomas"."""
    names = {expansion.word: expansion.name for expansion in expansions if expansion.name not in query}
    return re.sub(r"\w+", lambda word: f"{word[0]} {names.get(word[0].lower(), '')}".strip(), query)


def _parsed(text: str) -> Question:
    """A name needs no naming ("Who is Dara?"), and "she" with no "I" is somebody else."""
    question = parse_question(text)
    if question.relation == "is_named" and question.subject.istitle():
        return Question("about", subject=question.subject)
    if question.is_recall and not question.subject and not is_about_self(text):
        return question._replace(subject=next((word for word in words(text) if word in _OTHERS), ""))
    return question


def _parsed_follow_up(text: str, topic: str) -> Question:
    """A request goes on until the user asks about their own past. A fragment asks what was asked before."""
    question, earlier = _parsed(text), _parsed(topic)
    if question.is_recall and is_about_self(text):
        return question
    return earlier if earlier.kind == "advice" or not question.is_recall else question


def _follow_roles(
    question: Question, first_person: str, speakers: Sequence[str], graph: UserGraph, embed: Embed
) -> tuple[tuple[Expansion, ...], Pattern]:
    """In the subject, "the landlord" is "my landlord". A speaker's "my" is theirs."""
    subject = to_first_person(question.subject, speakers)
    owned = re.sub(r"(?i)^the ", "my ", subject)
    owner = graph.subject_of(
        named_speakers(question.subject, speakers) or speakers[: question.kind != "advice"]
    )
    is_former = question.kind == "change" and question.relation == "is_named"
    expansions = find_expansions(
        first_person.replace(subject, owned), graph, owner or THE_USER, embed, past=is_former
    )
    whose = owner if subject != question.subject else None
    return tuple(expansions), build_pattern(question._replace(subject=owned), whose or THE_USER, expansions)


def _words_by_term(text: str) -> dict[str, str]:
    content = list(dict.fromkeys(word for word in words(text) if word not in STOPWORDS))[:MAX_WORDS]
    return dict(zip(stems(content), content, strict=True))


def _split_period(query: str, graph: UserGraph) -> tuple[Period | None, str]:
    """The period asked about, and the question without a numeric date, which makes poor keywords."""
    period = find_period(query, graph.as_of or datetime.now(UTC))
    if not period:
        return None, query
    start, end = period.span
    latest = graph.history[-1].event.time if graph.history else None
    if latest and period.start > latest and re.match(r"(?i:in|on|during) (the )?[A-Z\d]", query[start:end]):
        period = find_period(query, latest)  # "in May" means a May within the history
    return period, query[:start] + query[end:] if re.search(r"\d", query[start:end]) else query

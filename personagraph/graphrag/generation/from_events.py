"""Answers that are read from the events, where no memory fits the question exactly."""

import re
from collections.abc import Iterator
from operator import attrgetter

from personagraph.graphrag.generation.findings import Finding, find_answers
from personagraph.graphrag.generation.from_memories import Cite
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.text.formatting import as_sentence, format_date_range, join_with_and, pluralize
from personagraph.text.periods import MONTHS, NUMBERS, WEEKDAYS, Period, find_coming_period
from personagraph.text.terms import terms

# From this probability on, an event answers. Once one does, another needs less to join a list or a count.
MIN_PROBABILITY = 0.35
MIN_TO_JOIN = 0.2
# A later event takes the place of the likeliest one if it has this share of its probability.
RIVAL_SHARE = 0.6
LIKELY = 0.5
MAX_NUMBER_WORDS = 3

_NUMBER = rf"\d+|{'|'.join(NUMBERS)}|\w+teen|twenty|thirty|forty|fifty|hundred|once|twice|dozen"
_AMOUNT = re.compile(rf"(?i)\b(?:{_NUMBER})\b")
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_TIME = re.compile(
    rf"(?i)\b(?:(?:19|20)\d\d|\d+(?:st|nd|rd|th|[:.]\d\d| ?[ap]m)|(?:{'|'.join(WEEKDAYS)})s?|{_MONTH}"
    rf"|(?:{_NUMBER}|an?) (?:minute|hour|day|night|week|month|year)s?)\b"
)
_OCCASIONS = re.compile(r"(?i)\b(?:times|often|occasions)\b")
_FIRST = re.compile(r"(?i)\b(?:first|earliest)\b")
_LAST = re.compile(r"(?i)\b(?:last|latest|recent(?:ly)?)\b")
_COMING = re.compile(r"(?i)\b(?:is|are|will)\b|'s\b")
_WORD = r"(?!(?:and|I|it|we)\b)[\w'’-]+"
_FURTHER_MEMBERS = re.compile(rf"(?:, {_WORD}(?: {_WORD})?)+,? (?:and|&) (?:an? |the )?{_WORD}")
_ROW = attrgetter("row")
_SEPARATOR = re.compile(r",? (?:and|&) |, ")


class EventAnswer:
    """`text()` is empty if no event is likely to answer."""

    def __init__(self, retrieval: Retrieval, cite: Cite) -> None:
        self._graph, self._plan, self._cite = retrieval.graph, retrieval.plan, cite
        self._question = retrieval.plan.question
        self._findings = [f for f in find_answers(retrieval) if f.probability >= MIN_TO_JOIN]

    def text(self) -> str:
        if not self._findings or self._findings[0].probability < MIN_PROBABILITY:
            return ""
        kind, relation = self._question[:2]
        if kind == "count":
            return self._count()
        if kind == "list" or (kind == "value" and relation == "visited" and not self._picks_one):
            return self._list()
        best = self._best()
        if kind == "whether":
            return f"{'Yes' if best.yes > 0.5 else 'No'}{self._mark(best)}."
        words = self._time(best) if kind == "time" else _with_further_members(best)
        return as_sentence(words + self._mark(best))

    @property
    def _picks_one(self) -> bool:
        """Whether it asks for the first or the last time. "Last week" does not."""
        text = self._plan.text
        return bool(_FIRST.search(text) or (_LAST.search(text) and not self._plan.period))

    def _best(self) -> Finding:
        """What was said last is what holds, unless the question is about the past."""
        likeliest = self._findings[0]
        rivals = [f for f in self._findings if f.probability >= RIVAL_SHARE * likeliest.probability]
        if self._picks_one and self._question.kind != "change":
            return (min if _FIRST.search(self._plan.text) else max)(self._occurrences(), key=_ROW)
        is_about_now = self._question.kind == "whether" or not self._plan.is_about_past
        return max(rivals, key=_ROW) if is_about_now else likeliest

    def _occurrences(self) -> list[Finding]:
        """The findings that have a word of the focus, if there are several. The others must be likely."""
        focus = set(terms(self._question.focus))
        naming = [f for f in self._findings if not focus.isdisjoint(terms(f.passage))]
        others = (f for f in self._findings if f not in naming and f.probability >= LIKELY)
        return [*naming, *others] if len(naming) > 1 else self._findings

    def _list(self) -> str:
        return as_sentence(join_with_and([f"{words}{self._mark(each)}" for words, each in self._members()]))

    def _members(self) -> Iterator[tuple[str, Finding]]:
        """Each distinct thing that the findings name, in the order of the history."""
        seen: list[set[str]] = []
        for finding in sorted(self._findings, key=_ROW):
            for words in _SEPARATOR.split(_with_further_members(finding)):
                if not any((own := set(terms(words))) <= other or other <= own for other in seen):
                    seen.append(set(terms(words)))
                    yield words, finding

    def _count(self) -> str:
        """A number that was stated, or else the occasions, or else the things."""
        best, occurrences = self._best(), sorted(self._occurrences(), key=_ROW)
        asks_occasions = _OCCASIONS.search(self._plan.text)
        is_number = _AMOUNT.search(best.words) and len(best.words.split()) <= MAX_NUMBER_WORDS
        if is_number and not (asks_occasions and len(occurrences) > 1):
            return as_sentence(best.words + self._mark(best))
        focus = set(terms(self._question.focus))
        if asks_occasions or not focus.isdisjoint(terms(best.words)):
            days = {self._date(finding) or finding.row: finding for finding in occurrences}
            marks = "".join(self._mark(finding).strip() for finding in days.values())
            return f"{pluralize(len(days), 'time')} {marks}."
        return f"{len(list(self._members()))}: {self._list()}"

    def _time(self, finding: Finding) -> str:
        """A time in the answer's own words, with its date if it has one, or else the date of the event."""
        entry = self._graph.history[finding.row]
        now, told = entry.event.local_time, entry.period_told(finding.words)
        if now and _COMING.search(self._plan.text) and (coming := find_coming_period(finding.passage, now)):
            dated = _in_words(coming)
            return f"{finding.words} ({dated})" if _TIME.search(finding.words) else dated
        if told and any(told.span):
            return f"{_in_words(told)} (“{finding.words[slice(*told.span)]}”)"
        return finding.words if _TIME.search(finding.words) or not told else self._date(finding)

    def _date(self, finding: Finding) -> str:
        """A message with no word of time may tell of a day shortly before."""
        entry = self._graph.history[finding.row]
        if not (told := entry.period_told(finding.passage)):
            return ""
        is_exact = any(told.span) or entry.event.kind != "message"
        return f"{'' if is_exact else 'around '}{_in_words(told)}"

    def _mark(self, finding: Finding) -> str:
        return self._cite(finding.row, finding.words)


def _with_further_members(finding: Finding) -> str:
    """If the words begin a list of three or more, all of it."""
    more = _FURTHER_MEMBERS.match(finding.passage, finding.span[1])
    return finding.words + more[0] if more else finding.words


def _in_words(period: Period) -> str:
    return format_date_range(period.start, period.end).replace("7 days from", "the week of")

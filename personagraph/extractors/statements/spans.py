"""Reading one message: the spans that are sure enough, tidied, and completed where they are a list."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import regex

from personagraph.extractors.authorship import PADDING, own_words
from personagraph.extractors.entities import WORDS
from personagraph.models.reader import Reader, TaggedSpan
from personagraph.models.reader.windows import CONTEXT_CHARACTERS
from personagraph.records.stored import Span
from personagraph.text.foods import ALLERGENS, DIETS, FAMILIES, FOODS
from personagraph.text.formatting import one_line
from personagraph.text.passages import sentences
from personagraph.text.terms import STOPWORDS, uninflected, words

# A doubtful statement is kept, since another may confirm it. The graph decides what is shown.
MIN_TO_KEEP = 0.35
MIN_TO_KEEP_ALLERGY = 0.3
MIN_DISCLOSURE = 0.6
# What a known diet or allergen counts for, as if it were a second statement.
KNOWN_LIMIT = 0.2
MAX_HEDGED = 0.5
MAX_SPAN_CHARACTERS = 120

_LATIN, _LETTER = regex.compile(r"\p{Latin}"), regex.compile(r"\p{L}")
_LOOSE_ENDS = re.compile(
    r"^(?:[\s,.;:!?\"'()*•–-]|(?:an?|the|my|our|some|and|or|to|of|now|still) (?=\S))++"
    r"|(?: (?:an?|the|my|and|or|to|of|in|for|with|at|on|that|is)\b|[\s,.;:?\"'(*–-])++$"
)
_LIST = re.compile(r"(?<=[:\w])(?:\n+ {0,8}(?:[-*•–]|\d{1,2}[.)])? ?[^\n.!?:]{2,50}(?=\n|\Z)){2,}")
_MEMBER = re.compile(r"\n *(?:[-*•–]|\d+[.)])? ?([^\n(]*[^\s(,;])")
_HEDGES = r"might|may|maybe|suspect(?:s|ed)?|possibl[ey]|probabl[ey]|seems?|could be|not sure|unconfirmed"
_HEDGE_BEFORE = re.compile(rf"(?i)\b(?:{_HEDGES}|(?:i|we) think)\b[^.!?;,\n]*\Z")
_HEDGE_AFTER = re.compile(rf"(?i)\W{{1,3}}(?:but )?(?:{_HEDGES}|i think)\b(?! (?:i|you|we|a|an|try)\b)")
_KIND_OF_FOOD = re.compile(r" (?:food|cuisine)\b")
# What stands before a span that begins with a verb.
_BEFORE_VERB = re.compile(
    r"(?i)\b(?:(?:like|love|hate|prefer|enjoy|used|tend)s?(?: not)? to|i(?: also| often| still| usually)?) $"
)


@dataclass(frozen=True)
class Message:
    """A message as it was written, its writer's own `words` at the same offsets, and what they state."""

    text: str
    words: str
    before: str
    sentences: Sequence[Span]
    spans: Sequence[TaggedSpan]
    disclosures: Sequence[str]

    def sentence_of(self, span: TaggedSpan) -> Span:
        """A reply that names nothing itself ("Me too!") states it in its first sentence."""
        number = 0 if span.in_before else bisect_right(self.sentences, (span.span[0], len(self.text))) - 1
        return self.sentences[max(number, 0)]

    def lead_of(self, span: TaggedSpan) -> str:
        """The few words before a span, in lower case."""
        text = self.before if span.in_before else self.words
        return text[max(span.span[0] - 30, 0) : span.span[0]].lower()

    def quote_of(self, span: TaggedSpan) -> str:
        return self.text[slice(*self.sentence_of(span))]


def read_message(reader: Reader, before: str, text: str) -> Message:
    own, before = own_words(text), own_words(before[-4 * CONTEXT_CHARACTERS :]).rstrip()
    bounds = sentences(own)
    if not bounds or 2 * len(_LATIN.findall(own)) < len(_LETTER.findall(own)):
        return Message(text, own, before, bounds, [], [])
    reading = reader.read(before, own)
    sure = _with_whole_lists([span for span in reading.spans if _is_sure(span)], own)
    tidied = (span._replace(text=_tidy(span, before if span.in_before else own)) for span in sure)
    tidied = (span._replace(owner=span.owner and span.owner.rstrip("'")) for span in tidied)
    spans = _with_shared_nouns([span for span in tidied if _stands_alone(span)], own)
    spans = [_doubted(_confirmed(span), own) for span in spans]
    disclosures = [text[start:end] for start, end in _disclosing(bounds, reading.disclosure)]
    return Message(text, own, before, bounds, spans, disclosures)


def _is_sure(span: TaggedSpan) -> bool:
    is_allergy = span.relation == "avoid" and span.strong >= 0.5 > span.ended
    return span.confidence >= (MIN_TO_KEEP_ALLERGY if is_allergy else MIN_TO_KEEP)


def _confirmed(span: TaggedSpan) -> TaggedSpan:
    """A limit is likelier if it names a diet or a major allergen. To be "a vegan" is one too."""
    name = " ".join(words(span.text))
    is_diet = span.relation in ("is_a", "require") and name in DIETS
    is_allergen = span.relation == "avoid" and name in FOODS and FOODS[name].name in ALLERGENS | FAMILIES
    if not (is_diet or is_allergen):
        return span
    confidence = 1 - (1 - span.confidence) * (1 - KNOWN_LIMIT)
    return span._replace(relation="require" if is_diet else "avoid", confidence=confidence)


def _doubted(span: TaggedSpan, text: str) -> TaggedSpan:
    """The reader says whether an allergy is stated. The writer may say that they are not sure of it."""
    start, end = span.span
    is_hedged = _HEDGE_BEFORE.search(text, max(start - 80, 0), start) or _HEDGE_AFTER.match(text, end)
    if is_hedged and span.relation == "avoid" and span.strong >= 0.5 > span.ended and not span.in_before:
        return span._replace(confidence=min(span.confidence, MAX_HEDGED))
    return span


def _disclosing(bounds: Sequence[Span], by_token: Sequence[tuple[int, float]]) -> Iterator[Span]:
    for start, end in bounds:
        tokens = by_token[bisect_left(by_token, (start,)) : bisect_left(by_token, (end,))]
        if tokens and fmean(probability for _, probability in tokens) >= MIN_DISCLOSURE:
            yield start, end


def _tidy(span: TaggedSpan, source: str) -> str:
    text = _LOOSE_ENDS.sub("", one_line(span.text[: MAX_SPAN_CHARACTERS + 1].replace(PADDING, "")))
    text += ")" * (text.count("(") > text.count(")"))
    if text.istitle() and (noun := _KIND_OF_FOOD.match(source, span.span[1])):
        return text + noun[0]
    lead = source[max(span.span[0] - 30, 0) : span.span[0]]
    if span.relation in ("like", "dislike", "practises") and _BEFORE_VERB.search(lead) and text.islower():
        verb, space, rest = text.partition(" ")
        return _gerund(verb) + space + rest
    return text


def _gerund(verb: str) -> str:
    if re.search("[aeiouy].*ing$", verb):
        return verb
    doubled = re.sub(r"^([^aeiou]*[aeiou])([^aeiouwxy])$", r"\1\2\2", verb)
    return re.sub(r"(?<=\w[^eoy])e$", "", re.sub(r"ie$", "y", doubled)) + "ing"


def _stands_alone(span: TaggedSpan) -> bool:
    """Whether the span names something by itself, unlike "it", "things" or "anymore"."""
    if not 0 < len(span.text) <= MAX_SPAN_CHARACTERS or not (parts := words(span.text)):
        return False
    if span.relation in ("is_named", "works_at", "works_as") or (span.text.isupper() and span.text != "I"):
        return True
    return not all(
        w in STOPWORDS or w in WORDS["placeholders"] or uninflected(w) in WORDS["placeholders"] for w in parts
    )


def _with_whole_lists(spans: list[TaggedSpan], text: str) -> list[TaggedSpan]:
    """In a list of one member a line, what holds for most members holds for all, however long it is."""
    own = sorted((span for span in spans if not span.in_before), key=lambda span: span.span)
    starts, added = [span.span[0] for span in own], []
    for block in _LIST.finditer(text):
        members = [m.span(1) for m in _MEMBER.finditer(text, *block.span()) if m[1].count(" ") < 3]
        tagged = {(a, b): own[bisect_left(starts, a) : bisect_left(starts, b)] for a, b in members}
        for relation, count in Counter(found[0].relation for found in tagged.values() if found).most_common(
            1
        ):
            model = next(found[0] for found in tagged.values() if found and found[0].relation == relation)
            if text[block.start() - 1] == ":" and (relation == "avoid" or 2 * count >= min(len(members), 10)):
                missed = (member for member, found in tagged.items() if not found)
                added += [model._replace(text=text[slice(*member)], span=member) for member in missed]
    return sorted([*spans, *added], key=lambda span: (not span.in_before, span.span))


def _with_shared_nouns(spans: list[TaggedSpan], text: str) -> list[TaggedSpan]:
    """ "Thai and Indian food" is Thai food too."""
    for number in reversed(range(len(spans) - 1)):
        first, second = spans[number : number + 2]
        is_joined = re.fullmatch(r",? (?:and |or )?|/", text[first.span[1] : second.span[0]])
        noun = re.fullmatch(r"[A-Z][a-z]+ (food|cuisine|cooking|dishes|films|movies|music)", second.text)
        if is_joined and noun and re.fullmatch("[A-Z][a-z]+(?:an|ese|ish|ch|ai|ek|i)", first.text):
            spans[number] = first._replace(text=f"{first.text} {noun[1]}")
    return spans

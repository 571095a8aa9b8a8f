"""Finding entity mentions: the names and noun phrases in a tagged text, in any language."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING

import regex

from personagraph.records import Mention
from personagraph.text.formatting import one_line

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

_WORDS_FILE = files(__package__).joinpath("entities.toml").read_text(encoding="utf-8")
WORDS = {name: frozenset(text.split()) for name, text in tomllib.loads(_WORDS_FILE).items()}

MAX_NAME_BYTES = 80
MIN_WORD_BYTES = 4
MAX_MODIFIERS = 4

NAME_TYPES = {
    **dict.fromkeys(("PERSON", "PER"), "person"),
    **dict.fromkeys(("GPE", "LOC", "FAC"), "place"),
    "ORG": "organization",
    "PRODUCT": "product",
    "WORK_OF_ART": "work",
    "EVENT": "event",
    "LANGUAGE": "language",
    "MISC": "name",
}
# The tags after which a participle is a modifier.
PARTICIPLES = {"VBG": ("DT", "JJ", "PRP$", "HYPH"), "VBN": ("DT", "JJ", "PRP$", "HYPH", "IN", "CC", "VB")}
TIME_TYPES = ("DATE", "TIME")

_NAME_AFFIXES = regex.compile(r"^(?:the |[^\p{L}\p{N}.#@])+|(?:['’]s|[^\p{L}\p{N}+#])+$")
_NAME = r"[A-Z][\w'-]+(?: [A-Z][\w'-]+)*"
_TITLE = re.compile(
    rf'(?<=")[A-Z][^"\n]{{1,50}}?(?=[.,!]?")|{_NAME} (?:of|of the|for a|and the|in the) {_NAME}'
)


def find_mentions(doc: Doc) -> Iterator[Mention]:
    """The named entities and the concepts (noun phrases) in a text."""
    found = [*_names(doc), *(_concepts(doc) if doc.has_annotation("POS") else _long_words(doc))]
    return (m for m in found if 1 < len(m.name.encode()) <= MAX_NAME_BYTES and "\n" not in m.name)


def _names(doc: Doc) -> Iterator[Mention]:
    for entity in doc.ents:
        if entity.label_ in NAME_TYPES and _is_a_name(entity):
            name, lead = _NAME_AFFIXES.sub("", entity.text), doc[max(entity.start - 2, 0) : entity.start]
            title = next((token.text for token in lead if token.lower_.rstrip(".") in WORDS["titles"]), "")
            if title.istitle() and " " not in name and lead[-1].text in (title, "."):
                yield Mention(f"{title} {name}", "person")
            else:
                yield Mention(name, NAME_TYPES[entity.label_])


def _is_a_name(entity: Span) -> bool:
    """False for greetings, links and the person addressed, which small models mistake for entities."""
    if any(token.like_url or token.lower_ in WORDS["chatter"] for token in entity):
        return False
    if entity.doc.has_annotation("POS") and not any(map(_is_noun, entity)):
        return False
    return not _is_addressed(entity[-1]) and any(map(str.isalpha, entity.text))


def _concepts(doc: Doc) -> Iterator[Mention]:
    for token in doc:
        if not _is_noun(token) or _modifies(token) or token.ent_type_ in NAME_TYPES or _is_addressed(token):
            continue
        phrase = _noun_phrase(token)
        if not _is_vague(token, phrase):
            yield Mention(
                _phrase_text(phrase), "name" if token.pos_ == "PROPN" and token.is_title else "concept"
            )


def _is_vague(noun: Token, phrase: Span) -> bool:
    if noun.ent_type_ in (*TIME_TYPES, "MONEY", "PERCENT", "QUANTITY") or noun.lower_ in WORDS["chatter"]:
        return True
    compound = any(map(_is_noun, phrase[:-1]))
    return noun.is_stop or (noun.lemma_.lower() in WORDS["vague_nouns"] and not compound)


def _long_words(doc: Doc) -> Iterator[Mention]:
    """Without a tagger, every long word counts as a concept."""
    for token in doc:
        if token.is_alpha and not token.is_stop and len(token.text.encode()) >= MIN_WORD_BYTES:
            yield Mention(token.lower_)


def _is_noun(token: Token) -> bool:
    return token.pos_ in ("NOUN", "PROPN") and not token.like_url and any(map(str.isalpha, token.text))


def _modifies(noun: Token) -> bool:
    """Whether the noun is a part of a longer one: "tennis" in "tennis racket", but not in "tennis today"."""
    after = noun.doc[noun.i + 1 : noun.i + 3]
    if len(after) == 2 and _is_inner_hyphen(after[0]):
        return any(map(_is_noun, noun.doc[noun.i + 2 : noun.i + 4]))
    return (
        bool(after)
        and _is_noun(after[0])
        and not (after[0].is_sent_start or after[0].ent_type_ in TIME_TYPES)
    )


def _is_addressed(token: Token) -> bool:
    """Whether the token names the person spoken to, as in "Hey Mel!" and "Good luck, Mel"."""
    if token.pos_ != "PROPN":
        return False
    sentence = token.sent
    before, after = token.doc[sentence.start : token.i], token.doc[token.i + 1 : sentence.end]
    if not before:
        return len(after) > 1 and after[0].text == "," and after[1].pos_ != "PROPN"
    if before[0].lower_ in WORDS["greetings"] and len(before) <= 2:
        return True
    is_set_off = len(before) > 1 and before[-1].text == "," and before[-2].pos_ != "PROPN"
    return is_set_off and (
        len(after) <= 1 or after[0].text in ("-", "\N{EN DASH}") or before[-2].pos_ in ("INTJ", "ADJ")
    )


def _noun_phrase(noun: Token) -> Span:
    """The short phrase that a noun heads: "green tea" in "a really nice green tea"."""
    if title := _title_around(noun):
        return title
    doc = noun.doc
    start, end = noun.i, noun.i + 1
    if _is_inner_hyphen(noun) and end < len(doc):
        start, end = start - 1, end + 1
    for entity in noun.sent.ents if noun.ent_type_ in NAME_TYPES else ():
        if entity.start <= noun.i < entity.end:
            start, end = entity.start + (entity[0].lower_ == "the" and entity.start < noun.i), entity.end
    while start > 0 and noun.i - start < MAX_MODIFIERS and (wider := _modifier_before(doc[start])):
        start -= wider
    while end + 1 < len(doc) and _is_inner_hyphen(doc[end]):
        end += 2
    if (
        end < len(doc) and doc[end].is_digit and not noun.is_lower and doc[end].ent_type_ not in TIME_TYPES
    ):  # "Gate 14"
        end += 1
    return doc[start : end - (doc[end - 1].tag_ == "POS" and end - 1 > start)]


def _title_around(token: Token) -> Span | None:
    """The title that contains the token, if any: "Lord of the Rings", or a few words in quotes."""
    if not token.is_title:
        return None
    sentence = token.sent
    for match in _TITLE.finditer(sentence.text):
        start, end = (sentence.start_char + offset for offset in match.span())
        if start <= token.idx < end and (title := token.doc.char_span(start, end)):
            return None if title[0].is_sent_start and title[0].pos_ != "PROPN" else title
    return None


def _phrase_text(phrase: Span) -> str:
    """The phrase as written, without a capital that only starts the sentence."""
    text, first = one_line(phrase.text).rstrip("-") or "-", phrase[0]
    common = first.doc.lang_ == "en" and first.pos_ != "PROPN" and not first.ent_type_
    return text[0].lower() + text[1:] if common and first.is_sent_start and first.is_title else text


def _modifier_before(first: Token) -> int:
    """How many tokens before `first` belong to its phrase."""
    token = first.nbor(-1)
    if _is_inner_hyphen(token):
        return 2
    if first.is_sent_start or token.lower_ in WORDS["vague_modifiers"] or token.lower_ in WORDS["chatter"]:
        return 0
    if token.tag_ in PARTICIPLES:  # "with grilled fish", but not "I have grilled fish" or "by grilling fish"
        return int(token.i > 0 and token.nbor(-1).tag_ in PARTICIPLES[token.tag_])
    return int((_is_noun(token) or token.pos_ == "ADJ") and token.ent_type_ not in TIME_TYPES)


def _is_inner_hyphen(token: Token) -> bool:
    return token.text == "-" and token.i > 0 and not token.whitespace_ and not token.nbor(-1).whitespace_

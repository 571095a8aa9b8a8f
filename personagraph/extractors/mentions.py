"""Named things and concepts, in any language that the pipeline reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import regex

from personagraph.extractors.english.lexicon import WORDS
from personagraph.extractors.nouns import NAME_TYPES, is_addressed, is_noun, noun_phrase, spelled
from personagraph.records import Mention

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

LONGEST_NAME = 80
SHORTEST_BARE_WORD = 4

_AROUND_A_NAME = regex.compile(r"^(?:the |[^\p{L}\p{N}.#@])+|(?:['’]s|[^\p{L}\p{N}+#])+$")


def find_mentions(doc: Doc) -> Iterator[Mention]:
    found = [*_names(doc), *(_concepts(doc) if doc.has_annotation("POS") else _bare_words(doc))]
    return (m for m in found if 1 < len(m.name.encode()) <= LONGEST_NAME and "\n" not in m.name)


def _names(doc: Doc) -> Iterator[Mention]:
    for entity in doc.ents:
        if entity.label_ in NAME_TYPES and _is_a_name(entity):
            yield Mention(_AROUND_A_NAME.sub("", entity.text), NAME_TYPES[entity.label_])


def _is_a_name(entity: Span) -> bool:
    """Small models also take greetings, links and the person being addressed for names."""
    if any(token.like_url or token.lower_ in WORDS["chatter"] for token in entity):
        return False
    if entity.doc.has_annotation("POS") and not any(map(is_noun, entity)):
        return False
    return not is_addressed(entity.root) and any(map(str.isalpha, entity.text))


def _concepts(doc: Doc) -> Iterator[Mention]:
    for token in doc:
        modifies = token.dep_ in ("compound", "flat", "flat:name") and is_noun(token.head)
        if not is_noun(token) or modifies or token.ent_type_ in NAME_TYPES or is_addressed(token):
            continue
        phrase = noun_phrase(token)
        if not _is_vague(token, phrase):
            yield Mention(spelled(phrase), "name" if token.pos_ == "PROPN" and token.is_title else "concept")


def _is_vague(noun: Token, phrase: Span) -> bool:
    if noun.ent_type_ in ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY") or noun.lower_ in WORDS["chatter"]:
        return True
    compound = any(token.dep_ == "compound" for token in phrase[:-1])
    return noun.is_stop or (noun.lemma_.lower() in WORDS["vague_nouns"] and not compound)


def _bare_words(doc: Doc) -> Iterator[Mention]:
    """With no model, every longer word stands for a concept."""
    for token in doc:
        if token.is_alpha and not token.is_stop and len(token.text.encode()) >= SHORTEST_BARE_WORD:
            yield Mention(token.lower_)

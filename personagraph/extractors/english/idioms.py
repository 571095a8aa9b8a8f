"""The set phrases of idioms.toml, matched by their words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from personagraph.extractors.english.cues import Statement
from personagraph.extractors.english.lexicon import IDIOMS, Attitude
from personagraph.extractors.english.lists import list_items, phrase_at

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

_PATTERNS = [
    (
        re.compile(rf"(?<!\w)(?:{'|'.join(idiom[side])})(?!\w)", re.IGNORECASE),
        side,
        Attitude(**idiom["attitude"]),
        idiom.get("target"),
    )
    for idiom in IDIOMS
    for side in ("after", "before", "whole")
    if side in idiom
]


def idioms(sentence: Span) -> Iterator[Statement]:
    text = sentence.text
    for pattern, side, attitude, target in _PATTERNS:
        for match in pattern.finditer(text):
            start, end = (sentence.start_char + offset for offset in match.span())
            words = sentence.doc.char_span(start, end, alignment_mode="expand")
            if words and (about := _about(words, side)) is not None:
                verb = next((word for word in words if word.pos_ == "VERB"), words.root)
                yield Statement("idiom", verb, attitude, [about], name=target)


def _about(words: Span, side: str) -> Token | None:
    if side != "before":
        return phrase_at(words.end, words[0]) if side == "after" else words[0]
    opening = phrase_at(words.sent.start, words[0])
    ends = [] if opening is None else [item.head for item in list_items(opening)]
    doers = [
        t
        for t in words.root.lefts
        if t.dep_ in ("nsubj", "csubj") and t.i < words.start and t.right_edge.i + 1 == words.start
    ]
    return opening if any(end.i + 1 == words.start for end in ends) else next(iter(doers), None)

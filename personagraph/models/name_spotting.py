"""English named-entity recognition, run only around the words that can be part of a name or a date."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

# The model's encoder sees four words on each side.
REACH = 4
BATCH_SIZE = 256
TIME_NOUNS = frozenset(
    "second minute hour day week weekend weekday fortnight month quarter season year decade century age "
    "morning afternoon evening night midnight noon today tonight tomorrow yesterday "
    "spring summer autumn fall winter".split()
)


def spot_names(recognizer: Any, docs: Sequence[Doc]) -> None:
    from spacy.tokens import Doc

    windows = [window for doc in docs for window in _windows(doc)]
    parts = (
        Doc(recognizer.vocab, [token.text for token in window], sent_starts=[t.is_sent_start for t in window])
        for window in windows
    )
    found: dict[Doc, list[Span]] = {doc: [] for doc in docs}
    for window, part in zip(windows, recognizer.pipe(parts, batch_size=BATCH_SIZE), strict=True):
        for entity in part.ents:
            span = window[entity.start : entity.end]
            span.label = entity.label
            found[window.doc].append(span)
    for doc, entities in found.items():
        doc.set_ents(entities)


def _windows(doc: Doc) -> Iterator[Span]:
    start = end = 0
    for place in (token.i for token in doc if _may_name(token)):
        if place - REACH > end:
            if end:
                yield doc[start:end]
            start = place - REACH
        end = place + REACH + 1
    if end:
        yield doc[start:end]


def _may_name(token: Token) -> bool:
    if token.pos_ == "PROPN" or token.text[0].isdigit():
        return True
    if token.pos_ == "NOUN" and token.lemma_.lower() in TIME_NOUNS:
        return True
    return not token.is_lower and token.is_alpha and not token.is_sent_start and not token.is_stop

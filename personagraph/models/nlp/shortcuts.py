"""Speed-ups for en_core_web_sm, which run its NER, attribute ruler and lemmatizer on fewer words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span, Token

# The model's encoder sees four words on each side.
CONTEXT_WORDS = 4
BATCH_SIZE = 256
TIME_NOUNS = frozenset(
    "second minute hour day week weekend weekday fortnight month quarter season year decade century age "
    "morning afternoon evening night midnight noon today tonight tomorrow yesterday "
    "spring summer autumn fall winter".split()
)

WORD_COMPONENTS = ("attribute_ruler", "lemmatizer")
INPUT_ATTRIBUTES: list[int | str] = ["ORTH", "TAG"]
OUTPUT_ATTRIBUTES: list[int | str] = ["POS", "LEMMA"]
MAX_CACHED_WORDS = 50_000


def recognize_entities(recognizer: Any, docs: Sequence[Doc]) -> None:
    """Set each doc's entities, running the recognizer only around the words that may be one."""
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
    """The spans around possible entities, merged where they overlap."""
    start = end = 0
    for index in (token.i for token in doc if _may_be_entity(token)):
        if index - CONTEXT_WORDS > end:
            if end:
                yield doc[start:end]
            start = index - CONTEXT_WORDS
        end = index + CONTEXT_WORDS + 1
    if end:
        yield doc[start:end]


def _may_be_entity(token: Token) -> bool:
    if token.pos_ == "PROPN" or token.text[0].isdigit():
        return True
    if token.pos_ == "NOUN" and token.lemma_.lower() in TIME_NOUNS:
        return True
    return not token.is_lower and token.is_alpha and not token.is_sent_start and not token.is_stop


class WordFormCache:
    """Runs the attribute ruler and the lemmatizer once for each distinct word and tag.

    The few rules that span two words concern no noun. It holds hashes and no text. It is not thread-safe.
    """

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._cache: dict[tuple[int, ...], list[int]] = {}

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Set the part of speech and the lemma of every token."""
        cacheable = {
            doc: list(map(tuple, doc.to_array(INPUT_ATTRIBUTES).tolist())) for doc in docs if len(doc)
        }
        if len(self._cache) > MAX_CACHED_WORDS:
            self._cache.clear()
        self._add(list({word for words in cacheable.values() for word in words if word not in self._cache}))
        for doc, words in cacheable.items():
            doc.from_array(OUTPUT_ATTRIBUTES, _table([self._cache[word] for word in words]))

    def _add(self, words: list[tuple[int, ...]]) -> None:
        from spacy.tokens import Doc

        if words:
            doc = Doc(self._nlp.vocab, [self._nlp.vocab.strings[word[0]] for word in words])
            doc.from_array(INPUT_ATTRIBUTES, _table(words))
            for name in WORD_COMPONENTS:
                self._nlp.get_pipe(name)(doc)
            self._cache.update(zip(words, doc.to_array(OUTPUT_ATTRIBUTES).tolist(), strict=True))


def _table(rows: Sequence[Sequence[int]]) -> Any:
    return np.array(rows, np.uint64)

"""en_core_web_sm's attribute ruler and lemmatizer, run once for each distinct word. The result is theirs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

COMPONENTS = ("attribute_ruler", "lemmatizer")
READ: list[int | str] = ["ORTH", "TAG", "DEP"]
WRITTEN: list[int | str] = ["TAG", "DEP", "POS", "MORPH", "LEMMA"]
# Each of the ruler's patterns that spans two words has one of these, or an expletive "there".
IN_PAIRS = ("ai", "gon", "ta", "let", "c'm", "y", "y'")
MOST_REMEMBERED = 50_000


class WordForms:
    """It remembers hashes, and no text."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._in_pairs = {nlp.vocab.strings.add(word) for word in IN_PAIRS}
        self._expletive = nlp.vocab.strings.add("expl")
        self._known: dict[tuple[int, ...], list[int]] = {}

    def annotate(self, docs: Sequence[Doc]) -> None:
        plain = {}
        for doc in docs:
            lower, relations = doc.to_array(["LOWER", "DEP"]).T.tolist()
            if self._expletive in relations or not self._in_pairs.isdisjoint(lower):
                self._run(doc)
            elif len(doc):
                plain[doc] = list(map(tuple, doc.to_array(READ).tolist()))
        if len(self._known) > MOST_REMEMBERED:
            self._known.clear()
        self._learn(list({word for words in plain.values() for word in words if word not in self._known}))
        for doc, words in plain.items():
            doc.from_array(WRITTEN, _table([self._known[word] for word in words]))

    def _learn(self, words: list[tuple[int, ...]]) -> None:
        from spacy.tokens import Doc

        if words:
            doc = Doc(self._nlp.vocab, [self._nlp.vocab.strings[word[0]] for word in words])
            self._run(doc.from_array(READ, _table(words)))
            self._known.update(zip(words, doc.to_array(WRITTEN).tolist(), strict=True))

    def _run(self, doc: Doc) -> None:
        for name in COMPONENTS:
            self._nlp.get_pipe(name)(doc)


def _table(rows: Sequence[Sequence[int]]) -> Any:
    return np.array(rows, np.uint64)

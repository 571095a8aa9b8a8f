"""The shared documents in memory, with their indexes."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from personagraph.graph.index.keywords import KeywordIndex
from personagraph.graph.index.matrices import membership
from personagraph.graph.index.vectors import cosines
from personagraph.models.embedders import normalize
from personagraph.records import Document
from personagraph.records.caching import cached_property
from personagraph.records.events import full_text, text_with_tags
from personagraph.records.stored import StoredDocument, Vectors
from personagraph.text.terms import phrase_key, words

# A larger catalogue is compared with a user's profile vector in a PCA projection.
MAX_EXACT_DOCUMENTS = 20_000
PCA_DIMENSIONS = 64

_YEAR = re.compile(r" *\(\d{4}\)$")


class Catalogue:
    """An immutable list of documents. Each index is built on first use.

    Document `row` has the passages `starts[row]:starts[row + 1]`. `passage_rows` is each passage's row.
    """

    def __init__(self, stored: Sequence[StoredDocument]) -> None:
        self.stored = stored
        self.documents = [each.document for each in stored]
        self.row_of = {document.id: row for row, document in enumerate(self.documents)}
        self.starts = np.cumsum([0, *(len(each.analysis.passages) for each in stored)])
        self.passage_rows = np.repeat(np.arange(len(stored)), np.diff(self.starts))
        self._columns: dict[object, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.documents)

    def get(self, id: str | None) -> StoredDocument | None:
        return self.stored[self.row_of[id]] if id in self.row_of else None

    def text(self, row: int, passages: Sequence[int] = ()) -> str:
        """A document's title and the given passages, by default its first."""
        document, spans = self.documents[row], self.stored[row].analysis.passages
        text, title_end = full_text(document), len(document.title or "")
        chosen = [spans[passage - self.starts[row]] for passage in sorted(passages)] or spans[:1]
        body = " … ".join(filter(None, (text[max(start, title_end) : end].strip() for start, end in chosen)))
        return "\n".join(filter(None, [document.title, body])) or document.id

    def rows_with(self, terms: Sequence[str]) -> np.ndarray:
        """The rows of the documents in which one passage has all the terms."""
        if not terms:
            return np.empty(0, int)
        return np.unique(self.passage_rows[reduce(np.intersect1d, map(self.keywords.rows_with, terms))])

    def column(self, read: Callable[[Document], object]) -> np.ndarray:
        """What `read` gives for each document. It is kept for the next call with the same function."""
        if read not in self._columns:
            self._columns[read] = np.fromiter(map(read, self.documents), object, len(self))
        return self._columns[read]

    def centred_similarity(self, vector: Vectors) -> np.ndarray:
        """Each document's similarity to the vector, less that of the mean document."""
        if len(self) <= MAX_EXACT_DOCUMENTS:
            return np.asarray(cosines(self.document_vectors, vector) - self.mean_vector @ vector)
        axes, coordinates = self._pca
        return cosines(coordinates, vector @ axes)

    @cached_property
    def passage_vectors(self) -> Vectors:
        """A row for each passage. An item known only from logs has zeros."""
        blocks = [each.analysis.vectors for each in self.stored]
        width = max((block.shape[-1] for block in blocks), default=0)
        vectors = np.zeros((len(self.passage_rows), width), np.float32)
        for start, block in zip(self.starts, blocks, strict=False):
            vectors[start : start + len(block), : block.shape[-1]] = block
        return vectors

    @cached_property
    def document_vectors(self) -> Vectors:
        if len(self.passage_rows) == len(self):
            return self.passage_vectors
        return normalize(membership(self.passage_rows) @ self.passage_vectors)

    @cached_property
    def mean_vector(self) -> Vectors:
        return np.asarray(self.document_vectors.sum(axis=0) / (len(self) + 1))

    @cached_property
    def keywords(self) -> KeywordIndex:
        """The BM25 index of the passages."""
        return KeywordIndex().extended(text for each in self.stored for text in _passage_texts(each))

    @cached_property
    def rows_by_topic(self) -> dict[str, np.ndarray]:
        """Keyed by the `phrase_key` of each tag and each named entity."""
        return _rows_by_phrase([each.topics for each in self.stored])

    @cached_property
    def rows_by_tag(self) -> dict[str, np.ndarray]:
        return _rows_by_phrase([document.tags for document in self.documents])

    @cached_property
    def rows_by_title(self) -> dict[str, list[int]]:
        """Keyed by `title_key`, both with and without a year in brackets."""
        rows = defaultdict(list)
        for row, document in enumerate(self.documents):
            for title in {document.title, _YEAR.sub("", document.title)} if document.title else ():
                rows[title_key(title)].append(row)
        return dict(rows)

    @cached_property
    def _pca(self) -> tuple[Vectors, Vectors]:
        """The principal axes, and each document's coordinates on them."""
        centred = self.document_vectors - self.mean_vector
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -PCA_DIMENSIONS:]
        return axes, centred @ axes


def title_key(title: str) -> str:
    return " ".join(words(title)) or title


def _passage_texts(stored: StoredDocument) -> list[str]:
    """Each passage's text. If there are several, each starts with the document's title and tags."""
    document, spans = stored.document, stored.analysis.passages
    text, heading = text_with_tags(document), " ".join([document.title or "", *document.tags])
    return [f"{heading}\n{text[start:end]}" if len(spans) > 1 else text[start:end] for start, end in spans]


def _rows_by_phrase(phrases: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
    keys = {phrase: phrase_key(phrase) for phrase in {phrase for own in phrases for phrase in own}}
    rows = defaultdict(list)
    for row, own in enumerate(phrases):
        for key in {keys[phrase] for phrase in own}:
            rows[key].append(row)
    return {key: np.array(found) for key, found in rows.items()}

"""The documents in memory. Like a user's graph, it never changes and works out each part when needed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

from personagraph.graph.keywords import KeywordIndex
from personagraph.graph.links import membership
from personagraph.graph.vectors import cosines
from personagraph.models.embedder import unit
from personagraph.records import Document
from personagraph.records.events import tagged_wording, wording
from personagraph.records.stored import StoredDocument, Vectors
from personagraph.text.phrases import phrase_key
from personagraph.text.terms import words

# Past this many documents, a user's overall taste meets them in fewer dimensions.
MOST_EXACT = 20_000
SKETCH_WIDTH = 64

_YEAR = re.compile(r" *\(\d{4}\)$")


class Catalogue:
    """A document's row is its place in `stored`. `owners` gives the row of each passage."""

    def __init__(self, stored: Sequence[StoredDocument]) -> None:
        self.stored = stored
        self.documents = [each.document for each in stored]
        self.row_of = {document.id: row for row, document in enumerate(self.documents)}
        self.starts = np.cumsum([0, *(len(each.analysis.passages) for each in stored)])
        self.owners = np.repeat(np.arange(len(stored)), np.diff(self.starts))

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def vectors(self) -> Vectors:
        """One a passage. An item known only from logs has zeros."""
        blocks = [each.analysis.vectors for each in self.stored]
        vectors = np.zeros((len(self.owners), max((b.shape[-1] for b in blocks), default=0)), np.float32)
        for start, block in zip(self.starts, blocks, strict=False):
            vectors[start : start + len(block), : block.shape[-1]] = block
        return vectors

    @cached_property
    def centres(self) -> Vectors:
        """One a document."""
        return self.vectors if len(self.owners) == len(self) else unit(self.passages @ self.vectors)

    @cached_property
    def typical(self) -> Vectors:
        """What all documents have in common, which therefore says nothing of a taste."""
        mean: Vectors = self.centres.sum(axis=0) / (len(self) + 1)
        return mean

    def along(self, direction: Vectors) -> np.ndarray:
        """How far each document lies along a direction, beyond the typical one."""
        if len(self) <= MOST_EXACT:
            return np.asarray(cosines(self.centres, direction) - self.typical @ direction)
        axes, coordinates = self._sketch
        return cosines(coordinates, direction @ axes)

    @cached_property
    def _sketch(self) -> tuple[Vectors, Vectors]:
        """The principal axes, and each document on them."""
        centred = self.centres - self.typical
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -SKETCH_WIDTH:]
        return axes, centred @ axes

    @cached_property
    def passages(self) -> sparse.csr_array:
        """1 at [document, passage]."""
        return membership(self.owners)

    @cached_property
    def keywords(self) -> KeywordIndex:
        """One text a passage. Each also has its document's title and tags."""
        return KeywordIndex().extended(
            text[start:end]
            if len(each.analysis.passages) == 1
            else f"{_heading(document)}\n{text[start:end]}"
            for each in self.stored
            for document, text in [(each.document, tagged_wording(each.document))]
            for start, end in each.analysis.passages
        )

    @cached_property
    def topics(self) -> dict[str, np.ndarray]:
        """By `phrase_key`, the rows of the documents that have a tag or name an entity."""
        return _rows_by_key([each.topics for each in self.stored])

    @cached_property
    def tags(self) -> dict[str, np.ndarray]:
        return _rows_by_key([document.tags for document in self.documents])

    @cached_property
    def titles(self) -> dict[str, list[int]]:
        """By `title_key`, also without a year in brackets."""
        rows = defaultdict(list)
        for row, document in enumerate(self.documents):
            for title in {document.title, _YEAR.sub("", document.title)} if document.title else ():
                rows[title_key(title)].append(row)
        return dict(rows)

    def name(self, row: int) -> str:
        return self.documents[row].title or self.documents[row].id

    def text(self, row: int, passages: Sequence[int] = ()) -> str:
        """The title and some passages, by default the first."""
        document, spans = self.documents[row], self.stored[row].analysis.passages
        whole, skipped = wording(document), len(document.title or "")
        chosen = [spans[passage - self.starts[row]] for passage in sorted(passages)] or spans[:1]
        body = " … ".join(filter(None, (whole[max(start, skipped) : end].strip() for start, end in chosen)))
        return "\n".join(filter(None, [document.title, body])) or document.id

    def rows_with(self, terms: Sequence[str]) -> np.ndarray:
        """The documents in which one passage has all the terms."""
        if not terms:
            return np.empty(0, int)
        return np.unique(self.owners[reduce(np.intersect1d, map(self.keywords.rows_with, terms))])


def title_key(title: str) -> str:
    return " ".join(words(title)) or title


def _heading(document: Document) -> str:
    return " ".join([document.title or "", *document.tags])


def _rows_by_key(phrases: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
    keys = {phrase: phrase_key(phrase) for phrase in {phrase for own in phrases for phrase in own}}
    rows = defaultdict(list)
    for row, own in enumerate(phrases):
        for key in {keys[phrase] for phrase in own}:
            rows[key].append(row)
    return {key: np.array(found) for key, found in rows.items()}

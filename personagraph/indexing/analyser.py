"""The costly step: running the extractors and the embedder."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from cachetools import LRUCache

from personagraph.extractors import Extractor
from personagraph.models import Embedder, embed
from personagraph.records import Document, Event, Extraction, PersonaGraphError, Turn
from personagraph.records.events import wording
from personagraph.records.stored import Analysis, Identity, Span, Vectors
from personagraph.text.passages import passages

# Logs repeat their items' names endlessly. About 20 MB of vectors spare embedding each one again.
REMEMBERED_TEXTS = 20_000


class Analyser:
    def __init__(self, embedder: Embedder, extractors: Sequence[Extractor]) -> None:
        self.embedder = embedder
        self.identity = Identity(embedder.name, "+".join(extractor.name for extractor in extractors))
        self._extractors = extractors
        self._vectors: LRUCache[str, np.ndarray] = LRUCache(REMEMBERED_TEXTS)
        self._lock = threading.Lock()

    def analyse(self, turns: Sequence[Turn]) -> list[Analysis]:
        return self._analyse(turns, [wording(turn.event) or _as_name(turn.event.item) for turn in turns])

    def analyse_documents(self, documents: Sequence[Document]) -> list[Analysis]:
        """A document reads like a page that somebody viewed. Its tags add to its meaning."""
        pages = [
            Turn(Event(user="", kind="view", role="other", title=d.title, text=d.text)) for d in documents
        ]
        return self._analyse(pages, [f"{wording(d)}\n{', '.join(d.tags)}" for d in documents])

    def embed(self, texts: Sequence[str]) -> Vectors:
        known = self._embed(texts)
        return np.array([known[text] for text in texts], np.float32)

    def _analyse(self, turns: Sequence[Turn], texts: Sequence[str]) -> list[Analysis]:
        spans = [passages(text) for text in texts]
        with ThreadPoolExecutor(1) as beside:  # the embedder runs outside the GIL, while spaCy holds it
            embedding = beside.submit(self._embed, _cut(texts, spans))
            extractions = self._extract(turns)
        spans = [_with_quotes(*parts) for parts in zip(texts, spans, extractions, strict=True)]
        vectors = embedding.result()
        vectors |= self._embed([text for text in _cut(texts, spans) if text not in vectors])
        return [
            Analysis(
                found, tuple(own), np.array([vectors[text[a:b]] for a, b in own], np.float16), self.identity
            )
            for text, own, found in zip(texts, spans, extractions, strict=True)
        ]

    def _extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        results = [_checked(extractor, turns) for extractor in self._extractors]
        return [Extraction.merged(parts) for parts in zip(*results, strict=True)]

    def _embed(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        wanted = dict.fromkeys(texts)
        with self._lock:
            known = {text: self._vectors[text] for text in wanted if text in self._vectors}
        if new := [text for text in wanted if text not in known]:
            known |= zip(new, (row.astype(np.float16) for row in embed(self.embedder, new)), strict=True)
            with self._lock:
                self._vectors.update(known)
        return known


def _checked(extractor: Extractor, turns: Sequence[Turn]) -> Sequence[Extraction]:
    found = list(extractor.extract(turns))
    if len(found) != len(turns) or not all(isinstance(part, Extraction) for part in found):
        raise PersonaGraphError(f"The extractor {extractor.name!r} must give one Extraction for each turn.")
    return found


def _as_name(item: str | None) -> str:
    """A numeric id means nothing to an embedder."""
    return item if item and not item.isdigit() else ""


def _cut(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> list[str]:
    return [text[start:end] for text, own in zip(texts, spans, strict=True) for start, end in own]


def _with_quotes(text: str, spans: list[Span], extraction: Extraction) -> list[Span]:
    """A sentence that states a preference or a fact is a passage of its own."""
    quotes = [*(signal.quote for signal in extraction.signals), *(claim.quote for claim in extraction.claims)]
    starts = ((text.find(quote), quote) for quote in quotes if quote.strip())
    return list(
        dict.fromkeys([*spans, *((start, start + len(quote)) for start, quote in starts if start >= 0)])
    )

"""The costly step: running the extractors and the embedder."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from personagraph.extractors import Extractor
from personagraph.extractors.protocol import speaks_for_user
from personagraph.models import Embedder, embed
from personagraph.records import Document, Event, Extraction, PersonaGraphError, Turn
from personagraph.records.events import tagged_wording, wording
from personagraph.records.stored import Analysis, Identity, Span, Vectors
from personagraph.text.passages import passages
from personagraph.text.redaction import redacted

# Logs repeat their items' names endlessly. About 20 MB of vectors spare embedding each one again.
REMEMBERED_TEXTS = 20_000
LONGEST_REMEMBERED = 2000
PAGE_CHARACTERS = 10_000


class _Reading(NamedTuple):
    """The `text` is embedded, and the `turns` are read by the extractors."""

    text: str
    turns: Sequence[Turn]


class Analyser:
    def __init__(self, embedder: Embedder, extractors: Sequence[Extractor], *, redact: bool = False) -> None:
        self.redact = redact
        self.embedder = embedder
        self.identity = Identity(embedder.name, "+".join(extractor.name for extractor in extractors))
        self.extractors = extractors
        self._vectors: LRUCache[str, np.ndarray] = LRUCache(REMEMBERED_TEXTS)
        self._items: LRUCache[object, Analysis] = LRUCache(REMEMBERED_TEXTS)
        self._lock = threading.Lock()

    def analyse(self, turns: Sequence[Turn], ahead: Mapping[Turn, Analysis] | None = None) -> list[Analysis]:
        """`ahead` has what the embedder and the rules have already made of some of them."""
        keys = list(map(_key, turns))
        distinct = dict(zip(keys, turns, strict=True))
        with self._lock:
            found: dict[object, Analysis] = {key: self._items[key] for key in distinct if key in self._items}
        found |= {key: ahead[turn] for key, turn in distinct.items() if ahead and turn in ahead}
        if missing := {key: turn for key, turn in distinct.items() if key not in found}:
            found |= zip(missing, self._begin(list(map(_of_turn, missing.values()))), strict=True)
            with self._lock:
                self._items.update({key: found[key] for key in missing if not isinstance(key, Turn)})
        analyses = [found[key] for key in keys]
        return self._finish(list(map(_of_turn, turns)), analyses) if self.extractors[1:] else analyses

    def basic(self) -> "Analyser":
        """With the rules alone, as a worker has it."""
        return self if len(self.extractors) == 1 else Analyser(self.embedder, self.extractors[:1])

    def analyse_documents(self, documents: Sequence[Document]) -> list[Analysis]:
        readings = [_Reading(tagged_wording(document), _pages(document)) for document in documents]
        return self._finish(readings, self._begin(readings))

    def cleaned(self, text: str) -> str:
        """The text as a model may see it."""
        return redacted(text) if self.redact else text

    def read_by_rules(self, turn: Turn) -> Extraction:
        """By the first extractor alone, which calls no LLM."""
        return _checked(self.extractors[0], [turn])[0]

    def embed(self, texts: Sequence[str]) -> Vectors:
        texts = list(map(self.cleaned, texts))
        known = self._embed(texts)
        return np.array([known[text] for text in texts], np.float32)

    def clear(self) -> None:
        with self._lock:
            self._vectors.clear()
            self._items.clear()

    def _begin(self, readings: Sequence[_Reading]) -> list[Analysis]:
        """With the embedder and the rules."""
        spans = [passages(reading.text) for reading in readings]
        with ThreadPoolExecutor(1) as beside:  # the embedder runs outside the GIL, while spaCy holds it
            embedding = beside.submit(self._embed, _cut(readings, spans))
            extractions = _read(self.extractors[0], readings)
        return self._assemble(readings, spans, extractions, embedding.result())

    def _finish(self, readings: Sequence[_Reading], begun: Sequence[Analysis]) -> list[Analysis]:
        """With the other extractors."""
        found = [[each.extraction for each in begun], *(_read(e, readings) for e in self.extractors[1:])]
        spans = [each.passages for each in begun]
        vectors = zip(_cut(readings, spans), (row for each in begun for row in each.vectors), strict=True)
        return self._assemble(
            readings, spans, list(map(Extraction.merged, zip(*found, strict=True))), dict(vectors)
        )

    def _assemble(
        self,
        readings: Sequence[_Reading],
        spans: Sequence[Sequence[Span]],
        extractions: Sequence[Extraction],
        vectors: dict[str, np.ndarray],
    ) -> list[Analysis]:
        spans = list(map(_with_quotes, readings, spans, extractions))
        vectors |= self._embed([text for text in _cut(readings, spans) if text not in vectors])
        return [
            Analysis(
                found, tuple(own), np.array([vectors[text[a:b]] for a, b in own], np.float16), self.identity
            )
            for (text, _), own, found in zip(readings, spans, extractions, strict=True)
        ]

    def _embed(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        wanted = dict.fromkeys(texts)
        with self._lock:
            known = {text: self._vectors[text] for text in wanted if text in self._vectors}
        if new := [text for text in wanted if text not in known]:
            known |= zip(new, (row.astype(np.float16) for row in embed(self.embedder, new)), strict=True)
            with self._lock:
                self._vectors.update(known)
        return known


def _key(turn: Turn) -> object:
    """To the embedder and the rules, all events that only name or describe one item are alike."""
    event = turn.event
    if event.text and (
        event.kind == "message" or speaks_for_user(event) or len(event.text) > LONGEST_REMEMBERED
    ):
        return turn
    return event.title, _own_text(event), event.role


def _of_turn(turn: Turn) -> _Reading:
    return _Reading(_own_text(turn.event), [turn])


def _read(extractor: Extractor, readings: Sequence[_Reading]) -> list[Extraction]:
    found = iter(_checked(extractor, [turn for reading in readings for turn in reading.turns]))
    return [Extraction.merged(islice(found, len(reading.turns))) for reading in readings]


def _checked(extractor: Extractor, turns: Sequence[Turn]) -> Sequence[Extraction]:
    found = list(extractor.extract(turns))
    if len(found) != len(turns) or not all(isinstance(part, Extraction) for part in found):
        raise PersonaGraphError(f"The extractor {extractor.name!r} must give one Extraction for each turn.")
    return found


def _pages(document: Document) -> list[Turn]:
    """A document reads like pages that somebody viewed, each short enough to be parsed whole."""
    text = document.text or ""
    pages = (list(spans) for _, spans in groupby(passages(text), lambda span: span[0] // PAGE_CHARACTERS))
    texts = [text[spans[0][0] : spans[-1][1]] for spans in pages] or [""]
    return [Turn(Event(user="", kind="view", role="other", title=document.title, text=t)) for t in texts]


def _own_text(event: Event) -> str:
    """A numeric id means nothing to an embedder."""
    return wording(event) or (event.item if event.item and not event.item.isdigit() else "")


def _cut(readings: Sequence[_Reading], spans: Sequence[Sequence[Span]]) -> list[str]:
    return [text[start:end] for (text, _), own in zip(readings, spans, strict=True) for start, end in own]


def _with_quotes(reading: _Reading, spans: Sequence[Span], extraction: Extraction) -> list[Span]:
    """A sentence that states a preference or a fact is a passage of its own."""
    quotes = [*(signal.quote for signal in extraction.signals), *(claim.quote for claim in extraction.claims)]
    starts = ((reading.text.find(quote), quote) for quote in quotes if quote.strip())
    return list(
        dict.fromkeys([*spans, *((start, start + len(quote)) for start, quote in starts if start >= 0)])
    )

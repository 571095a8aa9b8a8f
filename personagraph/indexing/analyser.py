"""The costly step: running the extractors and the embedder."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice

import numpy as np
from cachetools import LRUCache

from personagraph.extractors import Extractor
from personagraph.models import Embedder, embed
from personagraph.records import Document, Event, Extraction, PersonaGraphError, Turn
from personagraph.records.events import tagged_wording, wording
from personagraph.records.stored import Analysis, Identity, Span, Vectors
from personagraph.text.passages import passages
from personagraph.text.redaction import redacted

# Logs repeat their items' names endlessly. About 20 MB of vectors spare embedding each one again.
REMEMBERED_TEXTS = 20_000
PAGE_CHARACTERS = 10_000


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
        """`ahead` has what the embedder and the rules have already made of some of them.

        To the rules, events with no text differ only by their item's name, which is therefore read once.
        """
        ahead = ahead or {}
        if len(self.extractors) > 1:
            return self._analyse_turns(turns, ahead)
        keys = [turn if turn.event.text else (turn.event.title, _own_text(turn.event)) for turn in turns]
        with self._lock:
            found: dict[object, Analysis] = {k: self._items[k] for k in set(keys) if k in self._items}
        found |= {key: ahead[turn] for key, turn in zip(keys, turns, strict=True) if ahead and turn in ahead}
        if missing := {key: turn for key, turn in zip(keys, turns, strict=True) if key not in found}:
            found |= zip(missing, self._analyse_turns(list(missing.values()), {}), strict=True)
        with self._lock:
            self._items.update({key: each for key, each in found.items() if not isinstance(key, Turn)})
        return [found[key] for key in keys]

    def basic(self) -> "Analyser":
        """With the rules alone, as a worker has it."""
        return self if len(self.extractors) == 1 else Analyser(self.embedder, self.extractors[:1])

    def analyse_documents(self, documents: Sequence[Document]) -> list[Analysis]:
        return self._analyse(list(map(_pages, documents)), list(map(tagged_wording, documents)), {})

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

    def _analyse_turns(self, turns: Sequence[Turn], ahead: Mapping[Turn, Analysis]) -> list[Analysis]:
        texts = [_own_text(turn.event) for turn in turns]
        with self._lock:
            for turn, text in zip(turns, texts, strict=True):
                if ahead and turn in ahead:
                    self._vectors.update(
                        zip(_cut([text], [ahead[turn].passages]), ahead[turn].vectors, strict=True)
                    )
        return self._analyse([[turn] for turn in turns], texts, ahead)

    def _analyse(
        self, parts: Sequence[Sequence[Turn]], texts: Sequence[str], ahead: Mapping[Turn, Analysis]
    ) -> list[Analysis]:
        """Each text is embedded, and its `parts` are read by the extractors."""
        spans = [passages(text) for text in texts]
        with ThreadPoolExecutor(1) as beside:  # the embedder runs outside the GIL, while spaCy holds it
            embedding = beside.submit(self._embed, _cut(texts, spans))
            read = iter(self._extract([turn for turns in parts for turn in turns], ahead))
        extractions = [Extraction.merged(islice(read, len(turns))) for turns in parts]
        spans = [_with_quotes(*each) for each in zip(texts, spans, extractions, strict=True)]
        vectors = embedding.result()
        vectors |= self._embed([text for text in _cut(texts, spans) if text not in vectors])
        return [
            Analysis(
                found, tuple(own), np.array([vectors[text[a:b]] for a, b in own], np.float16), self.identity
            )
            for text, own, found in zip(texts, spans, extractions, strict=True)
        ]

    def _extract(self, turns: Sequence[Turn], ahead: Mapping[Turn, Analysis]) -> list[Extraction]:
        rules, *others = self.extractors
        missing = iter(_checked(rules, [turn for turn in turns if not (ahead and turn in ahead)]))
        by_rules = [ahead[turn].extraction if ahead and turn in ahead else next(missing) for turn in turns]
        results = [by_rules, *(_checked(extractor, turns) for extractor in others)]
        return [Extraction.merged(parts) for parts in zip(*results, strict=True)] if others else by_rules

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


def _pages(document: Document) -> list[Turn]:
    """A document reads like pages that somebody viewed, each short enough to be parsed whole."""
    text = document.text or ""
    pages = (list(spans) for _, spans in groupby(passages(text), lambda span: span[0] // PAGE_CHARACTERS))
    texts = [text[spans[0][0] : spans[-1][1]] for spans in pages] or [""]
    return [Turn(Event(user="", kind="view", role="other", title=document.title, text=t)) for t in texts]


def _own_text(event: Event) -> str:
    """A numeric id means nothing to an embedder."""
    return wording(event) or (event.item if event.item and not event.item.isdigit() else "")


def _cut(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> list[str]:
    return [text[start:end] for text, own in zip(texts, spans, strict=True) for start, end in own]


def _with_quotes(text: str, spans: list[Span], extraction: Extraction) -> list[Span]:
    """A sentence that states a preference or a fact is a passage of its own."""
    quotes = [*(signal.quote for signal in extraction.signals), *(claim.quote for claim in extraction.claims)]
    starts = ((text.find(quote), quote) for quote in quotes if quote.strip())
    return list(
        dict.fromkeys([*spans, *((start, start + len(quote)) for start, quote in starts if start >= 0)])
    )

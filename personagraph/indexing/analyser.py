"""The costly step of a build: running the embedder and the extractors on events and documents."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from personagraph.extractors import Extractor
from personagraph.extractors.authorship import speaks_for_user
from personagraph.extractors.llm import LLMExtractor
from personagraph.models import Embedder, embed
from personagraph.models.embedders import EmbeddingCache
from personagraph.models.usage import UsageTracker
from personagraph.records import Document, Event, Extraction, ModelError, Turn
from personagraph.records.events import full_text, text_with_tags
from personagraph.records.stored import Analysis, ModelIdentity, Span, Vectors
from personagraph.text.passages import passages
from personagraph.text.redaction import redacted
from personagraph.text.terms import condensed

# Logs repeat their items' names, so the vectors of recent texts are cached. These take about 20 MB.
CACHED_TEXTS = 20_000
MAX_CACHED_CHARACTERS = 2000
# A document is given to the extractors in pages of this length, which spaCy can tag whole.
PAGE_CHARACTERS = 10_000
# The passages of a generated text that begin within this much of it are embedded whole.
WHOLE_CHARACTERS = 200


class _Input(NamedTuple):
    """One event or document: the `text` is embedded, and the `turns` are given to the extractors."""

    text: str
    turns: Sequence[Turn]
    is_generated: bool = False

    def embedded(self, span: Span) -> str:
        """Long replies are most of a chat's text. Past a reply's start, only its words of content count."""
        passage = self.text[slice(*span)]
        return condensed(passage) if self.is_generated and span[0] >= WHOLE_CHARACTERS else passage


class Analyser:
    """Analyses in two passes: the embedder with the base extractor, and then any extra extractors.

    Only the first pass is cached and shared with workers, since extra extractors may call an LLM or hold
    the caller's own state.
    """

    def __init__(
        self,
        embedder: Embedder,
        base_extractor: Extractor,
        extra_extractors: Sequence[Extractor | LLMExtractor] = (),
        *,
        redact: bool = False,
    ) -> None:
        names = [base_extractor.name, *(extractor.name for extractor in extra_extractors)]
        self.identity = ModelIdentity(embedder.name, "+".join(names))
        self.redact = redact
        self._base_extractor = base_extractor
        self._extra_extractors = extra_extractors
        self._embeddings = EmbeddingCache(partial(embed, embedder), CACHED_TEXTS)
        self._item_analyses: LRUCache[object, Analysis] = LRUCache(CACHED_TEXTS)
        self._lock = threading.Lock()

    def analyse(
        self, turns: Sequence[Turn], usage: UsageTracker, prefetched: Mapping[Turn, Analysis] | None = None
    ) -> list[Analysis]:
        """Run both passes. `prefetched` holds the first pass of some turns, from workers."""
        analyses = self.first_pass(turns, prefetched)
        if not self._extra_extractors:
            return analyses
        return self._second_pass(list(map(_turn_input, turns)), analyses, usage)

    def analyse_documents(self, documents: Sequence[Document]) -> list[Analysis]:
        inputs = [_Input(text_with_tags(document), _pages(document)) for document in documents]
        return self._second_pass(inputs, self._run_base_models(inputs), UsageTracker(warn=True))

    def first_pass(
        self, turns: Sequence[Turn], prefetched: Mapping[Turn, Analysis] | None = None
    ) -> list[Analysis]:
        """Run the embedder and the base extractor on the turns that are neither cached nor prefetched."""
        keys = list(map(_cache_key, turns))
        distinct = dict(zip(keys, turns, strict=True))
        with self._lock:
            found = {key: self._item_analyses[key] for key in distinct if key in self._item_analyses}
        if prefetched:
            found |= {key: prefetched[turn] for key, turn in distinct.items() if turn in prefetched}
        if missing := [key for key in distinct if key not in found]:
            analyses = self._run_base_models([_turn_input(distinct[key]) for key in missing])
            found |= zip(missing, analyses, strict=True)
            with self._lock:
                self._item_analyses.update({key: found[key] for key in missing if not isinstance(key, Turn)})
        return [found[key] for key in keys]

    def extract(self, turn: Turn) -> Extraction:
        """One turn's extraction by the base extractor alone, so that no LLM is called."""
        return _checked(self._base_extractor.name, self._base_extractor.extract([turn]), 1)[0]

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._embeddings.matrix(list(map(self.redacted, texts)))

    def redacted(self, text: str) -> str:
        """The text as a model may see it."""
        return redacted(text) if self.redact else text

    def clear(self) -> None:
        """Drop the cached texts, which may include forgotten ones."""
        self._embeddings.clear()
        with self._lock:
            self._item_analyses.clear()

    def _run_base_models(self, inputs: Sequence[_Input]) -> list[Analysis]:
        spans = [passages(each.text) for each in inputs]
        with ThreadPoolExecutor(1) as thread:  # the embedder runs outside the GIL, while spaCy holds it
            embedding = thread.submit(self._embeddings.by_text, _passage_texts(inputs, spans))
            extractions = _extract(self._base_extractor, inputs, UsageTracker())
        return self._assemble(inputs, spans, extractions, embedding.result())

    def _second_pass(
        self, inputs: Sequence[_Input], first: Sequence[Analysis], usage: UsageTracker
    ) -> list[Analysis]:
        by_extractor = [
            [analysis.extraction for analysis in first],
            *(_extract(extractor, inputs, usage) for extractor in self._extra_extractors),
        ]
        extractions = list(map(Extraction.merged, zip(*by_extractor, strict=True)))
        spans = [analysis.passages for analysis in first]
        rows = (row for analysis in first for row in analysis.vectors)
        vectors = dict(zip(_passage_texts(inputs, spans), rows, strict=True))
        return self._assemble(inputs, spans, extractions, vectors)

    def _assemble(
        self,
        inputs: Sequence[_Input],
        spans: Sequence[Sequence[Span]],
        extractions: Sequence[Extraction],
        vectors: dict[str, np.ndarray],
    ) -> list[Analysis]:
        """Embed the quoted sentences too, and join each input's results."""
        spans = list(map(_with_quotes, inputs, spans, extractions))
        vectors |= self._embeddings.by_text(t for t in _passage_texts(inputs, spans) if t not in vectors)
        analyses = []
        for source, own, extraction in zip(inputs, spans, extractions, strict=True):
            matrix = np.array([vectors[source.embedded(span)] for span in own], np.float16)
            analyses.append(Analysis(extraction, tuple(own), matrix, self.identity))
        return analyses


def _cache_key(turn: Turn) -> object:
    """Events that only name or describe the same item share a key. Any other turn is its own key."""
    event = turn.event
    text = event.text
    if text and (event.kind == "message" or speaks_for_user(event) or len(text) > MAX_CACHED_CHARACTERS):
        return turn
    return event.title, _embedded_text(event), event.role


def _turn_input(turn: Turn) -> _Input:
    return _Input(_embedded_text(turn.event), [turn], turn.event.role in ("assistant", "tool"))


def _embedded_text(event: Event) -> str:
    """The title and text, or else the item's id. A numeric id means nothing to an embedder."""
    return full_text(event) or (event.item if event.item and not event.item.isdigit() else "")


def _pages(document: Document) -> list[Turn]:
    """Extractors take turns, so a document is presented as pages that somebody viewed."""
    text = document.text or ""
    pages = (list(spans) for _, spans in groupby(passages(text), lambda span: span[0] // PAGE_CHARACTERS))
    texts = [text[spans[0][0] : spans[-1][1]] for spans in pages] or [""]
    return [Turn(Event(user="", kind="view", role="other", title=document.title, text=t)) for t in texts]


def _extract(
    extractor: Extractor | LLMExtractor, inputs: Sequence[_Input], usage: UsageTracker
) -> list[Extraction]:
    turns = [turn for each in inputs for turn in each.turns]
    if isinstance(extractor, LLMExtractor):
        found: Sequence[Extraction] = extractor.extract(turns, usage)
    else:
        found = extractor.extract(turns)
    by_turn = iter(_checked(extractor.name, found, len(turns)))
    return [Extraction.merged(islice(by_turn, len(each.turns))) for each in inputs]


def _checked(extractor: str, results: Sequence[Extraction], turns: int) -> list[Extraction]:
    found = list(results)
    if len(found) != turns or not all(isinstance(part, Extraction) for part in found):
        raise ModelError(f"The extractor {extractor!r} must give one Extraction for each turn.")
    return found


def _passage_texts(inputs: Sequence[_Input], spans: Sequence[Sequence[Span]]) -> list[str]:
    return [source.embedded(span) for source, own in zip(inputs, spans, strict=True) for span in own]


def _with_quotes(source: _Input, spans: Sequence[Span], extraction: Extraction) -> list[Span]:
    """The spans, and one more for each sentence that states a preference or a fact."""
    starts = ((source.text.find(quote), quote) for quote in extraction.statements)
    quoted = [(start, start + len(quote)) for start, quote in starts if start >= 0]
    return list(dict.fromkeys([*spans, *quoted]))

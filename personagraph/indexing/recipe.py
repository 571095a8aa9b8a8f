"""A graph's models as the caller chose them, so that another process can load the same."""

import threading
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from personagraph.extractors import RuleExtractor, choose_extractors
from personagraph.indexing.analyser import Analyser
from personagraph.models import LLM, Pipeline, choose_embedder
from personagraph.records import Settings
from personagraph.stores import Store

# A worker has no other place to keep its models between tasks. It holds those of the latest recipe.
_LOADED: dict[str, Analyser] = {}
_LOADING = threading.Lock()


@dataclass(frozen=True, eq=False, repr=False)
class Recipe:
    embedder: Any
    nlp: Any
    extractors: Any = None
    llm: LLM | None = None
    settings: Settings = field(default_factory=Settings)
    key: str = field(default_factory=token_hex)

    def analyser(self, store: Store, basic: Analyser) -> Analyser:
        """With every extractor. `basic` lends its loaded models."""
        added = choose_extractors(self.extractors, self.llm, self.settings, store)
        return Analyser(basic.embedder, [*basic.extractors, *added], redact=self.settings.redact)

    def in_worker(self) -> Analyser:
        """The embedder and the rules alone, loaded once in this process."""
        with _LOADING:
            if self.key not in _LOADED:
                _LOADED.clear()
                _LOADED[self.key] = self.basic()
            return _LOADED[self.key]

    def bare(self) -> "Recipe":
        """Without what a worker that only analyses has no use for."""
        return Recipe(self.embedder, self.nlp, key=self.key)

    def basic(self) -> Analyser:
        return Analyser(choose_embedder(self.embedder), [RuleExtractor(Pipeline(self.nlp))])

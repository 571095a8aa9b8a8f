"""The interfaces of an extractor and of the cache for its results."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, runtime_checkable

from personagraph.records import Extraction, Turn
from personagraph.records.stored import CacheKey


@runtime_checkable
class Extractor(Protocol):
    """Finds mentions, preference signals and claims of fact in events. Pass one in `extractors=`."""

    @property
    def name(self) -> str:
        """The identity that a store records. Change it whenever the output changes."""

    def extract(self, turns: Sequence[Turn]) -> Sequence[Extraction]:
        """One result for each turn, in order. A result must depend on its own turn alone."""


class ExtractionCache(Protocol):
    """Saves the results of LLM extraction, so that no event is paid for twice. Every store is one."""

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]: ...

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None: ...

"""What an extractor must do."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, runtime_checkable

from personagraph.records import Event, Extraction, Turn
from personagraph.records.stored import CacheKey

OWN_WORDS = ("message", "note", "rating", "like", "dislike")


@runtime_checkable
class Extractor(Protocol):
    @property
    def name(self) -> str:
        """What a store records. Change it when the output changes."""

    def extract(self, turns: Sequence[Turn]) -> Sequence[Extraction]:
        """One result a turn, which depends on that turn alone."""


class ExtractionCache(Protocol):
    """Keeps results that were paid for. Every store is one."""

    def extractions(self, keys: Collection[CacheKey]) -> dict[CacheKey, Extraction]: ...

    def save_extractions(self, extractions: Mapping[CacheKey, Extraction]) -> None: ...


def speaks_for_user(event: Event) -> bool:
    """Whether "I" in the text is the user. In a page that they viewed, it is not."""
    return event.role == "user" and event.kind in OWN_WORDS

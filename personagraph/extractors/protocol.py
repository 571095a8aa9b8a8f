"""What an extractor must do."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from personagraph.records import Extraction, Turn


@runtime_checkable
class Extractor(Protocol):
    @property
    def name(self) -> str:
        """What a store records. Change it when the output changes."""

    def extract(self, turns: Sequence[Turn]) -> Sequence[Extraction]:
        """One result a turn, which depends on that turn alone."""

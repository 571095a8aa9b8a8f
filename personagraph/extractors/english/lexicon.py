"""The word lists, cues, idioms and relations in the TOML files beside this one."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, Self

from personagraph.records import Polarity

# "I don't love it" is milder than "I hate it".
NEGATED_STRENGTH = 0.6


@dataclass(frozen=True, slots=True)
class Attitude:
    """What a cue says of its target."""

    polarity: Polarity
    strength: float
    constraint: bool = False
    withdrawn: bool = False

    def negated(self) -> Self:
        """Not liking is disliking; not disliking, or not keeping a rule, only takes it back."""
        if self.polarity == "like" and not self.constraint:
            return replace(self, polarity="dislike", strength=NEGATED_STRENGTH)
        return self.ended()

    def ended(self) -> Self:
        return replace(self, withdrawn=True)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _entries(text: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in text.split())


def _attitudes(groups: list[dict[str, Any]]) -> Mapping[str, Attitude]:
    return {word: Attitude(**group) for group in groups for word in _entries(group.pop("words"))}


WORDS: Mapping[str, frozenset[str]] = {name: _entries(text) for name, text in _read("words.toml").items()}
CUES: Mapping[str, Mapping[str, Attitude]] = {name: _attitudes(g) for name, g in _read("cues.toml").items()}
RELATIONS: Mapping[str, Mapping[str, str]] = _read("relations.toml")
IDIOMS: Sequence[Mapping[str, Any]] = _read("idioms.toml")["idioms"]

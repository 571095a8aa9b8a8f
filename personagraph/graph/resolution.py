"""Deciding, cautiously, which names in one history are the same thing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from personagraph.graph.history import Entry
from personagraph.graph.spellings import may_stand_for, plain_key, short_forms
from personagraph.records import Mention
from personagraph.text.phrases import folded

T = TypeVar("T")

# A plural is another name altogether: Adam and Adams, Alien and Aliens.
UNINFLECTED_TYPES = ("person", "place", "item")


@dataclass(frozen=True, eq=False)
class Resolver:
    """Gives one key to the names of one thing. `merged` holds what spelling alone does not settle.

    `alike` lists the spellings that have each plain key, and `longer` those that have each short form.
    """

    size: int = 0
    mentions: Mapping[str, frozenset[Mention]] = field(default_factory=dict)
    alike: Mapping[str, frozenset[str]] = field(default_factory=dict)
    longer: Mapping[str, frozenset[str]] = field(default_factory=dict)
    merged: Mapping[str, str] = field(default_factory=dict)

    def key(self, name: str) -> str:
        return self.key_of_spelling(folded(name))

    def key_of_spelling(self, spelling: str) -> str:
        return self.merged.get(spelling) or plain_key(spelling)

    def extended(self, history: Sequence[Entry]) -> "Resolver":
        """Only the spellings that a new mention bears on are decided again."""
        spelt = ((folded(mention.name), mention) for mention in set(_mentions(history[self.size :])))
        new = [(spelling, m) for spelling, m in spelt if m not in self.mentions.get(spelling, ())]
        plain = {spelling: plain_key(spelling) for spelling, _ in new}
        grown = replace(
            self,
            size=len(history),
            mentions=_with(self.mentions, new),
            alike=_with(self.alike, ((key, spelling) for spelling, key in plain.items())),
        )
        near = {spelling for key in plain.values() for spelling in grown.alike[key]}
        shorts = [(short, s) for s in near for short, _ in short_forms(s, grown._types(s) - {"item"})]
        grown = replace(grown, longer=_with(self.longer, shorts))
        decided = {s: grown._decide(s) for s in near.union(dict(shorts)) if s in grown.mentions}
        return replace(grown, merged={s: key for s, key in {**self.merged, **decided}.items() if key})

    def _decide(self, spelling: str) -> str | None:
        """A short form takes the key of the only name that it can stand for."""
        keys = {
            self._kept_apart(longer) or plain_key(longer)
            for longer in self.longer.get(spelling, ())
            for short, kind in short_forms(longer, self._types(longer))
            if short == spelling and may_stand_for(self.mentions[spelling], kind)
        }
        return keys.pop() if len(keys) == 1 else self._kept_apart(spelling)

    def _kept_apart(self, spelling: str) -> str | None:
        has_namesake = (
            self._is_name(spelling) and sum(map(self._is_name, self.alike[plain_key(spelling)])) > 1
        )
        return f"={spelling}" if has_namesake else None

    def _is_name(self, spelling: str) -> bool:
        types = self._types(spelling)
        return not types.isdisjoint(UNINFLECTED_TYPES) and "concept" not in types

    def _types(self, spelling: str) -> set[str]:
        return {mention.type for mention in self.mentions[spelling]}


@dataclass(frozen=True, eq=False)
class Keys:
    """A resolver that remembers its answers, so that what is built on them can tell when one changes."""

    resolver: Resolver = field(default_factory=Resolver)
    _given: dict[str, str] = field(default_factory=dict)
    _spellings: set[str] = field(default_factory=set)

    def __call__(self, name: str) -> str:
        if name not in self._given:
            self._spellings.add(spelling := folded(name))
            self._given[name] = self.resolver.key_of_spelling(spelling)
        return self._given[name]

    def under(self, resolver: Resolver) -> "Keys | None":
        """A copy that goes on with a later resolver, unless that disagrees."""
        changes = self.resolver.merged.items() ^ resolver.merged.items()
        agrees = self._spellings.isdisjoint(spelling for spelling, _ in changes)
        return Keys(resolver, self._given.copy(), self._spellings.copy()) if agrees else None


def _mentions(entries: Iterable[Entry]) -> Iterator[Mention]:
    for entry in entries:
        yield from entry.mentions
        yield from (Mention(signal.target, "target") for signal in entry.extraction.signals)


def _with(index: Mapping[str, frozenset[T]], pairs: Iterable[tuple[str, T]]) -> Mapping[str, frozenset[T]]:
    new: dict[str, list[T]] = defaultdict(list)
    for key, value in pairs:
        new[key].append(value)
    return (
        {**index, **{key: index.get(key, frozenset()).union(own) for key, own in new.items()}}
        if new
        else index
    )

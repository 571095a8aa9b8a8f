"""Entity resolution: deciding which names in one history mean the same thing. In doubt, they stay apart."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from personagraph.extractors.entities import WORDS
from personagraph.graph.history import HistoryEntry, StatedMention
from personagraph.records import Mention
from personagraph.text.terms import folded, uninflected

T = TypeVar("T")

# For these types, a plural is a different name: Adam and Adams, Alien and Aliens.
PROPER_NAME_TYPES = ("person", "animal", "place", "item")
MIN_ACRONYM_LENGTH = 3

_COMPANY_SUFFIX = re.compile(r" (inc|corp|corporation|ltd|llc|plc|gmbh|co)$")
_SYNONYMS = {"movy": "film", "flick": "film"} | dict.fromkeys("cuisin cuisine dish meal".split(), "food")
_MEDIA = ("film", "food", "music")
_GENRES = "action,comedy,fantasy,horror,romance,sci fi,thriller,classical,jazz,pop".split(",")
_MAY_BE_PEOPLE = ("person", "name", "organization", "place")  # spaCy mistakes names that it does not know
_SMALL_WORDS = ("of", "the", "and", "for")


@dataclass(frozen=True, eq=False)
class Resolver:
    """Gives all the names of one thing the same key.

    A *spelling* is a name without case, accents or punctuation. Its key is its `_base_key`, unless
    `overrides` has another. `variants` lists the spellings with each base key, and `long_forms` the
    spellings that each short form may abbreviate.
    """

    size: int = 0
    mentions: Mapping[str, frozenset[Mention]] = field(default_factory=dict)
    variants: Mapping[str, frozenset[str]] = field(default_factory=dict)
    long_forms: Mapping[str, frozenset[str]] = field(default_factory=dict)
    overrides: Mapping[str, str] = field(default_factory=dict)

    def key(self, name: str) -> str:
        return self.key_of_spelling(folded(name))

    def key_of_spelling(self, spelling: str) -> str:
        return self.overrides.get(spelling) or _base_key(spelling)

    def extended(self, history: Sequence[HistoryEntry]) -> "Resolver":
        """The resolver with the new events. Only the spellings that they affect are resolved again."""
        pairs = ((folded(mention.name), mention) for mention in set(_mentions(history[self.size :])))
        new = [(spelling, m) for spelling, m in pairs if m not in self.mentions.get(spelling, ())]
        base_keys = {spelling: _base_key(spelling) for spelling, _ in new}
        variants = _add_pairs(self.variants, ((key, spelling) for spelling, key in base_keys.items()))
        grown = replace(self, size=len(history), mentions=_add_pairs(self.mentions, new), variants=variants)
        affected = {spelling for key in base_keys.values() for spelling in variants[key]}
        shorts = [(short, s) for s in affected for short, _ in _short_forms(s, grown._types(s) - {"item"})]
        grown = replace(grown, long_forms=_add_pairs(self.long_forms, shorts))
        resolved = {s: grown._override(s) for s in affected.union(dict(shorts)) if s in grown.mentions}
        return replace(grown, overrides={s: key for s, key in {**self.overrides, **resolved}.items() if key})

    def _override(self, spelling: str) -> str | None:
        """A short form takes the key of the name that it abbreviates, if there is exactly one."""
        keys = {
            self._separate_key(long_form) or _base_key(long_form)
            for long_form in self.long_forms.get(spelling, ())
            for short, kind in _short_forms(long_form, self._types(long_form))
            if short == spelling and _may_abbreviate(self.mentions[spelling], kind)
        }
        return keys.pop() if len(keys) == 1 else self._separate_key(spelling)

    def _separate_key(self, spelling: str) -> str | None:
        """A key of its own for a proper name that shares its base key with another."""
        proper_names = filter(self._is_proper_name, self.variants[_base_key(spelling)])
        return f"={spelling}" if self._is_proper_name(spelling) and len(list(proper_names)) > 1 else None

    def _is_proper_name(self, spelling: str) -> bool:
        types = self._types(spelling)
        return not types.isdisjoint(PROPER_NAME_TYPES) and "concept" not in types

    def _types(self, spelling: str) -> set[str]:
        return {mention.type for mention in self.mentions[spelling]}


@dataclass(frozen=True, eq=False)
class KeyCache:
    """Resolves names and remembers the keys, so that an index can tell when a key that it used changes."""

    resolver: Resolver = field(default_factory=Resolver)
    _keys: dict[str, str] = field(default_factory=dict)
    _spellings: set[str] = field(default_factory=set)

    def __call__(self, name: str) -> str:
        if name not in self._keys:
            self._spellings.add(spelling := folded(name))
            self._keys[name] = self.resolver.key_of_spelling(spelling)
        return self._keys[name]

    def with_resolver(self, resolver: Resolver) -> "KeyCache | None":
        """A copy that uses a newer resolver, or None if that changes a key already given out."""
        changes = self.resolver.overrides.items() ^ resolver.overrides.items()
        agrees = self._spellings.isdisjoint(spelling for spelling, _ in changes)
        return KeyCache(resolver, self._keys.copy(), self._spellings.copy()) if agrees else None


def _mentions(entries: Iterable[HistoryEntry]) -> Iterator[Mention]:
    for entry in entries:
        yield from entry.mentions
        yield from (Mention(signal.target, "target") for signal in entry.extraction.signals)


def _add_pairs(
    index: Mapping[str, frozenset[T]], pairs: Iterable[tuple[str, T]]
) -> Mapping[str, frozenset[T]]:
    new: dict[str, list[T]] = defaultdict(list)
    for key, value in pairs:
        new[key].append(value)
    changed = {key: index.get(key, frozenset()).union(values) for key, values in new.items()}
    return {**index, **changed} if changed else index


def _base_key(spelling: str) -> str:
    """The spelling in the singular, without a company suffix, and with one word for each medium."""
    start, _, last = uninflected(_COMPANY_SUFFIX.sub("", spelling)).rpartition(" ")
    return f"{start} {_SYNONYMS.get(last, last)}" if start else last


def _short_forms(spelling: str, types: set[str]) -> Iterator[tuple[str, str]]:
    """Each possible short form of a name, with its kind: a first name, a surname with a title, an acronym
    or a medium.
    """
    words = spelling.split()
    if len(words) < 2:
        return
    if "person" in types and len(words) <= 3 and words[0] not in WORDS["titles"]:
        yield words[0], "first name"
    if not types.isdisjoint(_MAY_BE_PEOPLE) and len(words) == 2 + (words[0] in WORDS["titles"]):
        yield from ((f"{title} {words[-1]}", "surname") for title in WORDS["titles"])
    initials = "".join(word[0] for word in words if word not in _SMALL_WORDS)
    if len(initials) >= MIN_ACRONYM_LENGTH:
        yield initials, "acronym"
    if (key := _base_key(spelling).rpartition(" "))[2] in _MEDIA and "item" not in types:
        yield key[0], key[2]


def _may_abbreviate(mentions: Collection[Mention], kind: str) -> bool:
    """Whether these mentions look like a short form of this kind."""
    match kind:
        case "acronym":
            return all(mention.name.removeprefix("the ").isupper() for mention in mentions)
        case "surname":
            return True
        case "first name":
            is_stated = any(isinstance(m, StatedMention) and m.type == "person" for m in mentions)
            return is_stated or all(mention.type in ("person", "name") for mention in mentions)
        case "food":  # "Thai" is Thai food, but a dog is not dog food
            return any(m.type in ("category", "target") and m.name.istitle() for m in mentions)
    return any(mention.type == "category" or folded(mention.name) in _GENRES for mention in mentions)

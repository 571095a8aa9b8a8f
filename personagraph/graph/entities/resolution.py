"""Entity resolution: deciding which names in one history mean the same thing. In doubt, they stay apart."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from personagraph.extractors.entities import WORDS
from personagraph.graph.history import EntityMention, HistoryEntry
from personagraph.records.archive import TRANSIENT
from personagraph.records.packed import Table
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
    mentions: Table[frozenset[EntityMention]] = field(default_factory=Table)
    variants: Table[frozenset[str]] = field(default_factory=Table)
    long_forms: Table[frozenset[str]] = field(default_factory=Table)
    overrides: Mapping[str, str] = field(default_factory=dict)
    spelled: dict[str, tuple[str, str]] = field(default_factory=dict, metadata=TRANSIENT)

    def key(self, name: str) -> str:
        spelling, base_key = self.spell(name)
        return self.overrides.get(spelling) or base_key

    def spell(self, name: str) -> tuple[str, str]:
        """The name's spelling and its base key, which are remembered."""
        if not (known := self.spelled.get(name)):
            known = self.spelled[name] = (spelling := folded(name)), _base_key(spelling)
        return known

    def extended(self, history: Sequence[HistoryEntry]) -> "Resolver":
        """The resolver with the new events. Only the spellings that they affect are resolved again."""
        pairs = ((self.spell(mention.name)[0], mention) for mention in set(_mentions(history[self.size :])))
        new = [(spelling, m) for spelling, m in pairs if m not in self.mentions.get(spelling, ())]
        base_keys = dict(self.spell(mention.name) for _, mention in new)
        variants = _add_pairs(self.variants, ((key, spelling) for spelling, key in base_keys.items()))
        grown = replace(self, size=len(history), mentions=_add_pairs(self.mentions, new), variants=variants)
        affected = {spelling for key in base_keys.values() for spelling in variants[key]}
        shorts = [(short, s) for s in affected for short, _ in _short_forms(s, grown._types(s) - {"item"})]
        grown = replace(grown, long_forms=_add_pairs(self.long_forms, shorts))
        resolved = {s: grown._override(s) for s in affected.union(dict(shorts)) if s in grown.mentions}
        if all(self.overrides.get(spelling) == key for spelling, key in resolved.items()):
            return grown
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
        if not self._is_proper_name(spelling):
            return None
        return (
            f"={spelling}" if sum(map(self._is_proper_name, self.variants[_base_key(spelling)])) > 1 else None
        )

    def _is_proper_name(self, spelling: str) -> bool:
        types = self._types(spelling)
        return not types.isdisjoint(PROPER_NAME_TYPES) and "concept" not in types

    def _types(self, spelling: str) -> set[str]:
        return {mention.type for mention in self.mentions[spelling]}


@dataclass(frozen=True, eq=False)
class KeyCache:
    """Resolves names and notes their spellings, so that an index can tell when a key that it used changes."""

    overrides: Mapping[str, str] = field(default_factory=dict)
    spellings: set[str] = field(default_factory=set)
    resolver: Resolver = field(default_factory=Resolver, metadata=TRANSIENT)

    def __call__(self, name: str) -> str:
        spelling, base_key = self.resolver.spell(name)
        self.spellings.add(spelling)
        return self.overrides.get(spelling) or base_key

    def with_resolver(self, resolver: Resolver) -> "KeyCache | None":
        """One that uses a newer resolver, or None if that changes a key already given out."""
        return None if self.changed_keys(resolver) else self.following(resolver)

    def following(self, resolver: Resolver) -> "KeyCache":
        """The two share their spellings. One too many only causes needless work."""
        return KeyCache(resolver.overrides, self.spellings, resolver)

    def changed_keys(self, resolver: Resolver) -> set[str]:
        """The old and the new key of each spelling that was used, and to which the resolver gives another."""
        both = self.overrides, resolver.overrides
        changed = (
            {spelling for spelling, _ in both[0].items() ^ both[1].items()}
            if both[0] is not both[1]
            else set()
        )
        return {
            own.get(spelling) or _base_key(spelling) for spelling in changed & self.spellings for own in both
        }


def _mentions(entries: Iterable[HistoryEntry]) -> Iterator[EntityMention]:
    for entry in entries:
        yield from entry.mentions
        yield from (EntityMention(signal.target, "target") for signal in entry.extraction.signals)


def _add_pairs(index: Table[frozenset[T]], pairs: Iterable[tuple[str, T]]) -> Table[frozenset[T]]:
    new: dict[str, list[T]] = defaultdict(list)
    for key, value in pairs:
        new[key].append(value)
    return index | {key: index.get(key, frozenset()).union(values) for key, values in new.items()}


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


def _may_abbreviate(mentions: Collection[EntityMention], kind: str) -> bool:
    """Whether these mentions look like a short form of this kind."""
    match kind:
        case "acronym":
            return all(mention.name.removeprefix("the ").isupper() for mention in mentions)
        case "surname":
            return True
        case "first name":
            is_stated = any(m.is_stated and m.type == "person" for m in mentions)
            return is_stated or all(mention.type in ("person", "name") for mention in mentions)
        case "food":  # "Thai" is Thai food, but a dog is not dog food
            return any(m.type in ("category", "target") and m.name.istitle() for m in mentions)
    return any(mention.type == "category" or folded(mention.name) in _GENRES for mention in mentions)

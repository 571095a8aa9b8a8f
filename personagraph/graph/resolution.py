"""Deciding, cautiously, which names in one history are the same thing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from personagraph.records import Mention
from personagraph.text.phrases import folded, uninflected

# A plural is another name altogether: Adam and Adams, Alien and Aliens.
UNINFLECTED_TYPES = ("person", "place", "item")
SHORTEST_ACRONYM = 3

_COMPANY_SUFFIX = re.compile(r" (inc|corp|corporation|ltd|llc|plc|gmbh|co)$")
_SYNONYMS = {
    "movy": "film",
    "flick": "film",
    "cuisin": "food",
    "cuisine": "food",
    "dish": "food",
    "meal": "food",
}
_MEDIA = ("film", "food", "music")
_GENRES = (
    "action",
    "comedy",
    "fantasy",
    "horror",
    "romance",
    "sci fi",
    "thriller",
    "classical",
    "jazz",
    "pop",
)
_SMALL_WORDS = ("of", "the", "and", "for")


@dataclass(frozen=True)
class Resolver:
    """Gives one key to the names of one thing. `merged` holds what spelling alone does not settle."""

    merged: Mapping[str, str]

    def key(self, name: str) -> str:
        spelling = folded(name)
        return self.merged.get(spelling) or _plain_key(spelling)


def resolve(mentions: Iterable[Mention]) -> Resolver:
    by_spelling: dict[str, list[Mention]] = defaultdict(list)
    for mention in set(mentions):
        by_spelling[folded(mention.name)].append(mention)
    types = {spelling: {mention.type for mention in found} for spelling, found in by_spelling.items()}
    merged = dict(_kept_apart(types))
    longer: dict[str, set[str]] = defaultdict(set)
    for spelling in types:
        for short, wanted in _short_forms(spelling, types[spelling]):
            if short in types and _may_stand_for(by_spelling[short], wanted):
                longer[short].add(merged.get(spelling) or _plain_key(spelling))
    return Resolver(merged | {short: keys.pop() for short, keys in longer.items() if len(keys) == 1})


def _plain_key(spelling: str) -> str:
    start, _, last = uninflected(_COMPANY_SUFFIX.sub("", spelling)).rpartition(" ")
    return f"{start} {_SYNONYMS.get(last, last)}" if start else last


def _kept_apart(types: Mapping[str, set[str]]) -> Iterator[tuple[str, str]]:
    names = [
        spelling
        for spelling, seen in types.items()
        if not seen.isdisjoint(UNINFLECTED_TYPES) and "concept" not in seen
    ]
    by_key: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_key[_plain_key(name)].append(name)
    return ((name, f"={name}") for alike in by_key.values() if len(alike) > 1 for name in alike)


def _short_forms(spelling: str, types: set[str]) -> Iterator[tuple[str, str]]:
    """What might be short for this name, and what kind of short form that is."""
    words = spelling.split()
    if len(words) < 2:
        return
    if "person" in types and len(words) <= 3:
        yield words[0], "first name"
    initials = "".join(word[0] for word in words if word not in _SMALL_WORDS)
    if len(initials) >= SHORTEST_ACRONYM:
        yield initials, "acronym"
    if (key := _plain_key(spelling).rpartition(" "))[2] in _MEDIA and "item" not in types:
        yield key[0], key[2]


def _may_stand_for(mentions: list[Mention], kind: str) -> bool:
    match kind:
        case "acronym":
            return all(mention.name.removeprefix("the ").isupper() for mention in mentions)
        case "first name":
            return all(mention.type in ("person", "name") for mention in mentions)
        case "food":  # "Thai" is Thai food, but a dog is not dog food
            return any(
                mention.type in ("category", "target") and mention.name.istitle() for mention in mentions
            )
    return any(mention.type == "category" or folded(mention.name) in _GENRES for mention in mentions)

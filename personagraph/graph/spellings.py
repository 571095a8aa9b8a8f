"""What the spelling of a name says of the other names that the same thing may have."""

import re
from collections.abc import Collection, Iterator

from personagraph.records import Mention
from personagraph.text.phrases import folded, uninflected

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


def plain_key(spelling: str) -> str:
    start, _, last = uninflected(_COMPANY_SUFFIX.sub("", spelling)).rpartition(" ")
    return f"{start} {_SYNONYMS.get(last, last)}" if start else last


def short_forms(spelling: str, types: set[str]) -> Iterator[tuple[str, str]]:
    """What might be short for this name, and what kind of short form that is."""
    words = spelling.split()
    if len(words) < 2:
        return
    if "person" in types and len(words) <= 3:
        yield words[0], "first name"
    initials = "".join(word[0] for word in words if word not in _SMALL_WORDS)
    if len(initials) >= SHORTEST_ACRONYM:
        yield initials, "acronym"
    if (key := plain_key(spelling).rpartition(" "))[2] in _MEDIA and "item" not in types:
        yield key[0], key[2]


def may_stand_for(mentions: Collection[Mention], kind: str) -> bool:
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

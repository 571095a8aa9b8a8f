"""Comparing the values of facts by their words, and by what is known of kinds and places.

Nothing is compared by similarity, so vitamin C and vitamin D stay apart.
"""

import re
import tomllib
from importlib.resources import files

from personagraph.extractors.statements.roles import role_of
from personagraph.text.terms import STOPWORDS, folded, phrase_key, stems, terms, uninflected, words

_KNOWN = tomllib.loads(files(__package__).joinpath("values.toml").read_text(encoding="utf-8"))


def _keys(listed: str) -> list[str]:
    return [phrase_key(name) for name in listed.split(",") if name.strip()]


def _parents(table: dict[str, str]) -> dict[str, frozenset[str]]:
    parents: dict[str, frozenset[str]] = {}
    for names, members in table.items():
        for member in _keys(members):
            parents[member] = parents.get(member, frozenset()).union(_keys(names))
    return parents


_KINDS, _PLACES = _parents(_KNOWN["kinds"]), _parents(_KNOWN["places"])
_REGIONS = {key: frozenset(_keys(names)) for names in _KNOWN["places"] for key in _keys(names)}
_ROLES: dict[str, list[str]] = {
    word: roles.split() for words, roles in _KNOWN["roles"].items() for word in words.split()
}
_COUNTRIES: dict[str, str] = {
    phrase_key(name): names.strip().partition("/")[0]
    for names in _KNOWN["countries"].split(",")
    for name in names.split("/")
}
_OWN_ACTIVITIES = frozenset(_keys(_KNOWN["separate_activities"]))
_PLAN_WORDS = frozenset(stems(_KNOWN["plan_words"].split()))
_PREPARING = frozenset(stems(_KNOWN["preparing"].split()))
_STAYING = frozenset(stems("move relocate live study emigrate".split()))
_VISITING = frozenset(stems("visit went trip travelled flew".split()))
_EMPTY_WORDS = re.compile(
    r"(?i)^(?:play(?:ing)?|doing|practi[sc]ing|going(?! (?:to|out|on)\b)|listening to) (?:the )?(?=\w)"
    r"|(?<=\w) (?:class(?:es)?|lessons?|practice|sessions?)$"
)

ORGANIZATIONS = frozenset(["works_at", "studies_at", "studied_at"])
# A value of these relations may be cut short at its end: "Austin, Texas" and "Stanford University".
NAMES = ORGANIZATIONS.union("is_named lives_in comes_from born_in grew_up_in visited takes".split())
# A value of these may be left without its modifiers: "ICU nurse" and "type 2 diabetes".
NOUNS = ORGANIZATIONS.union("works_as studies has_condition has_pet owns uses takes".split())
# With these words, a withdrawal means the one value that holds: "I came off my meds".
ANY_VALUE = frozenset(_keys(_KNOWN["any_value"]))


class Value:
    """A fact's value, in the forms that comparing needs."""

    def __init__(self, text: str) -> None:
        self.text, self.key = text, phrase_key(text)
        self.words, self.terms, self.kinds = (
            list(map(uninflected, self.key.split())),
            frozenset(terms(text)),
            kinds_of(text),
        )
        self.plan_terms = self.terms - _PLAN_WORDS or self.terms
        self.activities = [activity_key(text), *general_activities(text)]
        # Two values that are the same, or of which one carries out the other, share one of these.
        self.index_terms = sorted({*self.terms, *self.kinds, *self.words[-1:]})

    def is_same(self, other: "Value", relation: str) -> bool:
        """Whether the two name one thing, though perhaps one says more of it."""
        if relation == "plans":
            fewer, more = sorted((self.plan_terms, other.plan_terms), key=len)
            return bool(fewer) and fewer <= more and 2 * len(fewer) >= len(more)
        short, long = sorted((self, other), key=lambda value: len(value.words))
        if relation == "practises":
            return short.activities[0] in long.activities
        size, is_capitalized = len(short.words), short.text[:1].isupper()
        if long.words[:size] == short.words:
            return relation in NAMES or (is_capitalized and relation in ("owns", "uses"))
        if long.words[-size:] == short.words:  # York is the University of York, but not New York
            return relation in NOUNS and not (
                relation in ORGANIZATIONS and is_capitalized and "of" not in long.words
            )
        return relation in NOUNS and (self.key in other.kinds or other.key in self.kinds)

    def detail(self, relation: str) -> tuple[int, int]:
        """Of two values for one thing, the greater is shown: the more exact, but the more general hobby."""
        return (0, -len(self.words)) if relation == "practises" else (len(self.kinds), len(self.words))

    def fulfils(self, plan: "Value", relation: str) -> bool:
        """Whether this, in a relation, shows the plan done. A visit or a deed may name only half of it."""
        is_visit = relation == "visited" or not self.terms.isdisjoint(_VISITING)
        if (self.terms - plan.terms) & _PREPARING or (is_visit and plan.terms & _STAYING):
            return False
        needed = len(plan.plan_terms) / 2 if relation in ("did", "visited") else len(plan.plan_terms)
        return len(plan.plan_terms & self.terms) >= max(needed, 1)


def kinds_of(value: str) -> frozenset[str]:
    """What the value is a kind of: a Honda Civic is a car, but a Honda jacket is not."""
    parts = folded(value).split()
    endings = (uninflected(" ".join(parts[start:])) for start in range(len(parts)))
    brand = parts[:1] if value.istitle() or any(map(str.isdigit, value)) else []
    return frozenset().union(*(_KINDS.get(key, ()) for key in (*endings, *brand)))


def roles_within(word: str) -> list[str]:
    """The roles that a word for people covers: siblings are brothers and sisters."""
    return _ROLES.get(role_of(word), [])


def country_of(place: str) -> str | None:
    """The country that a place is or lies in, if that is known."""
    for key in map(phrase_key, place.split(",")):
        if found := [_COUNTRIES[each] for each in (key, *sorted(_regions_around(key))) if each in _COUNTRIES]:
            return found[0]
    return None


def activity(phrase: str) -> str:
    """The phrase without words that add nothing: "playing volleyball" and "volleyball practice"."""
    rest = _EMPTY_WORDS.sub("", phrase)
    return rest if STOPWORDS.isdisjoint(words(rest)[:1]) else phrase


def activity_key(phrase: str) -> str:
    """Among activities, "hikes" and "hiking" are one. Among other things, fish is not fishing."""
    return " ".join(stems(words(phrase)))


def general_activities(phrase: str) -> list[str]:
    """The keys of what an activity may be a variety of. Table tennis is no tennis, nor is a name one."""
    parts = words(phrase)
    is_own = phrase_key(phrase) in _OWN_ACTIVITIES or not phrase.islower() or not STOPWORDS.isdisjoint(parts)
    return [] if is_own else [activity_key(" ".join(parts[start:])) for start in range(1, len(parts))]


def may_be_one_home(first: str, second: str, is_move: bool) -> bool:
    """Whether one place is within the other. An unknown town may be in any region, unless one moved."""
    keys = [phrase_key(value.partition(",")[0]) for value in (first, second)]
    for inner, outer in (keys, keys[::-1]):
        if outer in _REGIONS:
            around = _regions_around(inner)
            if outer in around or not (around or is_move):
                return True
    return False


def _regions_around(key: str) -> frozenset[str]:
    parents = _PLACES.get(key, frozenset()).union(
        *(_PLACES.get(alias, ()) for alias in _REGIONS.get(key, ()))
    )
    return parents.union(_REGIONS.get(key, ()), *map(_regions_around, parents))

"""Whether a text offers what a user must avoid or dislikes. It goes by words, and knows common foods."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from personagraph.records import Preference
from personagraph.text.terms import stems, terms, words

_LISTS = tomllib.loads(files(__package__).joinpath("restrictions.toml").read_text(encoding="utf-8"))
KINDS, ABSENT_BEFORE, ABSENT_AFTER, IMITATIONS, INEDIBLE = (
    frozenset(stems(_LISTS[name].split()))
    for name in ("kinds", "absent_before", "absent_after", "imitations", "inedible")
)
# How many words back a "no" or a "without" reaches.
REACH = 4

_CLAUSE_END = re.compile(r"[.,;:!?()\n]|\b(?:but|with|try)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Restriction:
    """A text breaks it with all the terms of `phrase`, or with any of `foods` unless it says `assurance`."""

    preference: Preference
    phrase: frozenset[str]
    foods: frozenset[str]
    assurance: str

    def is_broken_by(self, text: str, tags: Sequence[str] = ()) -> bool:
        if self.foods and not INEDIBLE.isdisjoint(terms(" ".join(tags))):
            return False
        clauses = [stems(words(clause)) for clause in _CLAUSE_END.split("\n".join([text, *tags]))]
        if self.phrase and any(self.phrase <= {term for term, _ in _offered(c)} for c in clauses):
            return True
        if any(_assures(clause, self.assurance) for clause in clauses):
            return False
        return any(
            term in self.foods and (before in self.foods or before not in IMITATIONS or self._is_plant(term))
            for clause in clauses
            for term, before in _offered(clause)
        )

    def _is_plant(self, term: str) -> bool:
        """Only animal foods are imitated: "almond milk" is no milk, but "coconut cashews" are cashews."""
        return term not in _foods(_LISTS["diets"]["vegan"])


def restrictions(preferences: Iterable[Preference]) -> list[Restriction]:
    """For the dislikes among these, and for the required diets that are known."""
    found = (_restriction(preference) for preference in preferences)
    return [each for each in found if each.phrase or each.foods]


def telling_terms(target: str) -> list[str]:
    """The target's terms, without those that only name its kind."""
    own = terms(target)
    return [term for term in own if term not in KINDS] or own


def _restriction(preference: Preference) -> Restriction:
    own = telling_terms(preference.target)
    name = " ".join(term for term in own if term != "free")
    if preference.polarity == "dislike" or (preference.constraint and "free" in own):
        foods = next((_foods(key) for key in _LISTS["foods"] if _as_terms(key) == name), frozenset[str]())
        return Restriction(preference, frozenset(name.split()), foods, f"{name} free")
    diets = (ruled_out for key, ruled_out in _LISTS["diets"].items() if f" {_as_terms(key)} " in f" {name} ")
    return Restriction(preference, frozenset(), _foods(" ".join(diets) * preference.constraint), name)


def _foods(names: str) -> frozenset[str]:
    found: set[str] = set()
    pending = names.split()
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _LISTS["foods"].get(name, "").split()
    return frozenset(stems(list(found)))


def _as_terms(key: str) -> str:
    return " ".join(stems(key.split("_")))


def _offered(clause: list[str]) -> Iterator[tuple[str, str]]:
    """Each term that is not said to be absent, with the one before it."""
    for place, term in enumerate(clause):
        before = [t for t in clause[max(place - REACH, 0) : place] if t != "free"]
        free_of = "free of" in " ".join(clause[max(place - REACH, 0) : place])
        if (
            not free_of
            and ABSENT_BEFORE.isdisjoint(before)
            and ABSENT_AFTER.isdisjoint(clause[place + 1 :][:1])
        ):
            yield term, clause[place - 1] if place else ""


def _assures(clause: list[str], assurance: str) -> bool:
    """ "Gluten-free pasta" and "vegan lasagne" are taken at their word; "not vegan" is not."""
    first = assurance.partition(" ")[0]
    return f" {assurance} " in f" {' '.join(clause)} " and ABSENT_BEFORE.isdisjoint(
        term for term in clause[: clause.index(first)] if term != "free"
    )

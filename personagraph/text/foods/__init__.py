"""The tables of foods and diets: what each food is and usually holds, and what each diet rules out."""

import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from personagraph.text.terms import words

MAX_NAME_WORDS = 4


@dataclass
class Food:
    """A food by its first name. It is a kind of each of `parents`, and as a rule holds the `usual` ones."""

    name: str
    parents: list[str] = field(default_factory=list)
    usual: list[str] = field(default_factory=list)


class Substitute(NamedTuple):
    """One of the `forms`, after one of the `makers`, is made of that `instead` of the usual: "oat milk"."""

    instead: str
    forms: Collection[str]
    makers: Collection[str]


def _names(text: str) -> list[str]:
    return [name for part in text.split(",") if (name := part.strip())]


def _spellings(name: str) -> list[str]:
    return [name, f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies" if name.endswith("y") else name]


def _read_foods() -> tuple[dict[str, Food], frozenset[str]]:
    """Each food by every spelling, and the spellings that also mean something else."""
    foods, ambiguous = dict[str, Food](), set[str]()
    lines = files(__package__).joinpath("foods.txt").read_text(encoding="utf-8").splitlines()
    for line in (line for line in lines if line and not line.startswith("#")):
        named, _, usual = line.partition(":")
        named, _, parents = named.partition("=")
        for entry in map(_names, named.split("|")):
            names = [name.rstrip("?") for name in entry]
            food = foods.get(names[0]) or Food(names[0])
            food.parents += _names(parents)
            food.usual += _names(usual)
            foods |= {spelling: food for name in names for spelling in _spellings(name)}
            ambiguous.update(s for name in entry if name.endswith("?") for s in _spellings(name[:-1]))
    return foods, frozenset(ambiguous)


def _table(name: str) -> dict[str, frozenset[str]]:
    rows = ((key, frozenset(_names(value))) for keys, value in _TABLES[name].items() for key in _names(keys))
    return {spelling: value for key, value in rows for spelling in _spellings(key)}


def _listed(text: str) -> frozenset[str]:
    return frozenset(spelling for name in _names(text) for spelling in _spellings(name))


_TABLES = tomllib.loads(files(__package__).joinpath("diets.toml").read_text(encoding="utf-8"))

FOODS, AMBIGUOUS = _read_foods()
DIETS, IMPLIED, LABELS = map(_table, ("diets", "implied", "labels"))
EXCLUSIVE_DIETS = tuple(_names(_TABLES["exclusive"]))
AVOIDED = _listed(_TABLES["avoided"])
ALLERGENS, FAMILIES = (frozenset(_names(_TABLES[name])) for name in ("allergens", "families"))
SUBSTITUTES = tuple(
    Substitute(each["instead"], _listed(each["forms"]), _listed(each["makers"]))
    for each in _TABLES["substitutes"]
)


def plain_words(text: str) -> list[str]:
    """The words as the tables spell them: "shepherd's pie" is "shepherd pie"."""
    return [word for word in words(text) if word != "s"]


def find_names(tokens: Sequence[str], *tables: Mapping[str, object]) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the spelling of each name that the tables have. The longest counts."""
    start = 0
    while start < len(tokens):
        ends = range(min(start + MAX_NAME_WORDS, len(tokens)), start, -1)
        names = ((end, " ".join(tokens[start:end])) for end in ends)
        end, name = next(((end, n) for end, n in names if any(n in table for table in tables)), (0, ""))
        if name:
            yield start, end, name
        start = max(end, start + 1)


@cache
def kinds_of(name: str) -> frozenset[str]:
    """The food, and all that it is a kind of: cheddar is cheese and dairy."""
    food = FOODS[name]
    return frozenset([food.name]).union(*map(kinds_of, food.parents))


def contents(name: str, without: Collection[str], *, usual: bool) -> set[str]:
    """All that a food is and, with `usual`, that it usually holds, if it is made `without` some foods."""
    found, pending = set[str](), [name]
    while pending:
        food = FOODS[pending.pop()]
        if food.name not in found and food.name not in without:
            found.add(food.name)
            pending += [*food.parents, *(food.usual if usual else ())]
    return {each for each in found if kinds_of(each).isdisjoint(without)}

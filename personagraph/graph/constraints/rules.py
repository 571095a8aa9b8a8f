"""The rule that follows from a limit or a dislike, and on what ground an offer breaks it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from personagraph.graph.constraints.offers import WORDS, Clause, Named, Offer, freed_by
from personagraph.graph.descriptions import attitude
from personagraph.records import Preference
from personagraph.text.foods import (
    ALLERGENS,
    AVOIDED,
    DIETS,
    FAMILIES,
    FOODS,
    IMPLIED,
    SUBSTITUTES,
    contents,
    find_names,
    kinds_of,
    plain_words,
)
from personagraph.text.terms import STOPWORDS, stems, terms

NAMES = "it names"

_FILLERS = frozenset(stems(list(WORDS["fillers"])))


@dataclass(frozen=True)
class Rule:
    """An offer breaks it with any of `foods` or, if there are none, with all the stems of `phrase`.

    Attributes:
        statement: Whose it is, and what: "the user must avoid peanuts".
        name: A claim by this name meets it: "vegan", or "lactose" in "lactose-free".
        is_hard: Whether what a dish usually holds counts too. For a mere dislike it does not.
    """

    statement: str
    name: str
    phrase: frozenset[str]
    foods: frozenset[str]
    is_hard: bool

    def ground(self, offer: Offer) -> str | None:
        """Why the offer breaks the rule, if it does.

        A claim such as "peanut-free" outranks what is listed or named, and that outranks what is usual.
        """
        if self._is_met_by(offer.claims) or (self.foods and offer.is_food is False):
            return None
        sources = [
            *((f"its {name} list", c) for name, c in offer.listed),
            *((NAMES, c) for c in offer.clauses),
        ]
        sources = [(lead, clause) for lead, clause in sources if not self._is_met_by(clause.claims)]
        if not self.foods:
            return next((f"{lead} {self.name}" for lead, clause in sources if self._has_phrase(clause)), None)
        return next(chain(self._named(offer, sources), self._warned(offer), self._usual(offer)), None)

    def _is_met_by(self, claims: frozenset[str]) -> bool:
        return bool(claims) and stems(self.name.split()) in (stems(claim.split()) for claim in claims)

    def _has_phrase(self, clause: Clause) -> bool:
        window = len(self.phrase) + 1
        return any(self.phrase <= {*clause.terms[at : at + window]} for at in range(len(clause.terms)))

    def _named(self, offer: Offer, sources: list[tuple[str, Clause]]) -> Iterator[str]:
        for lead, clause in sources:
            freed = freed_by(offer.claims | clause.claims)
            for food in clause.foods:
                without = freed | food.instead | (_unlisted(offer, food) if lead == NAMES else set())
                if self.foods & contents(food.spelling, without, usual=False) or self._may_be(food, without):
                    yield f"{lead} {food.spelling}"

    def _warned(self, offer: Offer) -> Iterator[str]:
        """What does not suit a vegetarian does not suit a vegan. It may suit somebody who avoids pork."""
        for name in offer.warnings if self.is_hard else ():
            ruled_out = DIETS.get(name) or _avoided(name, True)
            is_family = name in FOODS and self._may_be(Named(name, frozenset()), frozenset())
            if is_family or all(self.foods & kinds_of(food) for food in ruled_out):
                yield f"it is marked as not suitable ({name})"

    def _may_be(self, food: Named, without: frozenset[str]) -> bool:
        """Whether the text names only a family, of which a member is ruled out."""
        family = FOODS[food.spelling].name
        members = (kinds_of(each) for each in self.foods if self.is_hard and family in FAMILIES)
        return any(family in kinds and kinds.isdisjoint(without) for kinds in members)

    def _usual(self, offer: Offer) -> Iterator[str]:
        """Whatever the text claims, leaves out or replaces speaks against the usual recipe."""
        listed = [clause for _, clause in offer.listed]
        claims = offer.claims.union(*(clause.claims for clause in offer.clauses))
        if not self.is_hard or self._is_met_by(claims):
            return
        freed = freed_by(claims).union(*(clause.absent for clause in (*listed, *offer.clauses)))
        freed = freed.union(*(food.instead for clause in offer.clauses for food in clause.foods))
        freed |= ALLERGENS if offer.lists_allergens else set()
        for clause in listed if offer.lists_ingredients else (*listed, *offer.clauses):
            for food in clause.foods if not self._is_met_by(clause.claims) else ():
                without = freed | freed_by(clause.claims) | food.instead
                if held := self.foods & contents(food.spelling, without, usual=True):
                    yield f"there is usually {min(held)} in {food.spelling}"


class Breach(NamedTuple):
    rule: Rule
    ground: str

    def __str__(self) -> str:
        return f"{self.rule.statement}, and {self.ground}"

    @property
    def is_named(self) -> bool:
        return self.ground.startswith(NAMES)


def breaches(rules: Iterable[Rule], offer: Offer) -> Iterator[Breach]:
    return (Breach(rule, ground) for rule in rules if (ground := rule.ground(offer)))


def own_rules(preferences: Iterable[Preference]) -> list[Rule]:
    """The rules from the user's dislikes, and from the diets that they require."""
    made = (
        make_rule(f"the user {attitude(p)} {p.target}", p.target, p.polarity == "like", p.constraint)
        for p in preferences
        if p.constraint or p.polarity == "dislike"
    )
    return [rule for rule in made if rule]


def make_rule(statement: str, target: str, is_required: bool, is_hard: bool) -> Rule | None:
    """None for a requirement that rules out no food, such as "step-free access"."""
    tokens = plain_words(target)
    telling = [w for w, stem in zip(tokens, stems(tokens), strict=True) if stem not in _FILLERS]
    name = " ".join(w for w in telling if w not in STOPWORDS and w != "free")
    foods = (
        _required(tokens) if is_required else _avoided(" ".join(tokens), is_hard) or _avoided(name, is_hard)
    )
    phrase = frozenset(() if is_required else distinctive_terms(target))
    return Rule(statement, name or target, phrase, foods, is_hard) if foods or phrase else None


def distinctive_terms(target: str) -> list[str]:
    """The target's terms, without those that only name its kind."""
    target_terms = terms(target)
    return [term for term in target_terms if term not in _FILLERS] or target_terms


def _avoided(name: str, is_hard: bool) -> frozenset[str]:
    """To be allergic to milk rules out cheese, but to dislike milk does not."""
    if is_hard and (name in AVOIDED or name in IMPLIED):
        return DIETS.get(name) or frozenset().union(*(_avoided(each, True) for each in IMPLIED[name]))
    food = FOODS.get(name)
    return frozenset([food.name] if food and (is_hard or food.parents or food.name in name) else [])


def _required(tokens: list[str]) -> frozenset[str]:
    """What the diets among these words rule out, and the foods in "nut-free" or "no pork"."""
    is_negative = not {"free", "no", "without"}.isdisjoint(tokens)
    found = (
        _avoided(name, True) if name in IMPLIED or name not in DIETS else DIETS[name]
        for *_, name in find_names(tokens, DIETS, IMPLIED, FOODS)
        if is_negative or name in DIETS or name in IMPLIED
    )
    return frozenset().union(*found)


def _unlisted(offer: Offer, food: Named) -> set[str]:
    """A "sausage" or a "milk" is made of whatever the item's lists say."""
    replaceable = {each.instead for each in SUBSTITUTES if food.spelling in each.forms}
    if offer.lists_ingredients:
        return replaceable
    return replaceable & ALLERGENS if offer.lists_allergens else set()

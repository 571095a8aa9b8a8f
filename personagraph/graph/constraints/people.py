"""Other people's limits, and whether a request is about them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from personagraph.extractors.statements.roles import ROLES, fits_pronoun, is_name, role_of, usual_word
from personagraph.graph.constraints.offers import LISTS, WORDS
from personagraph.graph.constraints.rules import Rule, make_rule
from personagraph.graph.facts.relations import is_companion
from personagraph.records import Fact
from personagraph.records.extraction import THE_USER
from personagraph.text.foods import plain_words

LIMIT_VERBS = {"avoids": "must avoid", "requires": "requires"}

_PRONOUNS = frozenset("he him his she her".split())
_GROUPS = {word: roles.split() for words, roles in LISTS["groups"].items() for word in words.split()}


class Limit(NamedTuple):
    """An `avoids` or `requires` fact, and what its subject is to the user. A pet has its kind first."""

    fact: Fact
    roles: Sequence[str]

    def __str__(self) -> str:
        """As in "the user's son Leo must avoid peanuts"."""
        who = "the user" if self.fact.subject == THE_USER else self.fact.subject
        if self.roles and self.fact.subject != THE_USER:
            who = (
                f"the user's {self.roles[0].replace('_', '-')} {who}" if is_name(who) else f"the user's {who}"
            )
        return f"{who} {LIMIT_VERBS[self.fact.relation]} {self.fact.value}"


def find_limits(facts: Sequence[Fact]) -> list[Limit]:
    return [Limit(fact, _roles(fact.subject, facts)) for fact in facts if fact.relation in LIMIT_VERBS]


def rules_for_others(limits: Sequence[Limit], request: str) -> list[Rule]:
    """The rules of those whom the request is about: by name, role or pronoun, or as the household."""
    asked = {form for word in plain_words(request) for form in (word, usual_word(word))} if limits else set()
    names_somebody = not asked.isdisjoint(ROLES) or any(_is_named(limit, asked) for limit in limits)
    meant = (
        limit for limit in limits if _is_meant(limit, asked, () if names_somebody else asked & _PRONOUNS)
    )
    made = (make_rule(str(each), each.fact.value, each.fact.relation == "requires", True) for each in meant)
    return [rule for rule in made if rule]


def _is_meant(limit: Limit, asked: set[str], pronouns: Collection[str]) -> bool:
    """Somebody whose role is not known may belong to the household, so they count there."""
    roles = {form for role in limit.roles for form in (role, role.partition("_")[0])}
    is_outsider = not roles.isdisjoint(WORDS["outsiders"]) or "'s " in limit.fact.subject
    return (
        limit.fact.subject == THE_USER
        or _is_named(limit, asked)
        or not asked.isdisjoint(roles)
        or any(not roles.isdisjoint(_GROUPS.get(word, ())) for word in asked)
        or (not is_outsider and not asked.isdisjoint(WORDS["household"]))
        or any(all(fits_pronoun(role, pronoun) for role in roles) for pronoun in pronouns)
    )


def _is_named(limit: Limit, asked: set[str]) -> bool:
    return is_name(limit.fact.subject) and not asked.isdisjoint(plain_words(limit.fact.subject))


def _roles(person: str, facts: Sequence[Fact]) -> list[str]:
    own = (f for f in facts if (f.subject, f.value) == (THE_USER, person) and is_companion(f.relation))
    roles = [fact.relation.removeprefix("has_") for fact in own]
    kinds = (f.value for f in facts if (f.subject, f.relation) == (person, "is_a") and "pet" in roles)
    return list(dict.fromkeys([*map(role_of, kinds if is_name(person) else [person]), *roles]))

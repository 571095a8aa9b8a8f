"""Expanding a question from the user's own facts: "my brother" is Tomas."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from personagraph.graph.facts import DEED, FAVOURITE
from personagraph.records import Fact
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import Vectors
from personagraph.text.terms import STOPWORDS, terms, words

# "Bike" and "bicycle" reach this cosine; "brother" and "sister" do not.
SYNONYMS = 0.8

# How a question may refer to the value of a relation.
ROLES = {
    "lives_in": ("city", "town", "village"),
    "comes_from": ("hometown", "homeland"),
    "born_in": ("birthplace",),
    "grew_up_in": ("hometown",),
    "works_at": ("employer", "company", "workplace"),
    "works_as": ("profession", "occupation"),
    "studies_at": ("school", "university", "college"),
    "studied_at": ("school", "university", "college"),
    "has_pet": ("pet",),
    "has_mother": ("mum", "mom"),
    "has_father": ("dad",),
    "has_wife": ("spouse", "partner"),
    "has_husband": ("spouse", "partner"),
    "has_spouse": ("wife", "husband", "partner"),
}

_OWNED = re.compile(r"\b(?:my|our) ([\w-]+(?: [\w-]+){0,2})", re.IGNORECASE)


class Bridge(NamedTuple):
    """The question's `word` stands for `name`, by this fact."""

    word: str
    name: str
    fact: Fact


def find_bridges(
    query: str, facts: Sequence[Fact], owner: str | None, embed: Callable[[Sequence[str]], Vectors]
) -> list[Bridge]:
    """`owner` is the speaker whom "my" means, if that is not the user."""
    owned = list(
        dict.fromkeys(w for phrase in _OWNED.findall(query) for w in words(phrase) if w not in STOPWORDS)
    )
    roles = list(_roles(facts, owner or THE_USER)) if owned else []
    if not roles:
        return []
    closeness = embed(owned) @ embed([role for role, _ in roles]).T
    bridges = (
        Bridge(word, fact.value, fact)
        for word, cosines in zip(owned, closeness, strict=True)
        for (role, fact), cosine in zip(roles, cosines, strict=True)
        if (cosine >= SYNONYMS or terms(role) == terms(word))
        and (not fact.relation.startswith(FAVOURITE) or "favo" in query.lower())
    )
    return list({bridge.name: bridge for bridge in bridges}.values())


def _roles(facts: Sequence[Fact], owner: str) -> Iterator[tuple[str, Fact]]:
    kinds = {fact.subject: fact.value for fact in facts if fact.relation == "is_a"}
    for fact in (fact for fact in facts if fact.subject == owner and fact.relation != DEED):
        stated = fact.relation.rpartition("_")[2] if fact.relation.startswith(("has_", FAVOURITE)) else None
        is_named = fact.value != stated and (fact.relation not in ("has_pet", "owns") or fact.value in kinds)
        roles = [*ROLES.get(fact.relation, ()), stated, kinds.get(fact.value, "").rpartition(" ")[2]]
        yield from ((role, fact) for role in dict.fromkeys(roles) if role and is_named)

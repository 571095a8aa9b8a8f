"""Query expansion from the user's own facts: "my brother" adds "Tomas"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from personagraph.graph.facts import DID, FAVOURITE_PREFIX
from personagraph.models.embedders import Embed
from personagraph.records import Fact
from personagraph.records.extraction import THE_USER
from personagraph.text.terms import STOPWORDS, terms, words

# "Bike" and "bicycle" reach this cosine; "brother" and "sister" do not.
SYNONYM_COSINE = 0.8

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

_POSSESSED = re.compile(r"\b(?:my|our) ([\w-]+(?: [\w-]+){0,2})", re.IGNORECASE)


class Expansion(NamedTuple):
    """The question's `word` refers to `name`, according to `fact`."""

    word: str
    name: str
    fact: Fact


def find_expansions(query: str, facts: Sequence[Fact], owner: str | None, embed: Embed) -> list[Expansion]:
    """The names for what follows "my" or "our". `owner` is the speaker meant, if that is not the user."""
    following = (word for phrase in _POSSESSED.findall(query) for word in words(phrase))
    possessed = list(dict.fromkeys(word for word in following if word not in STOPWORDS))
    roles = list(_roles(facts, owner or THE_USER)) if possessed else []
    if not roles:
        return []
    similarity = embed(possessed) @ embed([role for role, _ in roles]).T
    expansions = (
        Expansion(word, fact.value, fact)
        for word, cosines in zip(possessed, similarity, strict=True)
        for (role, fact), cosine in zip(roles, cosines, strict=True)
        if (cosine >= SYNONYM_COSINE or terms(role) == terms(word))
        and (not fact.relation.startswith(FAVOURITE_PREFIX) or "favo" in query.lower())
    )
    return list({expansion.name: expansion for expansion in expansions}.values())


def _roles(facts: Sequence[Fact], owner: str) -> Iterator[tuple[str, Fact]]:
    """Each word by which a question may refer to a name in the owner's facts, with that fact."""
    kinds = {fact.subject: fact.value for fact in facts if fact.relation == "is_a"}
    for fact in (fact for fact in facts if fact.subject == owner and fact.relation != DID):
        names_role = fact.relation.startswith(("has_", FAVOURITE_PREFIX))
        stated = fact.relation.rpartition("_")[2] if names_role else None
        is_named = fact.value != stated and (fact.relation not in ("has_pet", "owns") or fact.value in kinds)
        roles = [*ROLES.get(fact.relation, ()), stated, kinds.get(fact.value, "").rpartition(" ")[2]]
        yield from ((role, fact) for role in dict.fromkeys(roles) if role and is_named)

"""Facts and the times that they held. A one-valued relation is superseded; nothing unrelated is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from personagraph.graph.history import Entry
from personagraph.graph.resolution import Resolver
from personagraph.records import Claim, Fact
from personagraph.records.extraction import THE_USER

ONE_VALUED = frozenset(
    {
        *("lives_in", "comes_from", "born_in", "works_at", "works_as", "studies_at", "is_named", "is_aged"),
        *(
            "has_wife",
            "has_husband",
            "has_spouse",
            "has_partner",
            "has_girlfriend",
            "has_boyfriend",
            "has_boss",
        ),
    }
)
FAVOURITE = "favourite_"
DEED = "did"
_EARLIEST = datetime.min.replace(tzinfo=UTC)


class FactState(NamedTuple):
    """The user's own facts come first. `ended` gives the id of the event that ended each."""

    current: list[Fact]
    ended: dict[Fact, str]


class _Said(NamedTuple):
    claim: Claim
    event: str
    time: datetime | None


def fact_state(history: Sequence[Entry], resolver: Resolver) -> FactState:
    said = [
        _Said(claim, entry.event.id, claim.since.astimezone(UTC) if claim.since else entry.event.time)
        for entry in history
        for claim in _claims(entry)
    ]
    names = _names(said, resolver)
    by_relation: dict[tuple[str, str], list[_Said]] = defaultdict(list)
    for each in sorted(said, key=lambda each: each.time or _EARLIEST):
        claim = _named(each.claim, names)
        by_relation[resolver.key(claim.subject), claim.relation].append(each._replace(claim=claim))
    state = FactState([], {})
    for group in sorted(
        by_relation.values(), key=lambda g: (g[0].claim.subject != THE_USER, g[0].claim.relation == DEED)
    ):
        _follow(group, resolver, state)
    return state


def _claims(entry: Entry) -> Iterator[Claim]:
    extraction = entry.extraction
    yield from extraction.claims
    favourites = [signal for signal in extraction.signals if signal.favourite and not signal.withdrawn]
    for signal in favourites:
        yield Claim(
            THE_USER, FAVOURITE + "_".join((signal.favourite or "").split()), signal.target, signal.quote
        )


def _names(said: Sequence[_Said], resolver: Resolver) -> dict[tuple[str, str], str]:
    """By owner and kind, the name of the only one of that kind: the user's "brother" is Tomas."""
    kinds = {each.claim.subject: each.claim.value for each in said if each.claim.relation == "is_a"}
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for claim in (each.claim for each in said if _is_having(each.claim)):
        kind = kinds.get(claim.value) or claim.relation.removeprefix("has_")
        if claim.value != kind:
            found[claim.subject, kind][resolver.key(claim.value)] = claim.value
    return {owned: next(iter(names.values())) for owned, names in found.items() if len(names) == 1}


def _is_having(claim: Claim) -> bool:
    return claim.relation.startswith("has_") or claim.relation == "owns"


def _named(claim: Claim, names: dict[tuple[str, str], str]) -> Claim:
    value = names.get((claim.subject, claim.value), claim.value) if _is_having(claim) else claim.value
    return replace(claim, subject=names.get((THE_USER, claim.subject), claim.subject), value=value)


def _follow(group: list[_Said], resolver: Resolver, state: FactState) -> None:
    """Play one subject's claims of one relation in time order."""
    held: dict[object, Fact] = {}
    for claim, event, time in group:
        key = (resolver.key(claim.value), time if claim.relation == DEED else None)
        unnamed = claim.relation == f"has_{claim.value}"
        if unnamed and held and key not in held:
            continue
        for other in [other for other, fact in held.items() if _ends(claim, event, fact, other == key)]:
            state.ended[replace(held.pop(other), until=time)] = event
        if not claim.withdrawn:
            fact = held.get(key, Fact(claim.subject, claim.relation, claim.value, time, None, ()))
            held[key] = replace(fact, evidence=tuple(dict.fromkeys((*fact.evidence, event))))
    state.current.extend(held.values())


def _ends(claim: Claim, event: str, fact: Fact, same_value: bool) -> bool:
    """A withdrawal with no value ends them all: "I quit my job". One message may name two values at once."""
    if claim.withdrawn:
        return same_value or not claim.value
    one_valued = claim.relation in ONE_VALUED or claim.relation.startswith(FAVOURITE)
    return one_valued and not same_value and event not in fact.evidence

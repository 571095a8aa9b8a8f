"""Facts and the times that they held. A one-valued relation is superseded; nothing unrelated is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from personagraph.graph.history import Entry
from personagraph.graph.outdated import Ending
from personagraph.graph.resolution import Keys, Resolver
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
    """The user's own facts come first."""

    current: list[Fact]
    ended: list[Fact]


class _Said(NamedTuple):
    claim: Claim
    row: int
    event: str
    time: datetime | None


class _Story(NamedTuple):
    """One subject's claims of one relation, and what came of them. `rank` orders it among the others."""

    rank: tuple[bool, bool, datetime]
    said: list[_Said]
    current: list[Fact]
    endings: list[Ending]


@dataclass(frozen=True, eq=False)
class FactIndex:
    """`naming` are the claims from which `names` are worked out."""

    size: int = 0
    key_of: Keys = field(default_factory=Keys)
    naming: tuple[Claim, ...] = ()
    names: Mapping[tuple[str, str], str] = field(default_factory=dict)
    stories: Mapping[object, _Story] = field(default_factory=dict)

    def extended(self, history: Sequence[Entry], resolver: Resolver) -> "FactIndex":
        """Only the stories that a new claim belongs to are played again, unless a name has changed."""
        said = list(_said(history, self.size))
        key_of = self.key_of.under(resolver)
        naming = (*self.naming, *(s.claim for s in said if s.claim.relation == "is_a" or _is_having(s.claim)))
        names = _names(naming, key_of) if key_of and len(naming) > len(self.naming) else self.names
        if not key_of or (self.stories and names != self.names):
            return FactIndex().extended(history, resolver)
        touched: dict[object, list[_Said]] = {}
        for each in (each._replace(claim=_named(each.claim, names)) for each in said):
            if (key := _story_key(each, key_of)) not in touched:
                touched[key] = list(self.stories[key].said) if key in self.stories else []
            touched[key].append(each)
        stories = {**self.stories, **{key: _story(own, key_of) for key, own in touched.items()}}
        return FactIndex(len(history), key_of, naming, names, stories)

    @cached_property
    def state(self) -> FactState:
        stories = sorted(self.stories.values(), key=attrgetter("rank"))
        return FactState(
            [fact for story in stories for fact in story.current],
            [ending.what for story in stories for ending in story.endings if isinstance(ending.what, Fact)],
        )


def _said(history: Sequence[Entry], start: int) -> Iterator[_Said]:
    for row, entry in enumerate(history[start:], start):
        for claim in _claims(entry):
            time = claim.since.astimezone(UTC) if claim.since else entry.event.time
            yield _Said(claim, row, entry.event.id, time)


def _story_key(said: _Said, key_of: Keys) -> object:
    """Deeds do not bear on each other."""
    claim = said.claim
    deed = (key_of(claim.value), said.time) if claim.relation == DEED else None
    return key_of(claim.subject), claim.relation, deed


def _claims(entry: Entry) -> Iterator[Claim]:
    extraction = entry.extraction
    yield from extraction.claims
    favourites = [signal for signal in extraction.signals if signal.favourite and not signal.withdrawn]
    for signal in favourites:
        yield Claim(
            THE_USER, FAVOURITE + "_".join((signal.favourite or "").split()), signal.target, signal.quote
        )


def _names(claims: Sequence[Claim], key_of: Keys) -> dict[tuple[str, str], str]:
    """By owner and kind, the name of the only one of that kind: the user's "brother" is Tomas."""
    kinds = {claim.subject: claim.value for claim in claims if claim.relation == "is_a"}
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for claim in filter(_is_having, claims):
        kind = kinds.get(claim.value) or claim.relation.removeprefix("has_")
        if claim.value != kind:
            found[claim.subject, kind][key_of(claim.value)] = claim.value
    return {owned: next(iter(names.values())) for owned, names in found.items() if len(names) == 1}


def _is_having(claim: Claim) -> bool:
    return claim.relation.startswith("has_") or claim.relation == "owns"


def _named(claim: Claim, names: Mapping[tuple[str, str], str]) -> Claim:
    value = names.get((claim.subject, claim.value), claim.value) if _is_having(claim) else claim.value
    return replace(claim, subject=names.get((THE_USER, claim.subject), claim.subject), value=value)


def _story(said: list[_Said], key_of: Keys) -> _Story:
    """Play the claims in time order."""
    said.sort(key=lambda each: each.time or _EARLIEST)
    held: dict[str, list[_Said]] = {}
    endings = []
    for each in said:
        key = key_of(each.claim.value)
        unnamed = each.claim.relation == f"has_{each.claim.value}"
        if unnamed and held and key not in held:
            continue
        for shown in map(held.pop, _ended_by(each, key, held)):
            endings.append(Ending(_fact(shown, each.time), tuple({s.row: None for s in shown}), each.row))
        if not each.claim.withdrawn:
            held.setdefault(key, []).append(each)
    first = said[0]
    rank = first.claim.subject != THE_USER, first.claim.relation == DEED, first.time or _EARLIEST
    return _Story(rank, said, [_fact(shown, None) for shown in held.values()], endings)


def _ended_by(said: _Said, key: str, held: Mapping[str, list[_Said]]) -> list[str]:
    """A withdrawal with no value ends them all: "I quit my job". One message may name two values at once."""
    claim = said.claim
    if claim.withdrawn:
        return [other for other in held if other == key or not claim.value]
    if claim.relation in ONE_VALUED or claim.relation.startswith(FAVOURITE):
        return [k for k, shown in held.items() if k != key and all(s.row != said.row for s in shown)]
    return []


def _fact(shown: Sequence[_Said], until: datetime | None) -> Fact:
    claim, evidence = shown[0].claim, tuple(dict.fromkeys(each.event for each in shown))
    return Fact(claim.subject, claim.relation, claim.value, shown[0].time, until, evidence)

"""All facts of a history, with a timeline for each subject and relation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from personagraph.extractors.authorship import speaker_of
from personagraph.extractors.statements.roles import PRONOUNS, is_name
from personagraph.graph.entities.resolution import KeyCache, Resolver
from personagraph.graph.facts.people import People, antecedent, find_people, may_name_somebody
from personagraph.graph.facts.relations import (
    DID,
    LEAVABLE,
    DatedClaim,
    as_known,
    is_companion,
    name_key,
    with_implied,
)
from personagraph.graph.facts.timeline import EARLIEST, Parse, Timeline, replay
from personagraph.graph.facts.values import Value, activity
from personagraph.graph.history import HistoryEntry
from personagraph.graph.outdated import Ending
from personagraph.records import Claim, Event, Fact
from personagraph.records.caching import cached_property
from personagraph.records.extraction import THE_USER
from personagraph.text.periods import find_period

# A death leaves these true.
OUTLASTING = frozenset("is_a is_named comes_from born_in grew_up_in studied_at visited did".split())


class FactState(NamedTuple):
    """The facts that hold and those that have ended. In each list, the user's own come first."""

    current: list[Fact]
    ended: list[Fact]

    def select(self, history: bool) -> list[Fact]:
        return [*self.current, *self.ended] if history else self.current


@dataclass(frozen=True, eq=False)
class FactIndex:
    """The timelines of all claims. `people` comes from `naming_claims`, and `known` is for `as_known`."""

    size: int = 0
    key_of: KeyCache = field(default_factory=KeyCache)
    naming_claims: tuple[DatedClaim, ...] = ()
    people: People = field(default_factory=People)
    known: Mapping[tuple[str, str], str] = field(default_factory=dict)
    timelines: Mapping[object, Timeline] = field(default_factory=dict)
    parse: Parse = field(default_factory=lambda: cache(Value))

    def extended(self, history: Sequence[HistoryEntry], resolver: Resolver) -> "FactIndex":
        """The index with the new events. Only their timelines are replayed, unless a key or name changed."""
        if not (key_of := self.key_of.with_resolver(resolver)):
            return FactIndex().extended(history, resolver)
        new, known = list[DatedClaim](), dict(self.known)
        for row in range(self.size, len(history)):
            new += (own := list(_dated_claims(history, row, known)))
            held = (d.claim for d in own if d.claim.relation in LEAVABLE and not d.claim.withdrawn)
            # To use Google's products changes nothing about working there.
            known |= {
                name_key(c): c.relation for c in held if c.relation != "uses" or name_key(c) not in known
            }
        new_naming = [dated for dated in new if may_name_somebody(dated.claim)]
        naming_claims = (*self.naming_claims, *new_naming)
        people = find_people(naming_claims, key_of) if new_naming else self.people
        if self.size and people != self.people:
            return FactIndex().extended(history, resolver)

        changed: dict[object, list[DatedClaim]] = {}
        for dated in (each for unresolved in new for each in people.resolved(unresolved, key_of)):
            if (key := _timeline_key(dated, key_of)) not in changed:
                earlier = self.timelines.get(key)
                changed[key] = list(earlier.claims) if earlier else _ending_by_death(dated, people, key_of)
            if not _is_posthumous(dated, people, key_of):
                changed[key].append(dated)
        replayed = {key: replay(claims, key_of, self.parse) for key, claims in changed.items() if claims}
        return FactIndex(
            len(history), key_of, naming_claims, people, known, {**self.timelines, **replayed}, self.parse
        )

    @property
    def endings(self) -> Iterator[Ending]:
        return (ending for timeline in self.timelines.values() for ending in timeline.endings)

    def state(self, now: datetime | None) -> FactState:
        """A plan whose date is before `now` has ended."""
        state = FactState([], [])
        for timeline in self._in_order:
            state.ended.extend(e.record for e in timeline.endings if isinstance(e.record, Fact))
            for fact in timeline.current:
                if now and (due := timeline.due.get(fact.id)) and due <= now:
                    state.ended.append(replace(fact, until=due))
                else:
                    state.current.append(fact)
        return state

    @cached_property
    def _in_order(self) -> list[Timeline]:
        def order(timeline: Timeline) -> tuple[bool, bool, datetime]:
            first = next(dated for dated in timeline.claims if not dated.is_implied)
            return first.claim.subject != THE_USER, first.claim.relation == DID, first.time or EARLIEST

        return sorted((each for each in self.timelines.values() if each.current or each.endings), key=order)


def _dated_claims(
    history: Sequence[HistoryEntry], row: int, known: Mapping[tuple[str, str], str]
) -> Iterator[DatedClaim]:
    entry = history[row]
    event = entry.event
    claims = [
        claim for claim in entry.claims if (claim.value or claim.withdrawn) and not _is_greeting(claim, event)
    ]
    for claim in claims if event.kind == "correction" else as_known(claims, known):
        if claim.subject in PRONOUNS:
            if not (person := antecedent(history, row, claim.subject)):
                continue
            claim = replace(claim, subject=person)
        if claim.relation == "practises":
            claim = replace(claim, value=activity(claim.value))
        time = claim.since.astimezone(UTC) if claim.since else event.time
        dated = DatedClaim(
            claim, row, event.id, time, _effective_by(claim, event), event.kind == "correction"
        )
        yield from with_implied(dated, speaker_of(event) or THE_USER)


def _is_greeting(claim: Claim, event: Event) -> bool:
    """In a signed message, another name is that of whoever is addressed, unless the writer says otherwise."""
    is_own_name = claim.relation == "is_named" and claim.subject == speaker_of(event)
    is_other = is_own_name and event.speaker and claim.value not in event.speaker
    return bool(is_other and not re.search(r"(?i)\b(my name|call me|go by|nickname)\b", claim.quote))


def _effective_by(claim: Claim, event: Event) -> datetime | None:
    """The end of the period that dates a claim. A withdrawal comes after all that was said before it."""
    if not claim.since or claim.withdrawn:
        return event.time
    since, now = claim.since.astimezone(UTC), event.local_time
    period = now and find_period(claim.quote, now)
    return min(period.end, event.time) if period and event.time and period.start == since else since


def _timeline_key(dated: DatedClaim, key_of: KeyCache) -> object:
    """`did` facts never supersede one another, so each value has a timeline of its own."""
    claim = dated.claim
    return key_of(claim.subject), claim.relation, key_of(claim.value) if claim.relation == DID else None


def _ending_by_death(dated: DatedClaim, people: People, key_of: KeyCache) -> list[DatedClaim]:
    """For the timeline of somebody who died, the claim that ends all of it."""
    claim = dated.claim
    if not (death := people.deaths.get(key_of(claim.subject))) or claim.relation in OUTLASTING:
        return []
    ending = replace(death.claim, subject=claim.subject, relation=claim.relation, value="")
    return [death._replace(claim=ending, is_implied=True)]


def _is_posthumous(dated: DatedClaim, people: People, key_of: KeyCache) -> bool:
    """To speak of "my dog Rex" again does not bring him back."""
    claim = dated.claim
    is_named = is_companion(claim.relation) and is_name(claim.value) and not dated.is_correction
    death = people.deaths.get(key_of(claim.value)) if is_named else None
    return bool(death and dated.row > death.row)

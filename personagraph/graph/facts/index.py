"""All facts of a history, with a timeline for each subject and relation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from personagraph.extractors.authorship import speaker_of
from personagraph.extractors.statements.roles import PRONOUNS, is_name
from personagraph.graph.entities.resolution import KeyCache, Resolver
from personagraph.graph.facts.people import (
    People,
    antecedent,
    find_people,
    may_be_resolved,
    may_name_somebody,
)
from personagraph.graph.facts.relations import (
    DID,
    LEAVABLE,
    DatedClaim,
    as_known,
    is_companion,
    name_key,
    with_implied,
)
from personagraph.graph.facts.timeline import Parse, Replay, Timeline, replay
from personagraph.graph.facts.values import Value, activity
from personagraph.graph.history import HistoryEntry
from personagraph.graph.outdated import Ending
from personagraph.records import Claim, Event, Fact
from personagraph.records.archive import TRANSIENT
from personagraph.records.caching import cached_property
from personagraph.records.extraction import THE_USER
from personagraph.records.packed import Table
from personagraph.text.periods import find_period

# The keys of the claims, as they were made, that may give somebody a name and that may stand for one.
NAMING, BY_ROLE = "naming", "by role"
# A shorter timeline is replayed from its start when it grows.
MIN_CLAIMS_TO_RESUME = 20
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
    """The `claims` of each timeline, and what follows from them.

    `roles_as_of` is the history's length when an earlier role last came to stand for another name. `known`
    is for `as_known`. Later indexes share `replays`, and each takes out those that it goes on with.
    """

    size: int = 0
    roles_as_of: int = 0
    key_of: KeyCache = field(default_factory=KeyCache)
    people: People = field(default_factory=People)
    known: Mapping[tuple[str, str], str] = field(default_factory=dict)
    claims: Table[list[DatedClaim]] = field(default_factory=Table)
    timelines: Mapping[str, Timeline] = field(default_factory=dict)
    parse: Parse = field(default_factory=lambda: cache(Value), metadata=TRANSIENT)
    replays: dict[str, Replay] = field(default_factory=dict, metadata=TRANSIENT)

    def extended(self, history: Sequence[HistoryEntry], resolver: Resolver) -> "FactIndex":
        """The index with the new events. Only their timelines are replayed, unless a key or name changed."""
        if not (key_of := self.key_of.with_resolver(resolver)):
            return self._rebuilt(history, resolver)
        new, known = list[DatedClaim](), dict(self.known)
        for row, entry in enumerate(history[self.size :], self.size):
            if not (entry.claims or entry.extraction.signals):
                continue
            new += (own := list(_dated_claims(entry, history, row, known)))
            new += _hobbies_given_up(entry, row)
            held = (d.claim for d in own if d.claim.relation in LEAVABLE and not d.claim.withdrawn)
            # To use Google's products changes nothing about working there.
            known |= {
                name_key(c): c.relation for c in held if c.relation != "uses" or name_key(c) not in known
            }
        unresolved = {
            key: [*self.claims.get(key, ()), *own]
            for key, is_wanted in ((NAMING, may_name_somebody), (BY_ROLE, may_be_resolved))
            if (own := [dated for dated in new if is_wanted(dated.claim)])
        }
        people = find_people(unresolved[NAMING], key_of) if NAMING in unresolved else self.people
        if self.size and people != self.people and self._reads_otherwise(people, key_of):
            return self._rebuilt(history, resolver)
        claims, timelines = self._changed_claims(new, people, key_of), dict(self.timelines)
        for key, own in claims.items():
            state = replay(own, key_of, self.parse, self.replays.pop(key, None))
            claims[key], timelines[key] = state.claims, state.timeline()
            if len(own) >= MIN_CLAIMS_TO_RESUME:
                self.replays[key] = state
        table = self.claims | (claims | unresolved)
        return FactIndex(
            len(history), self.roles_as_of, key_of, people, known, table, timelines, self.parse, self.replays
        )

    def _rebuilt(self, history: Sequence[HistoryEntry], resolver: Resolver) -> "FactIndex":
        index = FactIndex().extended(history, resolver)
        has_same_roles = index.people.names == self.people.names
        return replace(index, roles_as_of=self.roles_as_of if has_same_roles else len(history))

    def _reads_otherwise(self, people: People, key_of: KeyCache) -> bool:
        """Whether these people change what an earlier claim means. A new acquaintance seldom does."""
        earlier = self.claims.get(BY_ROLE, ())
        return people.deaths != self.people.deaths or any(
            people.resolved(dated, key_of) != self.people.resolved(dated, key_of)
            or people.holder(dated.claim, dated.row) != self.people.holder(dated.claim, dated.row)
            for dated in earlier
        )

    def _changed_claims(
        self, new: list[DatedClaim], people: People, key_of: KeyCache
    ) -> dict[str, list[DatedClaim]]:
        changed: dict[str, list[DatedClaim]] = {}
        for dated in (each for unresolved in new for each in people.resolved(unresolved, key_of)):
            if (key := _timeline_key(dated, key_of)) not in changed:
                changed[key] = list(self.claims.get(key) or _ending_by_death(dated, people, key_of))
            if not _is_posthumous(dated, people, key_of):
                changed[key].append(dated)
        return {key: claims for key, claims in changed.items() if claims}

    @property
    def endings(self) -> Iterator[Ending[Fact]]:
        return (ending for timeline in self.timelines.values() for ending in timeline.endings)

    def state(self, now: datetime | None) -> FactState:
        """A plan whose date is before `now` has ended."""
        state = FactState([], [])
        for _, current, endings, due in self._in_order:
            state.ended.extend([ending.record for ending in endings])
            if now and due:
                over = {id: plan for id, plan in due.items() if plan.until and plan.until <= now}
                state.ended.extend(over.values())
                current = [fact for fact in current if fact.id not in over]
            state.current.extend(current)
        return state

    @cached_property
    def _in_order(self) -> list[Timeline]:
        return sorted(self.timelines.values(), key=attrgetter("order"))


def _dated_claims(
    entry: HistoryEntry, history: Sequence[HistoryEntry], row: int, known: Mapping[tuple[str, str], str]
) -> Iterator[DatedClaim]:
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


def _hobbies_given_up(entry: HistoryEntry, row: int) -> Iterator[DatedClaim]:
    """A hobby is both a like and a fact, and the reader may say of either one that it has ended."""
    for signal in entry.extraction.signals:
        if signal.withdrawn and signal.polarity == "like" and not signal.constraint:
            value, time = activity(signal.target), entry.event.time
            claim = Claim(THE_USER, "practises", value, signal.quote, None, True, signal.confidence)
            yield DatedClaim(claim, row, entry.event.id, time, time, is_implied=True)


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


def _timeline_key(dated: DatedClaim, key_of: KeyCache) -> str:
    """`did` facts never supersede one another, so each value has a timeline of its own."""
    claim = dated.claim
    return (
        f"{key_of(claim.subject)}\n{claim.relation}\n{key_of(claim.value) if claim.relation == DID else ''}"
    )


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

"""Replaying the claims about one subject and relation, to find what held when."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from personagraph.extractors.statements.roles import NUMEROUS, role_of
from personagraph.graph import confidence
from personagraph.graph.entities.resolution import KeyCache
from personagraph.graph.facts.relations import DID, ORIGINS, DatedClaim, is_single
from personagraph.graph.facts.values import ANY_VALUE, Value, may_be_one_home
from personagraph.graph.outdated import Ending
from personagraph.records import Fact
from personagraph.records.extraction import THE_USER

EARLIEST = datetime.min.replace(tzinfo=UTC)
# So many statements make anything certain, unless they are all the same sentence.
MAX_STATEMENTS = 16
# A value is compared with this many of the latest that share a word with it, so that cost stays linear.
MAX_COMPARED = 20

_CHANGE = re.compile(r"(?i)\b(mov(ed|ing)|relocat\w+|emigrated|settled|started|joined|promoted|now|new)\b")

Parse = Callable[[str], Value]


class Timeline(NamedTuple):
    """The facts that result from some claims. `due` has each plan, by its id, as it is once it is over.

    `order` puts the user's own first, what was done last, and otherwise the earlier first.
    """

    order: tuple[bool, bool, datetime]
    current: list[Fact]
    endings: list[Ending[Fact]]
    due: dict[str, Fact]


@dataclass(eq=False)
class _Interval:
    """A period in which one value held, and the claims behind it."""

    value: Value
    support: list[DatedClaim] = field(default_factory=list)
    confidence: float = 0.0
    due: datetime | None = None
    ended_by: DatedClaim | None = None
    _fact: tuple[object, Fact] | None = None

    def add(self, dated: DatedClaim, value: Value) -> None:
        claim = dated.claim
        is_better = value.detail(claim.relation) > self.value.detail(claim.relation)
        if dated.is_correction or (is_better and confidence.can_overturn(claim.confidence, self.confidence)):
            self.value = value
        self.support.append(dated)
        self.due = claim.until or self.due
        if self.confidence < 1:
            latest = ((d.row, d.claim.quote, d.claim.confidence) for d in self.support[-MAX_STATEMENTS:])
            self.confidence = max(confidence.combined_confidence(latest), self.confidence)

    @property
    def is_sure(self) -> bool:
        """Somebody's possible allergy is listed however doubtful it is."""
        least = {"avoids": 0, "requires": confidence.MIN_CONFIDENCE_OF_LIMIT}
        return self.confidence >= least.get(self.support[0].claim.relation, confidence.MIN_CONFIDENCE)

    def to_fact(self, occurrence: int) -> Fact:
        """The same object for as long as nothing changes, so that what was derived from it is kept."""
        state = occurrence, len(self.support), self.ended_by, self.confidence
        if not self._fact or self._fact[0] != state:
            self._fact = state, self._new_fact(occurrence)
        return self._fact[1]

    def _new_fact(self, occurrence: int) -> Fact:
        first, last, claim = self.support[0], self.support[-1], self.support[0].claim
        id = confidence.memory_id(claim.subject, claim.relation, claim.value, occurrence)
        until = self.ended_by.time if self.ended_by else None
        evidence = tuple(dict.fromkeys(each.event_id for each in self.support))
        period = first.time, until and max(until, last.time or until)
        return Fact(
            claim.subject,
            claim.relation,
            self.value.text,
            *period,
            evidence,
            id,
            self.confidence,
            None,
            claim.quote,
        )


def replay(
    claims: Sequence[DatedClaim], key_of: KeyCache, parse: Parse, earlier: "Replay | None"
) -> "Replay":
    """An `earlier` replay is taken over if these claims only go on from it."""
    ordered = sorted(claims, key=lambda dated: (dated.effective or EARLIEST, dated.row))
    done = len(earlier.claims) if earlier and ordered[: len(earlier.claims)] == earlier.claims else 0
    has_one_value = any(is_single(dated.claim) for dated in ordered[done:])
    if not (earlier and done) or (has_one_value and not earlier.is_single):
        earlier, done = Replay(parse, has_one_value), 0
    earlier.claims, earlier.key_of = ordered, key_of
    for dated in ordered[done:]:
        (earlier.withdraw if dated.claim.withdrawn else earlier.add)(dated)
    return earlier


class Replay:
    """The intervals so far. Those in `_held` have not ended. `_by_term` finds any by its words."""

    claims: list[DatedClaim]
    key_of: KeyCache

    def __init__(self, parse: Parse, is_single: bool) -> None:
        self._parse, self.is_single = parse, is_single
        self._intervals: list[_Interval] = []
        self._held: dict[_Interval, None] = {}
        self._outweighed: set[_Interval] = set()
        self._by_term: dict[str, list[_Interval]] = defaultdict(list)

    def timeline(self) -> Timeline:
        """From the intervals that are sure enough, and that no rival outweighs."""
        first = next((dated for dated in self.claims if not dated.is_implied), self.claims[0])
        order = first.claim.subject != THE_USER, first.claim.relation == DID, first.time or EARLIEST
        timeline, occurrences = Timeline(order, [], [], {}), Counter[str]()
        for interval in (each for each in self._intervals if each.is_sure and each not in self._outweighed):
            key = self.key_of(interval.support[0].claim.value)
            fact = interval.to_fact(occurrences[key])
            occurrences[key] += 1
            if ended_by := interval.ended_by:
                rows = dict.fromkeys(each.row for each in interval.support if each.row != ended_by.row)
                timeline.endings.append(Ending(fact, tuple(rows), ended_by.row))
            else:
                timeline.current.append(fact)
                timeline.due.update({fact.id: replace(fact, until=interval.due)} if interval.due else {})
        return timeline

    def add(self, dated: DatedClaim) -> None:
        claim = dated.claim
        if _is_unnamed(dated) and any(not _is_unnamed(each.support[0]) for each in self._held):
            return
        interval = next(reversed(self._same(dated)), None)
        if interval and interval.due and dated.time and interval.due <= dated.time:
            self._end(interval, dated._replace(time=interval.due))
            interval = None
        interval = self._support(interval, dated)
        if self.is_single or (dated.is_correction and claim.relation in ORIGINS):
            self._settle(interval, dated)

    def withdraw(self, dated: DatedClaim) -> None:
        claim, is_explicit = dated.claim, dated.claim.value and not dated.is_implied
        if claim.confidence < (confidence.MIN_TO_END if is_explicit else confidence.MIN_TO_END_ANY):
            return
        meant = self._withdrawn(dated)
        for interval in meant:
            if not (dated.is_implied and interval.support[-1].row == dated.row):
                self._end(interval, dated)
                interval.confidence = max(
                    interval.confidence, claim.confidence * bool(is_explicit)
                )  # it was so
        if self._outweighed.issuperset(self._held):
            self._outweighed.difference_update(self._held)
        is_known = meant or any(self._is_same(each, dated) for each in self._near(claim.value))
        if is_explicit and not (is_known or dated.is_correction or self.key_of(claim.value) in ANY_VALUE):
            self._end(self._support(None, dated._replace(time=None)), dated)  # first heard of as over

    def _support(self, interval: _Interval | None, dated: DatedClaim) -> _Interval:
        """Add the claim to an interval, or to a new one."""
        value = self._parse(dated.claim.value)
        if not interval:
            self._intervals.append(interval := _Interval(value))
            self._held[interval] = None
        interval.add(dated, value)
        for term in self._terms(value.text):
            self._by_term[term] += [interval] * (interval not in self._by_term[term][-MAX_COMPARED:])
        return interval

    def _settle(self, interval: _Interval, dated: DatedClaim) -> None:
        """Let a value replace its rivals. Two values from one message hold together."""
        claim, is_move = dated.claim, _tells_of_change(dated)
        rivals = [
            other for other in self._held if other is not interval and other.support[-1].row != dated.row
        ]
        if claim.relation == "lives_in":
            rivals = [
                other for other in rivals if not may_be_one_home(other.value.text, claim.value, is_move)
            ]
        if (is_move and interval.is_sure) or all(
            confidence.can_overturn(interval.confidence, r.confidence) for r in rivals
        ):
            self._outweighed.discard(interval)
            for rival in rivals:
                self._end(rival, dated)
        else:
            self._outweighed.add(interval)

    def _withdrawn(self, dated: DatedClaim) -> list[_Interval]:
        """What a withdrawal means. If its words fit several values and none exactly, it means none."""
        claim, key, value = dated.claim, self.key_of(dated.claim.value), self._parse(dated.claim.value)
        if not claim.value or claim.relation == DID:
            return list(self._held)
        near = [interval for interval in self._near(claim.value) if interval in self._held]
        if dated.fulfils:
            return [plan for plan in near if value.fulfils(plan.value, dated.fulfils)]
        if exact := [interval for interval in near if self.key_of(interval.value.text) == key]:
            return exact
        if dated.is_implied and claim.relation == "practises":  # one may tire of watching what one plays
            return [hobby for hobby in near if value.activities[0] in hobby.value.activities]
        meant = self._same(dated)
        if not meant and claim.relation == "plans":
            meant = [plan for plan in near if value.fulfils(plan.value, DID)]
        is_vague = key in ANY_VALUE or (_is_unnamed(dated) and role_of(claim.value) not in NUMEROUS)
        if not meant and is_vague and not dated.is_implied:
            meant = [interval for interval in self._held if interval.is_sure]
        return meant if len(meant) == 1 else []

    def _same(self, dated: DatedClaim) -> list[_Interval]:
        return [
            each
            for each in self._near(dated.claim.value)
            if each in self._held and self._is_same(each, dated)
        ]

    def _is_same(self, interval: _Interval, dated: DatedClaim) -> bool:
        claim, first, value = dated.claim, interval.support[0].claim, self._parse(dated.claim.value)
        if claim.relation == DID:  # on another date, it is another occasion
            return not (claim.since and first.since) or claim.since == first.since
        if self.key_of(interval.value.text) == self.key_of(claim.value):
            return True
        # "I was promoted to manager" is not about the assistant manager of before.
        is_new_job = claim.relation.startswith("works_") and not claim.withdrawn and _tells_of_change(dated)
        return not is_new_job and value.is_same(interval.value, claim.relation)

    def _near(self, value: str) -> list[_Interval]:
        """The intervals that share a word with the value, the one last supported at the end."""
        near = dict.fromkeys(
            each for term in self._terms(value) for each in self._by_term[term][-MAX_COMPARED:]
        )
        return sorted(near, key=lambda interval: interval.support[-1].row)

    def _terms(self, value: str) -> list[str]:
        return [f"={self.key_of(value)}", *self._parse(value).index_terms]

    def _end(self, interval: _Interval, by: DatedClaim) -> None:
        interval.ended_by = by
        del self._held[interval]


def _is_unnamed(dated: DatedClaim) -> bool:
    return dated.claim.relation == f"has_{role_of(dated.claim.value)}"


def _tells_of_change(dated: DatedClaim) -> bool:
    return dated.is_correction or bool(_CHANGE.search(dated.claim.quote))

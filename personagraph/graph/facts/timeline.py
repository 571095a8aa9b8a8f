"""Replaying the claims about one subject and relation, to find what held when."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from personagraph.extractors.statements.roles import NUMEROUS, role_of
from personagraph.graph import confidence
from personagraph.graph.entities.resolution import KeyCache
from personagraph.graph.facts.relations import DID, ORIGINS, DatedClaim, is_single
from personagraph.graph.facts.values import ANY_VALUE, Value, may_be_one_home
from personagraph.graph.outdated import Ending
from personagraph.records import Fact

EARLIEST = datetime.min.replace(tzinfo=UTC)
# So many statements make anything certain, unless they are all the same sentence.
MAX_STATEMENTS = 16
# A value is compared with this many of the latest that share a word with it, so that cost stays linear.
MAX_COMPARED = 20

_CHANGE = re.compile(r"(?i)\b(mov(ed|ing)|relocat\w+|emigrated|settled|started|joined|promoted|now|new)\b")

Parse = Callable[[str], Value]


class Timeline(NamedTuple):
    """The claims, in time order, and the facts that result. `due` has the date of each plan, by its id."""

    claims: list[DatedClaim]
    current: list[Fact]
    endings: list[Ending]
    due: dict[str, datetime]


@dataclass(eq=False)
class _Interval:
    """A period in which one value held, and the claims behind it."""

    value: Value
    support: list[DatedClaim] = field(default_factory=list)
    confidence: float = 0.0
    due: datetime | None = None
    ended_by: DatedClaim | None = None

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

    def to_fact(self, id: str) -> Fact:
        first, last, claim = self.support[0], self.support[-1], self.support[0].claim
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


def replay(claims: list[DatedClaim], key_of: KeyCache, parse: Parse) -> Timeline:
    claims.sort(key=lambda dated: (dated.effective or EARLIEST, dated.row))
    state = _State(key_of, parse, any(is_single(dated.claim) for dated in claims))
    for dated in claims:
        (state.withdraw if dated.claim.withdrawn else state.add)(dated)
    timeline, occurrences = Timeline(claims, [], [], {}), Counter[str]()
    for interval in state.founded():
        first = interval.support[0].claim
        key = key_of(first.value)
        fact = interval.to_fact(
            confidence.memory_id(first.subject, first.relation, first.value, occurrences[key])
        )
        occurrences[key] += 1
        if interval.ended_by:
            rows = dict.fromkeys(each.row for each in interval.support if each.row != interval.ended_by.row)
            timeline.endings.append(Ending(fact, tuple(rows), interval.ended_by.row))
        else:
            timeline.current.append(fact)
            timeline.due.update({fact.id: interval.due} if interval.due else {})
    return timeline


class _State:
    """The intervals so far. Those in `_held` have not ended. `_by_term` finds any by its words."""

    def __init__(self, key_of: KeyCache, parse: Parse, is_single: bool) -> None:
        self._key_of, self._parse, self._is_single = key_of, parse, is_single
        self._intervals: list[_Interval] = []
        self._held: dict[_Interval, None] = {}
        self._outweighed: set[_Interval] = set()
        self._by_term: dict[str, list[_Interval]] = defaultdict(list)

    def founded(self) -> Iterator[_Interval]:
        """The intervals that are sure enough, and that no rival outweighs."""
        return (each for each in self._intervals if each.is_sure and each not in self._outweighed)

    def add(self, dated: DatedClaim) -> None:
        claim = dated.claim
        if _is_unnamed(dated) and any(not _is_unnamed(each.support[0]) for each in self._held):
            return
        interval = next(reversed(self._same(dated)), None)
        if interval and interval.due and dated.time and interval.due <= dated.time:
            self._end(interval, dated._replace(time=interval.due))
            interval = None
        interval = self._support(interval, dated)
        if self._is_single or (dated.is_correction and claim.relation in ORIGINS):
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
        if is_explicit and not (is_known or dated.is_correction or self._key_of(claim.value) in ANY_VALUE):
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
        claim, key, value = dated.claim, self._key_of(dated.claim.value), self._parse(dated.claim.value)
        if not claim.value or claim.relation == DID:
            return list(self._held)
        near = [interval for interval in self._near(claim.value) if interval in self._held]
        if dated.fulfils:
            return [plan for plan in near if value.fulfils(plan.value, dated.fulfils)]
        if exact := [interval for interval in near if self._key_of(interval.value.text) == key]:
            return exact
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
        if self._key_of(interval.value.text) == self._key_of(claim.value):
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
        return [f"={self._key_of(value)}", *self._parse(value).index_terms]

    def _end(self, interval: _Interval, by: DatedClaim) -> None:
        interval.ended_by = by
        del self._held[interval]


def _is_unnamed(dated: DatedClaim) -> bool:
    return dated.claim.relation == f"has_{role_of(dated.claim.value)}"


def _tells_of_change(dated: DatedClaim) -> bool:
    return dated.is_correction or bool(_CHANGE.search(dated.claim.quote))

"""Preferences over time: repetition strengthens one, age weakens it, and a contradiction ends it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from personagraph.graph.confidence import (
    CONFIDENT,
    MIN_CONFIDENCE,
    MIN_CONFIDENCE_OF_LIMIT,
    MIN_TO_END,
    combined_confidence,
    memory_id,
)
from personagraph.graph.entities.resolution import Resolver
from personagraph.graph.history import History
from personagraph.graph.outdated import Ending
from personagraph.graph.preferences.decay import Decay
from personagraph.graph.preferences.observations import Observation, ObservationIndex
from personagraph.records import Preference
from personagraph.records.extraction import THE_USER

SOURCE_RANK = {"behaviour": 0, "stated": 1, "corrected": 2}
# A statement this strong overturns anything but an allergy. A wish or a guess overturns only what is weaker.
DECISIVE_STRENGTH = 0.35
ALLERGY_STRENGTH = 1.0
# One view or click is not a like.
MIN_BEHAVIOUR_STRENGTH = 0.2


class PreferenceState(NamedTuple):
    """The preferences that hold, the strongest first, and those that have ended."""

    current: list[Preference]
    ended: list[Preference]

    def select(self, history: bool) -> list[Preference]:
        return _strongest_first([*self.current, *self.ended]) if history else self.current


@dataclass
class _Interval:
    """A period in which one polarity held for one target. `end` is the position of `ended_by` in its list.

    `shown` is the preference as it was last worked out, with the decay of that day.
    """

    observations: list[Observation] = field(default_factory=list)
    ended_by: Observation | None = None
    end: int = 0
    max_strength: float = 0.0
    id: str = ""
    shown: tuple[Decay, Preference] | None = None

    def add(self, observation: Observation) -> None:
        self.observations.append(observation)
        self.max_strength = max(self.max_strength, observation.strength)

    @property
    def confidence(self) -> float:
        """Each action counts by itself, and each statement once for its wording."""
        return combined_confidence((o.row, o.quote or str(o.row), o.confidence) for o in self.observations)

    def is_ended_by(self, new: Observation) -> bool:
        """Whether `new` withdraws this polarity or states the opposite, and is strong enough to count."""
        is_same_polarity = new.polarity == self.observations[0].polarity
        if not (is_same_polarity if new.withdrawn else not is_same_polarity):
            return False
        if new.source == "corrected" or new.is_retraction:
            return True
        if new.source == "stated" and new.confidence < CONFIDENT and not _is_allergy(new):
            is_limit = any(old.constraint for old in self.observations)
            least = (
                (MIN_CONFIDENCE if is_limit else MIN_TO_END)
                if new.withdrawn
                else min(self.confidence, CONFIDENT)
            )
            if new.confidence < least:
                return False
        if not self.is_significant() and self.observations[0].source == "stated":
            return True
        is_decisive = new.source == "stated" and new.strength >= DECISIVE_STRENGTH
        if any(old.constraint for old in self.observations):
            is_allergy = self.max_strength >= ALLERGY_STRENGTH
            return new.constraint or (is_decisive and not new.withdrawn and not is_allergy)
        return new.withdrawn or is_decisive or new.strength >= self.max_strength

    def is_significant(self) -> bool:
        """Whether it is enough to list. A possible allergy always is."""
        if sum(o.strength for o in self.observations if o.source == "behaviour") >= MIN_BEHAVIOUR_STRENGTH:
            return True
        is_stated = any(each.source != "behaviour" for each in self.observations)
        least = MIN_CONFIDENCE_OF_LIMIT if any(o.constraint for o in self.observations) else MIN_CONFIDENCE
        return is_stated and (self.confidence >= least or any(map(_is_allergy, self.observations)))


@dataclass(frozen=True, eq=False)
class PreferenceIndex:
    """By each target's key, its intervals in order, and the endings of those that are over."""

    observations: ObservationIndex = field(default_factory=ObservationIndex)
    intervals: Mapping[str, list[_Interval]] = field(default_factory=dict)
    endings: Mapping[str, list[Ending[Preference]]] = field(default_factory=dict)

    def extended(self, history: History, resolver: Resolver) -> "PreferenceIndex":
        """The index with the new events. Only the targets that they affect are replayed."""
        observations = self.observations.extended(history, resolver)
        earlier = PreferenceIndex() if observations.was_rebuilt else self
        intervals, endings = dict(earlier.intervals), dict(earlier.endings)
        for key in observations.changed:
            valid = list(_not_overruled(observations.of(key)))
            # Ended intervals are kept as they are, unless a new favourite may have weakened them.
            kept = 0 if any(each.favourite for each in valid) else len(endings.get(key, ()))
            start = intervals[key][kept - 1].end if kept else 0
            later = [interval for interval in _replay(valid, start) if interval.is_significant()]
            for number, interval in enumerate(later, kept):
                first = interval.observations[0]
                interval.id = memory_id(
                    THE_USER, f"{first.polarity}s {first.item or ''}", first.target, number
                )
            intervals[key] = [*intervals.get(key, ())[:kept], *later]
            endings[key] = [*endings.get(key, ())[:kept], *_endings(later, history)]
        return PreferenceIndex(observations, intervals, endings)

    def state(
        self, history: History, times: np.ndarray, inferred: Mapping[str, Preference], decay: Decay
    ) -> PreferenceState:
        """All preferences. The `inferred` topic preferences add to direct evidence, and never overturn it."""
        current = [preference for key, preference in inferred.items() if not self._has_evidence(key)]
        ended = []
        for key, intervals in self.intervals.items():
            for interval in intervals:
                if not (shown := interval.shown) or shown[0] != decay:
                    shown = interval.shown = (
                        decay,
                        _to_preference(interval, history, lambda row: decay.weight(times[row])),
                    )
                preference = shown[1]
                if interval.ended_by:
                    ended.append(preference)
                else:
                    current.append(_reinforce(preference, inferred.get(key)))
        return PreferenceState(_strongest_first(current), ended)

    def _has_evidence(self, key: str) -> bool:
        return bool(self.intervals.get(key)) or any(
            each.confidence >= MIN_CONFIDENCE for each in self.observations.by_key.get(key, ())
        )


def _is_allergy(observation: Observation) -> bool:
    return observation.constraint and observation.strength == ALLERGY_STRENGTH and not observation.withdrawn


def _not_overruled(observations: Iterable[Observation]) -> Iterator[Observation]:
    """After a correction, only another correction counts and, to be safe, a new allergy."""
    is_corrected = False
    for each in observations:
        is_corrected = is_corrected or each.source == "corrected"
        if not is_corrected or each.source == "corrected" or each.is_retraction or _is_allergy(each):
            yield each


def _replay(observations: Sequence[Observation], start: int) -> Iterator[_Interval]:
    """Split one target's observations into intervals, from the position `start`."""
    interval = _Interval()
    for position, new in enumerate(observations[start:], start):
        if interval.observations and interval.is_ended_by(new):
            interval.ended_by, interval.end = new, position
            yield interval
            interval = _Interval()
        agrees = not interval.observations or interval.observations[0].polarity == new.polarity
        if agrees and not new.withdrawn:
            interval.add(new)
    if interval.observations:
        yield interval


def _endings(intervals: Iterable[_Interval], history: History) -> Iterator[Ending[Preference]]:
    for interval in intervals:
        if interval.ended_by:
            rows = tuple(dict.fromkeys(observation.row for observation in interval.observations))
            yield Ending(_to_preference(interval, history, lambda _: 1), rows, interval.ended_by.row)


def _to_preference(interval: _Interval, history: History, decay: Callable[[int], float]) -> Preference:
    """Strength is the noisy-or of each event's best observation. Constraints and corrections do not age."""

    def weight(o: Observation) -> float:
        is_lasting = o.constraint or o.source == "corrected"
        return o.strength if is_lasting else o.strength * decay(o.row)

    ranked = list(interval.observations)
    ranked.sort(key=lambda o: (SOURCE_RANK[o.source], o.constraint, weight(o), o.row), reverse=True)
    by_event = {o.row: weight(o) for o in reversed(ranked)}
    best = ranked[0]
    return Preference(
        target=best.target,
        polarity=best.polarity,
        strength=round(1 - math.prod(1 - weight for weight in by_event.values()), 4),
        constraint=any(o.constraint for o in ranked),
        source=best.source,
        item=next((o.item for o in ranked if o.item), None),
        since=history[interval.observations[0].row].event.time,
        until=history[interval.ended_by.row].event.time if interval.ended_by else None,
        evidence=tuple(dict.fromkeys(history.ids[o.row] for o in ranked)),
        id=interval.id,
        confidence=interval.confidence,
        quote=best.quote or history[best.row].text,
    )


def _reinforce(preference: Preference, inferred: Preference | None) -> Preference:
    if not inferred or inferred.polarity != preference.polarity:
        return preference
    strength = round(1 - (1 - preference.strength) * (1 - inferred.strength), 4)
    evidence = tuple(dict.fromkeys(preference.evidence + inferred.evidence))
    confidence = round(1 - (1 - preference.confidence) * (1 - inferred.confidence), 4)
    return replace(preference, strength=strength, evidence=evidence, confidence=confidence)


def _strongest_first(preferences: Iterable[Preference]) -> list[Preference]:
    return sorted(preferences, key=lambda p: (-p.strength, not p.constraint, p.target, p.evidence))

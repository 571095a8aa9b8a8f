"""The state of each preference over time: repeats strengthen, age weakens, a contradiction closes."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from personagraph.graph.ageing import Ageing
from personagraph.graph.history import Entry
from personagraph.graph.observations import Observation, Observations
from personagraph.graph.outdated import Ending
from personagraph.graph.resolution import Resolver
from personagraph.records import Preference

SOURCE_RANK = {"behaviour": 0, "stated": 1, "corrected": 2}
# A statement this strong overturns anything but an allergy. A wish or a guess overturns only what is weaker.
DECISIVE = 0.35
ALLERGY = 1.0
# One view or click is not a like.
WEAKEST_BEHAVIOUR = 0.2


class PreferenceState(NamedTuple):
    """`current` has the strongest first."""

    current: list[Preference]
    ended: list[Preference]


@dataclass
class _Spell:
    """A stretch of time in which one attitude to one thing held. `end` is the place of `ended_by`."""

    seen: list[Observation] = field(default_factory=list)
    ended_by: Observation | None = None
    end: int = 0
    peak: float = 0.0

    def add(self, observation: Observation) -> None:
        self.seen.append(observation)
        self.peak = max(self.peak, observation.strength)

    def gives_way_to(self, new: Observation) -> bool:
        if new.withdrawn != (new.polarity == self.seen[0].polarity):
            return False
        if new.source == "corrected":
            return True
        decisive = new.source == "stated" and new.strength >= DECISIVE
        if any(old.constraint for old in self.seen):
            return new.constraint or (decisive and not new.withdrawn and self.peak < ALLERGY)
        return new.withdrawn or decisive or new.strength >= self.peak


@dataclass(frozen=True, eq=False)
class Attitudes:
    """By key, each thing's spells, and the endings of those that are over."""

    observations: Observations = field(default_factory=Observations)
    spells: Mapping[str, list[_Spell]] = field(default_factory=dict)
    endings: Mapping[str, list[Ending]] = field(default_factory=dict)

    def extended(self, history: Sequence[Entry], resolver: Resolver) -> "Attitudes":
        """Only the things that a new event bears on are played through again."""
        observations = self.observations.extended(history, resolver)
        earlier = self if observations.continues else Attitudes()
        spells, endings = dict(earlier.spells), dict(earlier.endings)
        for key in observations.touched:
            seen = list(_not_overruled(observations.of(key)))
            # A spell that is over stays as it was, unless a new favourite weakens what was said in it.
            over = 0 if any(each.favourite for each in seen) else len(endings.get(key, ()))
            later = list(filter(_counts, _spells(seen, spells[key][over - 1].end if over else 0)))
            spells[key] = [*spells.get(key, ())[:over], *later]
            endings[key] = [*endings.get(key, ())[:over], *_endings(later, history)]
        return Attitudes(observations, spells, endings)

    def state(
        self, history: Sequence[Entry], tastes: Mapping[str, Preference], ageing: Ageing
    ) -> PreferenceState:
        """`tastes` are inferred from many events at once. They never contradict what is more direct."""
        current = [taste for key, taste in tastes.items() if key not in self.spells]
        ended = []
        for key, spells in self.spells.items():
            for spell in spells:
                preference = _preference(spell, history, ageing)
                if spell.ended_by:
                    ended.append(preference)
                else:
                    current.append(_backed(preference, tastes.get(key)))
        return PreferenceState(strongest_first(current), ended)


def _endings(spells: Iterable[_Spell], history: Sequence[Entry]) -> Iterator[Ending]:
    for spell in spells:
        if spell.ended_by:
            rows = tuple(dict.fromkeys(observation.row for observation in spell.seen))
            yield Ending(_preference(spell, history, Ageing(None, math.inf)), rows, spell.ended_by.row)


def strongest_first(preferences: Iterable[Preference]) -> list[Preference]:
    return sorted(preferences, key=lambda p: (-p.strength, not p.constraint, p.target, p.evidence))


def _not_overruled(observations: Iterable[Observation]) -> Iterator[Observation]:
    """After a correction, only another correction counts; and, to be safe, a new allergy."""
    is_corrected = False
    for each in observations:
        is_corrected = is_corrected or each.source == "corrected"
        if (
            not is_corrected
            or each.source == "corrected"
            or (each.strength == ALLERGY and each.constraint and not each.withdrawn)
        ):
            yield each


def _spells(observations: Sequence[Observation], start: int) -> Iterator[_Spell]:
    spell = _Spell()
    for place, new in enumerate(observations[start:], start):
        if spell.seen and spell.gives_way_to(new):
            spell.ended_by, spell.end = new, place
            yield spell
            spell = _Spell()
        if not new.withdrawn and (not spell.seen or spell.seen[0].polarity == new.polarity):
            spell.add(new)
    if spell.seen:
        yield spell


def _backed(preference: Preference, taste: Preference | None) -> Preference:
    if not taste or taste.polarity != preference.polarity:
        return preference
    strength = round(1 - (1 - preference.strength) * (1 - taste.strength), 4)
    return replace(
        preference, strength=strength, evidence=tuple(dict.fromkeys(preference.evidence + taste.evidence))
    )


def _counts(spell: _Spell) -> bool:
    fleeting = (
        all(o.source == "behaviour" for o in spell.seen)
        and sum(o.strength for o in spell.seen) < WEAKEST_BEHAVIOUR
    )
    return not fleeting


def _preference(spell: _Spell, history: Sequence[Entry], ageing: Ageing) -> Preference:
    def weight(o: Observation) -> float:
        return o.strength * (
            1 if o.constraint or o.source == "corrected" else ageing(history[o.row].event.time)
        )

    ranked = sorted(
        spell.seen, key=lambda o: (SOURCE_RANK[o.source], o.constraint, weight(o), o.row), reverse=True
    )
    by_event = {o.row: weight(o) for o in reversed(ranked)}
    best = ranked[0]
    return Preference(
        target=best.target,
        polarity=best.polarity,
        strength=round(1 - math.prod(1 - weight for weight in by_event.values()), 4),
        constraint=any(o.constraint for o in ranked),
        source=best.source,
        item=next((o.item for o in ranked if o.item), None),
        since=history[spell.seen[0].row].event.time,
        until=history[spell.ended_by.row].event.time if spell.ended_by else None,
        evidence=tuple(dict.fromkeys(history[o.row].event.id for o in ranked)),
    )

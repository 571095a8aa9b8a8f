"""One entry of a user's history."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from personagraph.extractors.statements.claims import ANY_ROLE
from personagraph.extractors.statements.roles import PRONOUNS, is_name
from personagraph.graph.confidence import MIN_CONFIDENCE
from personagraph.records import Claim, Event, Extraction, Polarity
from personagraph.records.caching import cached_property
from personagraph.records.events import RETRACTION, SET_FACT, TRIPLE, full_text
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import StoredDocument, StoredEvent
from personagraph.text.periods import Period, find_period

VAGUE_RATIO = 10

ACTION_VERBS = {
    "search": "Searched for",
    "view": "Viewed",
    "click": "Clicked",
    "wishlist": "Saved",
    "purchase": "Bought",
    "return": "Returned",
    "rating": "Rated",
    "like": "Liked",
    "dislike": "Disliked",
    "skip": "Skipped",
}
# What a relation's value must be. The values of the last few are sentences or numbers, and no entities.
VALUE_TYPES = {
    **dict.fromkeys(["lives_in", "comes_from", "born_in", "grew_up_in", "visited"], "place"),
    **dict.fromkeys(["works_at", "studies_at", "studied_at"], "organization"),
    "is_named": "person",
    "has_pet": "animal",
    "speaks": "language",
    "practises": "activity",
    "has_condition": "condition",
    "takes": "medicine",
    **dict.fromkeys(["did", "instructs", "is_aged", "is_a", ANY_ROLE], None),
}


class EntityMention(NamedTuple):
    """A mention. Its type `is_stated` if it follows from a relation: what one lives in is a place."""

    name: str
    type: str = "concept"
    is_stated: bool = False


@dataclass(frozen=True, eq=False)
class HistoryEntry:
    """A stored event, joined to the catalogue's document for its item if there is one."""

    stored: StoredEvent
    document: StoredDocument | None = None

    @property
    def event(self) -> Event:
        return self.stored.event

    @property
    def extraction(self) -> Extraction:
        return self.stored.analysis.extraction

    @property
    def corrected_target(self) -> str | None:
        """What `User.correct` was about."""
        is_correction = self.event.kind == "correction" and self.event.label not in (SET_FACT, RETRACTION)
        return (full_text(self.event) or self.item_name) if is_correction else None

    @property
    def corrected_claim(self) -> Claim | None:
        """What `User.set_fact` stated, or `User.retract` withdrew."""
        event = self.event
        if (event.kind, event.role) != ("correction", "user") or event.label not in (SET_FACT, RETRACTION):
            return None
        subject, relation, value = (event.metadata[name] for name in TRIPLE)
        is_single = bool(event.metadata.get("single"))
        return Claim(
            subject, relation, value, self.text, withdrawn=event.label == RETRACTION, single=is_single
        )

    @property
    def retracted_taste(self) -> tuple[str, Polarity] | None:
        """The target and polarity of the preference that `User.retract` withdrew."""
        claim = self.corrected_claim
        if (
            claim
            and claim.withdrawn
            and claim.subject == THE_USER
            and claim.relation in ("likes", "dislikes")
        ):
            return claim.value, "like" if claim.relation == "likes" else "dislike"
        return None

    @property
    def claims(self) -> tuple[Claim, ...]:
        """All facts that the event states. A favourite is one too."""
        if corrected := self.corrected_claim:
            return (corrected,) if not self.retracted_taste else ()
        if not self.extraction.signals:
            return self.extraction.claims
        favourites = (
            Claim(
                THE_USER, "_".join(["favourite", *kind.split()]), s.target, s.quote, confidence=s.confidence
            )
            for s in self.extraction.signals
            if (kind := s.favourite) and not s.withdrawn
        )
        return (*self.extraction.claims, *favourites)

    @property
    def item_name(self) -> str | None:
        """The title, or else the id, of the item that the event is about. None if there is no item."""
        title = self.document.document.title if self.document else None
        is_about_item = self.event.item or self.event.kind in ACTION_VERBS.keys() - {"search"}
        return (title or self.event.title or self.event.item) if is_about_item else None

    @property
    def own_title(self) -> str | None:
        """The title of the event's own text, unless it only names an item."""
        return None if self.item_name else self.event.title

    @property
    def tags(self) -> tuple[str, ...]:
        return (*self.event.tags, *(self.document.document.tags if self.document else ()))

    @cached_property
    def mentions(self) -> tuple[EntityMention, ...]:
        """The event's item and tags, and everything that its text, its facts and its document mention."""
        analyses = [self.stored.analysis, *([self.document.analysis] if self.document else [])]
        named = (EntityMention(m.name, m.type) for analysis in analyses for m in analysis.extraction.mentions)
        item = [EntityMention(self.item_name, "item")] if self.item_name else []
        stated = (
            m
            for claim in self.claims
            if claim.confidence >= MIN_CONFIDENCE
            for m in _mentions(claim, self.event.speaker)
        )
        return (*item, *(EntityMention(tag, "category") for tag in self.tags), *named, *stated)

    @cached_property
    def text(self) -> str:
        """The event as a person would read it. A message stays verbatim."""
        event = self.event
        if target := self.corrected_target:
            return f"Corrected to: {f'{event.label}s' if event.label else 'no preference about'} {target}"
        if event.kind == "feedback" and event.value:
            return f"Gave feedback of {event.value:g} on {self.item_name or f'a hit for: {full_text(event)}'}"
        if event.kind not in ACTION_VERBS:
            return full_text(event) or self.item_name or ""
        name = self.item_name
        detail = event.text if name else full_text(event)
        action = " ".join(filter(None, [ACTION_VERBS[event.kind], name, _rating_text(event)]))
        return f"{action}{': ' if name or event.kind == 'rating' else ' '}{detail}" if detail else action

    @property
    def searchable(self) -> str:
        """The text that keyword search indexes."""
        described = self.document.document.text if self.document else None
        return "\n".join(filter(None, [self.text, described, self.event.label, *self.tags]))

    def period_told(self, text: str | None = None) -> Period | None:
        """When what a part of the text tells of happened: the time that it names, or else the event's day."""
        if not (time := self.event.local_time):
            return None
        named = self.event.kind in ("message", "note") and find_period(
            self.text if text is None else text, time
        )
        day = time.replace(hour=0, minute=0, second=0, microsecond=0)
        return named or Period(day, day + timedelta(1), (0, 0))

    def tells_of(self, period: Period, text: str | None = None) -> bool:
        """By its author's own calendar. A far longer time ("this year") places nothing."""
        told = self.period_told(text)
        if told and told.end - told.start > VAGUE_RATIO * (period.end - period.start):
            told = self.period_told("")
        start, end = (time.replace(tzinfo=period.start.tzinfo) for time in (told or period)[:2])
        return bool(told) and start < period.end and end > period.start

    @property
    def author(self) -> str:
        speaker, role = self.event.speaker, self.event.role
        return f"{role} {speaker}" if speaker and role == "tool" else speaker or role


def _mentions(claim: Claim, speaker: str | None) -> Iterator[EntityMention]:
    """To say "I" is not to mention oneself."""
    if claim.subject not in (THE_USER, speaker, *PRONOUNS):
        yield EntityMention(claim.subject, "name" if is_name(claim.subject) else "concept")
    kind = VALUE_TYPES.get(claim.relation, "person" if claim.relation.startswith("has_") else "concept")
    if kind and claim.value:
        yield EntityMention(claim.value, kind, is_stated=kind != "concept")


def _rating_text(event: Event) -> str:
    if event.kind != "rating":
        return ""
    return f"{event.value:g} out of {event.scale[1]:g}" if event.scale else f"at {event.value:g}"

"""A user's events, each joined to the document that it points to."""

from dataclasses import dataclass
from functools import cached_property

from personagraph.records import Event, Extraction, Mention
from personagraph.records.events import wording
from personagraph.records.stored import StoredDocument, StoredEvent

ACTIONS = {
    "search": "Searched for",
    "view": "Viewed",
    "click": "Clicked",
    "purchase": "Bought",
    "rating": "Rated",
    "like": "Liked",
    "dislike": "Disliked",
    "skip": "Skipped",
}


@dataclass(frozen=True, eq=False)
class Entry:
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
        return (wording(self.event) or self.item_name) if self.event.kind == "correction" else None

    @property
    def item_name(self) -> str | None:
        """What the event is about, if that is an item: its title, or else its id."""
        title = self.document.document.title if self.document else None
        is_about_item = self.event.item or self.event.kind in ACTIONS.keys() - {"search"}
        return (title or self.event.title or self.event.item) if is_about_item else None

    @property
    def tags(self) -> tuple[str, ...]:
        return (*self.event.tags, *(self.document.document.tags if self.document else ()))

    @cached_property
    def mentions(self) -> tuple[Mention, ...]:
        """All that the event links to: its item and tags, and what it and its document name."""
        analyses = [self.stored.analysis, *([self.document.analysis] if self.document else [])]
        named = (mention for analysis in analyses for mention in analysis.extraction.mentions)
        item = [Mention(self.item_name, "item")] if self.item_name else []
        return (*item, *(Mention(tag, "category") for tag in self.tags), *named)

    @cached_property
    def text(self) -> str:
        """The event as a person would read it. A message stays verbatim."""
        event = self.event
        if target := self.corrected_target:
            return f"Corrected to: {f'{event.label}s' if event.label else 'no preference about'} {target}"
        if event.kind == "feedback" and event.value:
            return f"Gave feedback of {event.value:g} on {self.item_name or f'a hit for: {wording(event)}'}"
        if event.kind not in ACTIONS:
            return wording(event) or self.item_name or ""
        name = self.item_name
        detail = event.text if name else wording(event)
        action = " ".join(filter(None, [ACTIONS[event.kind], name, _rating(event)]))
        return f"{action}{': ' if name or event.kind == 'rating' else ' '}{detail}" if detail else action

    @property
    def searchable(self) -> str:
        described = self.document.document.text if self.document else None
        return "\n".join(filter(None, [self.text, described, self.event.label, *self.tags]))

    @property
    def author(self) -> str:
        return self.event.speaker or self.event.role


def _rating(event: Event) -> str:
    if event.kind != "rating":
        return ""
    return f"{event.value:g} out of {event.scale[1]:g}" if event.scale else f"at {event.value:g}"

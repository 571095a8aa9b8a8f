"""Forgetting events: choosing them, and leaving the store as if it had never seen them."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from personagraph.graph import UserGraph
from personagraph.indexing.planning import Job, Plan
from personagraph.indexing.tombstones import Tombstones
from personagraph.indexing.writer import Writer
from personagraph.records import Event, Turn
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import StoredEvent
from personagraph.stores import Erasure
from personagraph.text.terms import stems, terms, words


@dataclass(frozen=True)
class Selection:
    """An event must meet each condition that is given."""

    ids: Collection[str] | None = None
    about: str | None = None
    before: datetime | None = None

    def of(self, graph: UserGraph) -> list[Event]:
        about = (
            None
            if self.about is None
            else {id for name in _names(graph, self.about) for id in _about(graph, name)}
        )
        return [
            event
            for event in (entry.event for entry in graph.history)
            if (self.ids is None or event.id in self.ids)
            and (about is None or event.id in about)
            and (self.before is None or (event.time and event.time < self.before))
        ]


def forget(writer: Writer, user: str, selection: Selection, load: Callable[[], UserGraph]) -> list[Event]:
    """One transaction removes the events, and reads the turns after them again. The caller then scrubs."""
    chosen: list[Event] = []

    def plan() -> list[Plan]:
        graph = load()
        chosen[:] = selection.of(graph)
        if not chosen:
            return []
        gone = {event.id for event in chosen}
        erasure = Erasure(gone, Tombstones(writer.store.tombstones(user)).packed_with(chosen))
        jobs = _successors([entry.stored for entry in graph.history], gone)
        return [Plan(user, graph.version, jobs, Counter(), erasure)]

    writer.write(plan)
    return chosen


def _names(graph: UserGraph, subject: str) -> set[str]:
    """The subject, and what the user's facts call it: "my brother" is also Tomas, and "my dog" Biscuit."""
    facts, wanted = [*graph.facts, *graph.fact_state.ended], terms(subject)
    had = (f for f in facts if f.subject == THE_USER and f.relation.startswith("has_"))
    kinds = (f for f in facts if f.relation == "is_a" and f.subject != THE_USER)
    return {
        subject,
        *(f.value for f in had if terms(f.relation.removeprefix("has_")) == wanted and f.value.istitle()),
        *(f.subject for f in kinds if terms(f.value) == wanted and f.subject.istitle()),
    }


def _about(graph: UserGraph, subject: str) -> set[str]:
    """The events that have all of the subject's words in any field, or that name it in another way."""
    wanted = set(terms(subject) or stems(words(subject)))

    def has_all(text: str) -> bool:
        return wanted <= set(stems(words(text))) if wanted else subject in text

    def whole(event: Event) -> str:
        fields = (
            event.text,
            event.title,
            event.item,
            event.speaker,
            json.dumps(event.metadata, ensure_ascii=False),
        )
        return "\n".join(filter(None, fields)).replace("\\n", " ")

    named = (e for e in graph.entity_records if any(map(has_all, (e.name, *e.aliases))))
    stated = (e for e in graph.history if any(has_all(signal.target) for signal in e.extraction.signals))
    told = (
        e for e in graph.history if has_all(f"{whole(e.event)}\n{e.event.label or ''}\n{' '.join(e.tags)}")
    )
    return {id for entity in named for id in entity.evidence} | {e.event.id for e in (*stated, *told)}


def _successors(history: Sequence[StoredEvent], gone: Collection[str]) -> list[Job]:
    last: dict[str | None, Event] = {}
    jobs = []
    for stored in history:
        event = stored.event
        if event.kind == "message" and event.id not in gone:
            if stored.previous in gone:
                jobs.append(Job(Turn(event, last.get(event.session)), stored.position))
            last[event.session] = event
    return jobs

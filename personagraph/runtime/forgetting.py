"""Forgetting: choosing the events, and removing them from the store and from this process's caches."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.history import HistoryEntry
from personagraph.graph.lookup import names_behind
from personagraph.indexing.changes import PendingWrite, prepare_erasure
from personagraph.models.usage import UsageTracker
from personagraph.records import Event, ModelError
from personagraph.records.extraction import THE_USER
from personagraph.runtime.services import Services
from personagraph.stores import ProjectionStore
from personagraph.text.naming import Subject

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    """An event must meet each condition that is given."""

    ids: Collection[str] | None = None
    about: str | None = None
    before: datetime | None = None
    session: str | None = None

    def matching(self, services: Services, user: str) -> list[Event]:
        """Only `about` needs the user's graph."""
        ids, store = self.ids, services.store
        if self.about is not None:
            graph = services.graphs.load(user)
            phrases = [self.about, *names_behind(graph, self.about)]
            about = {id for phrase in phrases for id in _ids_about(graph, phrase)}
            ids = about if ids is None else about.intersection(ids)
        return [
            event
            for event in (store.log([user]) if ids is None else (s.event for s in store.events(user, ids)))
            if (self.session is None or event.session == self.session)
            and (self.before is None or (event.time and event.time < self.before))
        ]


def forget_events(
    services: Services, users: Iterable[str], selection: Selection, dry_run: bool
) -> list[Event]:
    """Erase each user's selected events, and then scrub the store's bytes once."""
    if dry_run:
        return [event for user in users for event in selection.matching(services, user)]
    erased: dict[str, list[Event]] = {}
    try:
        for user in users:
            events, names = _erase(services, user, selection)
            if events:
                erased[user] = events
                with suppress(ModelError):  # the next query meets that, and the erasure must go on
                    services.graphs.reload(user, names)
    finally:
        _finish(services, erased)
    for user in erased if isinstance(services.store, ProjectionStore) else ():
        services.graphs.project(user)
    return [event for events in erased.values() for event in events]


def forget_user(services: Services, user: str) -> int:
    """Erase all of a user, and return the number of their events."""
    services.session_marks.pop(user, None)
    erasures = services.store.counters().erased
    count = services.store.erase_user(user)
    services.graphs.evict(user)
    _finish(services, [user] if services.store.counters().erased != erasures else [])
    return count


def _erase(
    services: Services, user: str, selection: Selection
) -> tuple[list[Event], Mapping[str, np.ndarray]]:
    """The erased events, and the vectors of names that the user had before."""
    chosen: list[Event] = []
    names: dict[str, np.ndarray] = {}

    def prepare() -> list[PendingWrite]:
        version = services.store.version(user)
        chosen[:] = selection.matching(services, user)
        names.update(services.graphs.saved_names(user) if chosen else {})
        return [prepare_erasure(services.store, user, version, chosen)] if chosen else []

    services.session_marks.pop(user, None)
    services.writer.write(prepare, UsageTracker(warn=True))
    return chosen, names


def _finish(services: Services, users: Collection[str]) -> None:
    """Even if no user lost anything, an erasure that was interrupted earlier is finished."""
    if users:
        services.analyser.clear()
        services.crowd.clear()
        logger.info("Forgot events of %d users.", len(users))
    services.store.scrub(services.settings.erase_timeout)


def _ids_about(graph: UserGraph, phrase: str) -> set[str]:
    """The events that name the phrase in any field, or that mention an entity by another of its names."""
    subject, ids = Subject(phrase), set[str]()
    for entity in graph.entity_records:
        if any(map(subject.is_named_in, (entity.name, *entity.aliases))):
            ids.update(entity.evidence)
    unseen = (entry for entry in graph.history if entry.event.id not in ids)
    return ids | {entry.event.id for entry in unseen if any(map(subject.is_named_in, _texts(entry)))}


def _texts(entry: HistoryEntry) -> Iterator[str]:
    """The event's fields, and what it makes statements about: "I love it" may be about the turn before."""
    event, found = entry.event, entry.extraction
    fields = [event.text, event.title, event.item, event.speaker, event.label, entry.tags, event.metadata]
    if claim := entry.corrected_claim:  # the rest of it is our wording
        fields = [
            claim.subject if claim.subject != THE_USER else None,
            claim.relation.partition("has_")[2],
            claim.value,
        ]
    return _strings([fields, [s.target for s in found.signals], [claim.value for claim in found.claims]])


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, Mapping | list | tuple):
        for each in value.items() if isinstance(value, Mapping) else value:
            yield from _strings(each)
    elif value is not None:
        yield str(value)

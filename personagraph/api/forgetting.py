"""Forgetting, in the store and in this process's caches."""

from collections.abc import Iterable
from functools import partial

from personagraph.api.services import Services
from personagraph.indexing.forgetting import Selection, forget
from personagraph.records import Event


def forget_events(
    services: Services, users: Iterable[str], selection: Selection, dry_run: bool
) -> list[Event]:
    """The bytes are scrubbed once, at the end."""
    if dry_run:
        return [event for user in users for event in selection.of(services.loader.graph(user))]
    gone = []
    for user in users:
        gone += forget(services.writer, user, selection, partial(services.loader.graph, user))
    _finish(services)
    return gone


def forget_user(services: Services, user: str) -> int:
    count = services.writer.store.erase_user(user)
    _finish(services)
    return count


def _finish(services: Services) -> None:
    services.loader.clear()
    services.writer.analyser.clear()
    services.chooser.crowd.clear()
    services.writer.store.scrub(services.settings.erase_timeout)
    services.loader.show_outdated(None)

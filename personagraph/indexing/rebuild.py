"""Deriving everything again from the verbatim events and documents."""

import json
from collections.abc import Sequence
from functools import partial

from personagraph.indexing.ahead import Ahead
from personagraph.indexing.crew import Helpers
from personagraph.indexing.planning import Plan, plan_again
from personagraph.indexing.progress import Progress, ProgressChoice, show_progress
from personagraph.indexing.writer import Writer, batches
from personagraph.records import Event, Turn
from personagraph.stores import Store

# The name under which a store keeps how far a rebuild has come.
PROGRESS = "rebuild"


class _Bookmark:
    """The last record that was done, as its user and its id. Documents come first, with no user."""

    def __init__(self, writer: Writer) -> None:
        self._store = writer.store
        self._models = list(writer.analyser.identity)
        models, place = json.loads(self._store.model(PROGRESS) or "[null, null]")
        self.place: list[str] | None = place if models == self._models else None

    def left(self, user: str, ids: Sequence[str]) -> list[str]:
        return sorted(id for id in ids if not self.place or [user, id] > self.place)

    def move(self, place: list[str] | None) -> None:
        saved = json.dumps([self._models, place]).encode() if place else b""
        owner = place and place[0]
        erased = self._store.tally().erased
        if not owner or self._store.version(owner).user:  # a forgotten user's id must not be written again
            self._store.save_model(PROGRESS, saved, erased)


def rebuild(writer: Writer, helpers: Helpers, progress: ProgressChoice) -> None:
    """It goes on from where an interrupted one with the same models stopped."""
    store, bookmark = writer.store, _Bookmark(writer)
    writer.analyser.analyse([Turn(Event(user="", role="system", text="Do the models load?"))])
    bookmark.move(bookmark.place or ["", ""])
    store.set_identity(writer.analyser.identity)
    with show_progress(progress) as tell:
        documents = bookmark.left("", store.document_ids())
        tell.start("Rebuilding documents", len(documents))
        for ids in batches(documents):
            rederive_documents(writer, ids)
            bookmark.move(["", ids[-1]])
            tell.advance(len(ids))
        _rebuild_users(writer, bookmark, helpers, tell)
    store.set_identity(writer.analyser.identity)  # so that what was worked out meanwhile is outdated
    bookmark.move(None)


def _rebuild_users(writer: Writer, bookmark: _Bookmark, helpers: Helpers, tell: Progress) -> None:
    store = writer.store
    users = [user for user in store.users() if not bookmark.place or user >= bookmark.place[0]]
    tell.start("Rebuilding users", len(users))
    left = ((u, bookmark.left(u, [event.id for event in store.log([u])])) for u in users)
    work = ((user, ids, ids[-1] == own[-1]) for user, own in left for ids in batches(own))

    def turns_of(batch: tuple[str, Sequence[str], bool]) -> list[Turn]:
        return [job.turn for job in plan_again(store, *batch[:2]).jobs if job.turn.event.text]

    with helpers.crew(store.tally().written) as crew:
        for (user, ids, is_last), ahead in Ahead(crew, writer.analyser.basic(), turns_of).over(work):
            writer.write(partial(_plans, store, user, ids), ahead)
            bookmark.move([user, ids[-1]])
            tell.advance(is_last)


def rederive_events(writer: Writer, user: str, ids: Sequence[str]) -> None:
    for batch in batches(ids):
        writer.write(partial(_plans, writer.store, user, batch))


def rederive_documents(writer: Writer, ids: Sequence[str]) -> None:
    writer.write_documents([stored.document for stored in writer.store.documents(ids).values()])


def _plans(store: Store, user: str, ids: Sequence[str]) -> list[Plan]:
    return [plan_again(store, user, ids)]

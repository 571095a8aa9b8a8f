"""Deriving everything again from the verbatim events and documents."""

from collections.abc import Sequence
from functools import partial

from personagraph.indexing.planning import Plan, plan_again
from personagraph.indexing.progress import ProgressChoice, show_progress
from personagraph.indexing.writer import Writer, batches
from personagraph.records import Event, Turn
from personagraph.stores import Store


def rebuild(writer: Writer, progress: ProgressChoice) -> None:
    """Each record names its models, so those that an interruption leaves behind are caught on reading."""
    store = writer.store
    writer.analyser.analyse([Turn(Event(user="", role="system", text="Do the models load?"))])
    store.set_identity(writer.analyser.identity)
    with show_progress(progress) as tell:
        documents = store.document_ids()
        tell.start("Rebuilding documents", len(documents))
        for ids in batches(documents):
            rederive_documents(writer, ids)
            tell.advance(len(ids))
        users = store.users()
        tell.start("Rebuilding users", len(users))
        for user in users:
            rederive_events(writer, user, [stored.event.id for stored in store.events(user)])
            tell.advance(1)


def rederive_events(writer: Writer, user: str, ids: Sequence[str]) -> None:
    for batch in batches(ids):
        writer.write(partial(_plans, writer.store, user, batch))


def rederive_documents(writer: Writer, ids: Sequence[str]) -> None:
    writer.write_documents([stored.document for stored in writer.store.documents(ids).values()])


def _plans(store: Store, user: str, ids: Sequence[str]) -> list[Plan]:
    return [plan_again(store, user, ids)]

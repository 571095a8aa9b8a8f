"""Stores of any size, made of copies of LoCoMo's turns so that each is analysed only once."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count, islice

from personagraph import PersonaGraph
from personagraph.stores import Change, batches, open_store

START = datetime(2000, 1, 1, tzinfo=UTC)
# In each lap, one turn in this many names things that no other lap does.
NOVEL_EVERY = 5


def analysed(events, folder):
    """The models' identity, and the events as a store holds them."""
    with PersonaGraph(folder / "locomo.db") as graph:
        graph.ingest(events)
    with closing(open_store(folder / "locomo.db")) as store:
        return store.identity(), [stored for user in store.users() for stored in store.events(user)]


def laps(turns):
    """The turns repeated without end, an hour apart. Each lap has its own ids and sessions."""
    for hour, (lap, stored) in enumerate((lap, stored) for lap in count() for stored in turns):
        event, prefix = stored.event, f"{lap}/{stored.event.user}/"
        moved = replace(
            event, id=prefix + event.id, session=prefix + event.session, time=START + timedelta(hours=hour)
        )
        analysis = (
            _renamed(stored.analysis, lap)
            if lap and hour % NOVEL_EVERY == lap % NOVEL_EVERY
            else stored.analysis
        )
        yield replace(
            stored, event=moved, previous=stored.previous and prefix + stored.previous, analysis=analysis
        )


def _renamed(analysis, lap):
    found = analysis.extraction
    mentions = tuple(replace(mention, name=f"{mention.name} {lap}") for mention in found.mentions)
    return replace(analysis, extraction=replace(found, mentions=mentions))


def fill(path, identity, events, users, size):
    """Each of the users gets the next `size` events."""
    with closing(open_store(path)) as store:
        store.set_identity(identity)
        for user in users:
            own = [replace(stored, event=replace(stored.event, user=user)) for stored in islice(events, size)]
            for batch in batches(own):
                store.commit([Change(user, store.version(user), batch)])

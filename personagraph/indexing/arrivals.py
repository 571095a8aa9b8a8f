"""Writing a batch of new events."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from personagraph.indexing.planning import Arrival, plan_arrivals
from personagraph.indexing.writer import Writer
from personagraph.records import Event, Turn
from personagraph.records.stored import Analysis
from personagraph.stores import Store


def write_arrivals(
    writer: Writer,
    arrivals: Sequence[Arrival],
    *,
    is_import: bool,
    ahead: Mapping[Turn, Analysis] | None = None,
) -> Counter[str]:
    by_user = [(user, list(own)) for user, own in groupby(arrivals, lambda arrival: arrival.event.user)]
    return writer.write(
        lambda: [plan_arrivals(writer.store, user, own, is_import=is_import) for user, own in by_user], ahead
    )


class Forecast:
    """Guesses the turns that batches will need read, before the batches in front of them are written."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._user: str | None = None
        self._last: dict[str | None, Event] = {}

    def turns(self, arrivals: Sequence[Arrival]) -> list[Turn]:
        turns = []
        for user, own in groupby((arrival.event for arrival in arrivals), lambda event: event.user):
            if user != self._user:
                self._user, self._last = user, {}
            worded = [turn for turn in map(self._turn, own) if turn.event.text]
            stored = self._store.events(user, [turn.event.id for turn in worded]) if worded else []
            known = {each.event.id: each.event for each in stored}
            turns += [turn for turn in worded if known.get(turn.event.id) != turn.event]
        return turns

    def _turn(self, event: Event) -> Turn:
        if event.kind != "message":
            return Turn(event)
        previous, self._last[event.session] = self._last.get(event.session), event
        return Turn(event, previous)

"""A user's feedback on hits. The latest verdict on each stands."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from personagraph.graph.history import Entry


class Verdicts(NamedTuple):
    """Each is 1 or -1. `events` gives, by the judged event's row, the feedback's own row and its verdict."""

    rows: list[int]
    documents: dict[str, int]
    events: dict[int, tuple[int, int]]


def find_verdicts(history: Sequence[Entry], rows: list[int], row_of: Mapping[str, int]) -> Verdicts:
    found = Verdicts(rows, {}, {})
    for row in found.rows:
        event = history[row].event
        if event.role != "user" or not event.value:
            continue
        verdict = 1 if event.value > (sum(event.scale) / 2 if event.scale else 0) else -1
        if event.item:
            found.documents[event.item] = verdict
        elif (judged := row_of.get(str(event.metadata.get("event")))) is not None:
            found.events[judged] = row, verdict
    return found

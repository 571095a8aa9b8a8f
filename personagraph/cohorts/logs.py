"""What models across users may read."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from personagraph.graph.behaviour import VERDICTS, action_scores
from personagraph.records import Event
from personagraph.stores import Store

# A word, a label or an item that stands only in logs reaches another user only with this many behind it.
FEWEST_USERS = 5
PRIVATE_KINDS = ("feedback", "correction")
USERS_AT_ONCE = 64


def own_events(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.role == "user" and event.kind not in PRIVATE_KINDS]


def histories(store: Store) -> Iterator[list[Event]]:
    """What each user said and did, in order, a user at a time."""
    users = store.users()
    for start in range(0, len(users), USERS_AT_ONCE):
        events = own_events(store.log(users[start : start + USERS_AT_ONCE]))
        yield from (list(own) for _, own in groupby(events, lambda event: event.user))


def item_of(event: Event) -> str | None:
    """An action with only a title is about the item of that name."""
    return event.item or (event.title if event.kind not in ("message", "note", "search") else None)


def item_scores(events: Sequence[Event]) -> dict[str, float]:
    """From -1 to 1 for each of one user's items, the latest last. A verdict replaces what came before."""
    scores: dict[str, float] = {}
    for row, score in action_scores(events).items():
        if item := item_of(events[row]):
            before = scores.pop(item, 0.0) * (events[row].kind not in VERDICTS)
            scores[item] = max(-1.0, min(1.0, before + score))
    return scores

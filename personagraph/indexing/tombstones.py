"""Digests of forgotten events, which keep an import of an old log from bringing them back.

A user's tombstones are a random salt, and then the digests. This is part of the store's format.
"""

import json
import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from secrets import token_bytes

from personagraph.records import Event

DIGEST_SIZE = 16
ID_LENGTH = 13


def is_generated(id: str) -> bool:
    """Whether the id has the shape of those that events get if they come with none."""
    return bool(re.fullmatch(f"[a-z]{{{ID_LENGTH}}}", id))


class Tombstones:
    """The set of one user's forgotten events, read from the bytes that a store keeps.

    Each is known by its id and content, since the id alone would also bar a new event that reuses it. A
    generated id depends on every column of a log, so such an event is also known by its time and content.
    """

    def __init__(self, packed: bytes) -> None:
        self._salt = packed[:DIGEST_SIZE] or token_bytes(DIGEST_SIZE)
        self._digests = {
            packed[start : start + DIGEST_SIZE] for start in range(DIGEST_SIZE, len(packed), DIGEST_SIZE)
        }

    def __bool__(self) -> bool:
        return bool(self._digests)

    def __contains__(self, event: Event) -> bool:
        kinds = (event.kind, "message") if event.time or is_generated(event.id) else ()
        return bool(self) and not self._digests.isdisjoint(self._digests_of(event, kinds))

    def packed_with(self, events: Iterable[Event]) -> bytes:
        """The bytes to store once these events are forgotten too."""
        new = (self._digests_of(event, [event.kind] if is_generated(event.id) else []) for event in events)
        return self._salt + b"".join(sorted(self._digests.union(*new)))

    def _digests_of(self, event: Event, kinds: Iterable[str]) -> Iterator[bytes]:
        time = event.time and event.time.timestamp()
        for key in (event.id, *([time, kind] for kind in kinds)):
            content = json.dumps([key, event.text, event.title, event.item])
            yield blake2b(content.encode(), digest_size=DIGEST_SIZE, salt=self._salt).digest()

"""What forgotten events leave, so that importing an old log does not bring them back.

One user's are a random salt, and then a digest for each event. This is part of the store's format.
"""

import json
from collections.abc import Iterable
from hashlib import blake2b
from secrets import token_bytes

from personagraph.records import Event

SIZE = 16


class Tombstones:
    def __init__(self, packed: bytes) -> None:
        self._salt = packed[:SIZE]
        self._digests = {packed[start : start + SIZE] for start in range(SIZE, len(packed), SIZE)}

    def __contains__(self, event: Event) -> bool:
        return bool(self._digests) and _digest(self._salt, event) in self._digests

    def packed_with(self, events: Iterable[Event]) -> bytes:
        salt = self._salt or token_bytes(SIZE)
        return salt + b"".join(sorted(self._digests.union(_digest(salt, event) for event in events)))


def _digest(salt: bytes, event: Event) -> bytes:
    """The id alone would also bar a new event that reuses it."""
    content = json.dumps([event.id, event.text, event.title, event.item])
    return blake2b(content.encode(), digest_size=SIZE, salt=salt).digest()

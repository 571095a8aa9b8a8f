"""Keeping one model across users: fitted when first needed, saved, and fitted again as the store grows."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar
from zipfile import BadZipFile

from personagraph.cohorts.archive import pack, unpack
from personagraph.records import PersonaGraphError
from personagraph.records.stored import Tally
from personagraph.stores import Store

T = TypeVar("T")

# Raise it when a model's arrays or their meaning change.
REVISION = 1
# A store this small is fitted again after any write; a larger one, once it has grown by this share.
SMALL_STORE = 1000
MOST_GROWTH = 0.05


class Fitted(Generic[T]):
    """Only a model that `reads_documents` is outdated by a change to the catalogue."""

    def __init__(self, store: Store, kind: type[T], fit: Callable[[], T], *, reads_documents: bool) -> None:
        self._store = store
        self._kind = kind
        self._fit = fit
        self._reads_documents = reads_documents
        self._lock = threading.Lock()
        self._held: tuple[Tally, T] | None = None

    def get(self) -> T:
        with self._lock:
            now = self._store.tally()
            if not (self._held and self._is_fresh(self._held[0], now)):
                self._held = None  # so that two are never in memory
                self._held = self._load(now) or self._fit_and_save(now)
            return self._held[1]

    def clear(self) -> None:
        with self._lock:
            self._held = None

    def _is_fresh(self, then: Tally, now: Tally) -> bool:
        allowed = MOST_GROWTH * then.written if then.written > SMALL_STORE else 0
        return (
            now.erased == then.erased
            and now.written - then.written <= allowed
            and (now.shared == then.shared or not self._reads_documents)
        )

    def _load(self, now: Tally) -> tuple[Tally, T] | None:
        head, _, packed = (self._store.model(self._kind.__name__) or b"").partition(b"\n")
        with suppress(ValueError, TypeError, KeyError, EOFError, BadZipFile):  # a damaged one is only a cache
            revision, *counts = map(int, head.split())
            if revision == REVISION and self._is_fresh(then := Tally(*counts), now):
                return then, unpack(self._kind, packed)
        return None

    def _fit_and_save(self, now: Tally) -> tuple[Tally, T]:
        model = self._fit()
        head = " ".join(map(str, (REVISION, *now))).encode()
        with suppress(PersonaGraphError):  # a store that cannot be written can still be read
            self._store.save_model(self._kind.__name__, head + b"\n" + pack(model), now.erased)
        return now, model

"""The cache for a model across users."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from personagraph.records import PersonaGraphError
from personagraph.records.archive import DAMAGE_ERRORS, pack, unpack
from personagraph.records.stored import Counters
from personagraph.runtime.graphs.parts import unless_unwritable
from personagraph.stores import Store

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Increase it when a model's arrays or their meaning change.
REVISION = 1
# A store with up to this many events is refitted after any write; a larger one, after this much growth.
SMALL_STORE = 1000
MAX_GROWTH = 0.05
# The call that starts a refit waits this long for it, so that a quick one shows at once.
PATIENCE_SECONDS = 0.5


class _Fitted(NamedTuple, Generic[T]):
    """A model, with the store's counters from just before its fit."""

    counters: Counters
    model: T


class ModelCache(Generic[T]):
    """One model across users: fitted when first needed, saved under `name`, and refitted as the store grows.

    One thread fits at a time, and the others use the previous model meanwhile. In all but a small store
    that is a thread of its own, so no caller waits. Forgetting voids a model, even one that is still being
    fitted: only the call that began that fit, before the forget, sees it. A model that reads vectors, and so
    documents, is given their `embedder`, and is void with any other.
    """

    def __init__(
        self, store: Store, name: str, kind: type[T], fit: Callable[[], T], embedder: str = ""
    ) -> None:
        self._store = store
        self._name = name
        self._kind = kind
        self._fit = fit
        self._embedder = embedder
        self._cached: _Fitted[T] | None = None
        self._lock = threading.Lock()  # guards `_cached`, and is never held during a fit
        self._fitting = threading.Lock()
        self._refit: threading.Thread | None = None

    def get(self) -> T:
        """The model. If there is none yet and another thread is fitting it, wait for that thread."""
        while (model := self.get_nowait()) is None:
            with self._fitting:
                pass
        return model

    def get_nowait(self) -> T | None:
        """The model, or None if there is none yet and another thread is fitting it."""
        now = self._store.counters()
        with self._lock:
            if not self._cached or self._cached.counters.erased < now.erased:
                self._cached = self._load(now, self._is_usable)
            cached = self._cached
        if cached and now.written > SMALL_STORE and not self._is_fresh(cached.counters, now):
            self._refit_aside()
            return self._model_since(now)
        if (cached and self._is_fresh(cached.counters, now)) or not self._fitting.acquire(blocking=False):
            return cached.model if cached else None
        try:
            return self._refresh()
        finally:
            self._fitting.release()

    def holds(self, model: T) -> bool:
        cached = self._cached
        return cached is not None and cached.model is model

    def clear(self) -> None:
        with self._lock:
            self._cached = None

    def close(self) -> None:
        """Wait for a refit, which a short-lived process would otherwise never finish."""
        if self._refit:
            self._refit.join()

    def _refit_aside(self) -> None:
        with self._lock:
            if self._refit and self._refit.is_alive():
                return
            self._refit = refit = threading.Thread(target=self._try_refresh, name=f"fit {self._name}")
            refit.start()
        refit.join(PATIENCE_SECONDS)

    def _try_refresh(self) -> None:
        try:
            self._refresh()
        except PersonaGraphError as error:
            logger.warning("The model %s was not fitted again: %s", self._name, error)

    def _model_since(self, now: Counters) -> T | None:
        cached = self._cached
        return cached.model if cached and cached.counters.erased >= now.erased else None

    def _refresh(self) -> T:
        """Fit the model, unless another thread or process has just done so."""
        cached, now = self._cached, self._store.counters()
        if cached and self._is_fresh(cached.counters, now):
            return cached.model
        cached = self._load(now, self._is_fresh) or self._fit_and_save(now)
        with self._lock:
            if self._store.counters().erased == now.erased:
                self._cached = cached
        return cached.model

    def _is_usable(self, then: Counters, now: Counters) -> bool:
        return now.erased == then.erased

    def _is_fresh(self, then: Counters, now: Counters) -> bool:
        allowed = MAX_GROWTH * then.written if then.written > SMALL_STORE else 0
        has_same_documents = now.shared == then.shared or not self._embedder
        return self._is_usable(then, now) and has_same_documents and now.written - then.written <= allowed

    def _load(self, now: Counters, accept: Callable[[Counters, Counters], bool]) -> _Fitted[T] | None:
        if not (saved := self._store.model(self._name)):
            return None
        header, _, packed = saved.partition(b"\n")
        try:
            fields = header.decode().split(" ", 4)  # version 0.1.0 named no embedder
            revision, *counts = map(int, fields[:4])
            then = Counters(*counts)
            has_our_vectors = (
                not self._embedder or fields[4:] == [self._embedder] or then.shared == now.shared
            )
            if revision == REVISION and has_our_vectors and accept(then, now):
                return _Fitted(then, unpack(self._kind, packed))
        except DAMAGE_ERRORS as error:
            logger.warning("The saved model %s is damaged (%r), so it is fitted again.", self._name, error)
        return None

    def _fit_and_save(self, now: Counters) -> _Fitted[T]:
        start = time.perf_counter()
        model = self._fit()
        logger.info("Fitted the model %s in %.2f s.", self._name, time.perf_counter() - start)
        header = " ".join(map(str, (REVISION, *now, self._embedder))).encode()
        with unless_unwritable("The model %s was not saved: %s", self._name):
            self._store.save_model(self._name, header + b"\n" + pack(model), now.erased)
        return _Fitted(now, model)

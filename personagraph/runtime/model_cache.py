"""The cache for a model across users, and the format in which it is saved."""

import json
import logging
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import Field, fields, is_dataclass
from io import BytesIO
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from personagraph.records import StoreError
from personagraph.records.stored import Counters
from personagraph.stores import Store

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Increase it when a model's arrays or their meaning change.
REVISION = 1
# A store with up to this many events is refitted after any write; a larger one, after this much growth.
SMALL_STORE = 1000
MAX_GROWTH = 0.05

_SPARSE_PARTS = ("data", "indices", "indptr")


class _Fitted(NamedTuple, Generic[T]):
    """A model, with the store's counters from just before its fit."""

    counters: Counters
    model: T


class ModelCache(Generic[T]):
    """One model across users: fitted when first needed, saved under `name`, and refitted as the store grows.

    One thread fits at a time, and the others use the previous model meanwhile. Forgetting voids a model,
    even one that is still being fitted: only the call that began that fit, before the forget, sees it.
    """

    def __init__(
        self, store: Store, name: str, kind: type[T], fit: Callable[[], T], *, reads_documents: bool = True
    ) -> None:
        self._store = store
        self._name = name
        self._kind = kind
        self._fit = fit
        self._reads_documents = reads_documents
        self._cached: _Fitted[T] | None = None
        self._lock = threading.Lock()  # guards `_cached`, and is never held during a fit
        self._fitting = threading.Lock()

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
                self._cached = self._load(now, self._is_compatible)
            cached = self._cached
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

    def _is_compatible(self, then: Counters, now: Counters) -> bool:
        """Whether, as far as this model is concerned, only events were written in between."""
        return now.erased == then.erased and (now.shared == then.shared or not self._reads_documents)

    def _is_fresh(self, then: Counters, now: Counters) -> bool:
        allowed = MAX_GROWTH * then.written if then.written > SMALL_STORE else 0
        return self._is_compatible(then, now) and now.written - then.written <= allowed

    def _load(self, now: Counters, accept: Callable[[Counters, Counters], bool]) -> _Fitted[T] | None:
        if not (saved := self._store.model(self._name)):
            return None
        header, _, packed = saved.partition(b"\n")
        try:
            revision, *counts = map(int, header.split())
            if revision == REVISION and accept(then := Counters(*counts), now):
                return _Fitted(then, unpack(self._kind, packed))
        except (ValueError, TypeError, KeyError, EOFError, BadZipFile) as error:
            logger.warning("The saved model %s is damaged (%r), so it is fitted again.", self._name, error)
        return None

    def _fit_and_save(self, now: Counters) -> _Fitted[T]:
        start = time.perf_counter()
        model = self._fit()
        logger.info("Fitted the model %s in %.2f s.", self._name, time.perf_counter() - start)
        header = " ".join(map(str, (REVISION, *now))).encode()
        try:
            self._store.save_model(self._name, header + b"\n" + pack(model), now.erased)
        except StoreError as error:  # a store that cannot be written can still be read
            logger.warning("The model %s was not saved: %s", self._name, error)
        return _Fitted(now, model)


def pack(model: object) -> bytes:
    """A dataclass of arrays, JSON values and other such dataclasses as a NumPy archive, which holds no code.

    The fields' names are part of the store's format. A renamed field keeps its name as `saved_as` metadata.
    """
    arrays: dict[str, Any] = _arrays(model, "")
    np.savez(buffer := BytesIO(), **arrays)
    return buffer.getvalue()


def unpack(kind: type[T], packed: bytes) -> T:
    with np.load(BytesIO(packed)) as arrays:
        model: T = _value(kind, "", arrays)
    return model


def _arrays(value: Any, path: str) -> dict[str, np.ndarray]:
    if is_dataclass(value):
        parts = (_arrays(getattr(value, field.name), _path(path, field)) for field in fields(value))
        return {name: array for part in parts for name, array in part.items()}
    if isinstance(value, sparse.csr_array):
        return {f"{path}.{part}": np.asarray(getattr(value, part)) for part in (*_SPARSE_PARTS, "shape")}
    if isinstance(value, np.ndarray):
        return {path: value}
    return {path: np.frombuffer(json.dumps(value).encode(), np.uint8)}


def _value(kind: Any, path: str, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(*(_value(hints[field.name], _path(path, field), arrays) for field in fields(kind)))
    if kind is sparse.csr_array:
        parts = tuple(arrays[f"{path}.{part}"] for part in _SPARSE_PARTS)
        return sparse.csr_array(parts, tuple(arrays[f"{path}.shape"]))
    return arrays[path] if kind is np.ndarray else json.loads(arrays[path].tobytes())


def _path(parent: str, field: Field[Any]) -> str:
    return f"{parent}.{field.metadata.get('saved_as', field.name)}"

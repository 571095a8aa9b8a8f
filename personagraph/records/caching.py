"""A cached property for objects that several threads share."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class cached_property(Generic[T]):  # noqa: N801
    """Like `functools.cached_property`, but with a lock for each instance.

    On Python 3.11, functools holds one lock for all instances of a class, so one user's slow property
    stalls every other user's. On later versions it holds none, so threads repeat each other's work.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self._name = compute.__name__
        self._lock_name = f"lock of {self._name}"
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        attributes = instance.__dict__
        with attributes.setdefault(self._lock_name, threading.Lock()):
            if self._name not in attributes:
                attributes[self._name] = self._compute(instance)
        attributes.pop(self._lock_name, None)
        value: T = attributes[self._name]
        return value

"""Checks on callers' arguments, with errors that name them."""

from collections.abc import Callable
from datetime import date, datetime
from numbers import Integral
from typing import TypeAlias, TypeVar

from personagraph.logs.cells import is_empty, to_name
from personagraph.logs.times import to_time
from personagraph.records import PersonaGraphError

T = TypeVar("T")
Moment: TypeAlias = datetime | date | str | float


def user_id(value: object) -> str:
    if is_empty(value):
        raise PersonaGraphError(f"A user's id cannot be {value!r}.")
    return _read("The user id", value, to_name)


def moment(as_of: Moment | None) -> datetime | None:
    return None if as_of is None else _read("as_of", as_of, to_time)


def whole_number(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise PersonaGraphError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)


def _read(name: str, value: object, read: Callable[[object], T]) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise PersonaGraphError(f"{name} {value!r} {error}") from None

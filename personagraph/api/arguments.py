"""Checks on callers' arguments, with errors that name them."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from personagraph.indexing.forgetting import Selection
from personagraph.logs import Row, to_document
from personagraph.logs.cells import is_empty, to_name, to_text
from personagraph.logs.times import to_time
from personagraph.queries import Mode
from personagraph.records import Document, PersonaGraphError, Prompt

T = TypeVar("T")
Moment: TypeAlias = datetime | date | str | float

CONTEXT_TOKENS = 1500


class Request(NamedTuple):
    """How a context is to be made."""

    max_tokens: int
    as_of: datetime | None
    mode: Mode
    cohorts: bool
    prompt: Prompt


def request(
    max_tokens: int, as_of: Moment | None, mode: Mode, cohorts: bool, prompt: Prompt | None
) -> Request:
    if not isinstance(prompt, Prompt | None):
        raise PersonaGraphError(f"prompt= takes a personagraph.Prompt, not a {type(prompt).__name__}.")
    return Request(whole_number("max_tokens", max_tokens), moment(as_of), mode, cohorts, prompt or Prompt())


def user_id(value: object) -> str:
    return one_name("A user's id", value)


def one_name(name: str, value: object) -> str:
    if is_empty(value):
        raise PersonaGraphError(f"{name} cannot be {value!r}.")
    return _read(name, value, to_name)


def text(name: str, value: object) -> str:
    if is_empty(value) or not isinstance(value, str):
        raise PersonaGraphError(f"{name} must be some text, not {value!r}.")
    return _read(name, value, to_text)


def query(value: object) -> str:
    if not isinstance(value, str):
        raise PersonaGraphError(f"A query is text, not a {type(value).__name__}.")
    return value.encode(errors="replace").decode()


def names(name: str, values: object) -> list[str]:
    """Ids or labels, each once."""
    return list(dict.fromkeys(one_name(f"One of {name}", value) for value in listed(name, values)))


def candidates(values: object) -> list[str | Document]:
    def read(number: int, value: object) -> str | Document:
        if isinstance(value, Mapping):
            return to_document(Row(f"candidate {number}", value))
        return value if isinstance(value, Document) else one_name("A candidate", getattr(value, "id", value))

    return [read(*each) for each in enumerate(listed("candidates", values), start=1)]


def selection(event: object, about: object, before: Moment | None) -> Selection:
    if event is None and about is None and before is None:
        raise PersonaGraphError(
            "Say what to forget: event=, about= or before=. forget_user erases a whole user."
        )
    given = event if isinstance(event, Iterable) and not isinstance(event, str) else [event]
    return Selection(
        None if event is None else set(names("event", [getattr(each, "id", each) for each in given])),
        None if about is None else text("about", about),
        None if before is None else _read("before", before, to_time),
    )


def moment(as_of: Moment | None) -> datetime | None:
    return None if as_of is None else _read("as_of", as_of, to_time)


def whole_number(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise PersonaGraphError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)


def listed(name: str, values: object) -> Iterable[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise PersonaGraphError(f"{name} must be a list, not a {type(values).__name__}.")
    return values


def _read(name: str, value: object, read: Callable[[object], T]) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise PersonaGraphError(f"{name} {value!r} {error}") from None


def path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise PersonaGraphError(f"Give the path of a file, not {value!r}.")
    return Path(value)

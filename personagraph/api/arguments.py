"""Validating the public calls' arguments. Each function returns a clean value, or raises InputError."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, get_args

from personagraph.graph.lookup import FactPattern
from personagraph.logs import (
    Options,
    Row,
    canonical_user,
    is_empty,
    read_messages,
    to_document,
    to_name,
    to_text,
    to_time,
)
from personagraph.models.topics import topics_named
from personagraph.queries import Mode
from personagraph.queries.filters import Filters, parse_filters
from personagraph.queries.history import to_history
from personagraph.records import Document, Event, InputError, Prompt
from personagraph.runtime.forgetting import Selection
from personagraph.runtime.queries import CONTEXT_TOKENS, QueryOptions
from personagraph.text.formatting import one_line

T = TypeVar("T")
TimeLike: TypeAlias = datetime | date | str | float
Messages: TypeAlias = Iterable[Any]


def query_options(
    max_tokens: int = CONTEXT_TOKENS,
    as_of: TimeLike | None = None,
    mode: Mode = "auto",
    cohorts: bool = False,
    prompt: Prompt | None = None,
    filters: Filters | None = None,
    document_filters: Filters | None = None,
    history: Messages | None = None,
) -> QueryOptions:
    if mode not in get_args(Mode):
        raise InputError(f"Unknown mode {mode!r}. Use one of {', '.join(get_args(Mode))}.")
    return QueryOptions(
        max_tokens=whole_number("max_tokens", max_tokens),
        as_of=as_of_time(as_of),
        mode=mode,
        cohorts=cohorts,
        prompt=Prompt() if prompt is None else instance("prompt", prompt, Prompt),
        filter=parse_filters(filters, Event),
        document_filter=parse_filters(document_filters, Document),
        history=None if history is None else to_history(read_messages(history)),
    )


def log_options(user: object, **options: Any) -> Options:
    return Options(user=None if user is None else user_id(user), **options)


def event_fields(user: str, text: object, fields: Mapping[str, Any]) -> dict[str, Any]:
    if canonical_user(str(fields.get("user", user))) != canonical_user(user):
        raise InputError(f"add() on the user {user!r} cannot write to {fields['user']!r}.")
    return {"text": text, **fields}


def phrase(name: str, value: object) -> str:
    return one_line(text(name, value))


def fact_pattern(subject: object, relation: object, value: object, topic: object) -> FactPattern:
    parts = {"subject": subject, "relation": relation, "value": value}
    subject, relation, value = (None if part is None else phrase(name, part) for name, part in parts.items())
    return FactPattern(
        subject, relation, value, None if topic is None else topics_named([phrase("topic", topic)])
    )


def choice(name: str, value: T, literal: object) -> T:
    if value not in get_args(literal):
        raise InputError(f"{name} is one of {', '.join(get_args(literal))}, not {value!r}.")
    return value


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a personagraph.{kind.__name__}, not a {type(value).__name__}.")
    return value


def labels(values: object) -> list[str] | None:
    allowed = None if values is None else names("labels", values)
    if allowed == []:
        raise InputError("labels is empty. Give at least one, or None.")
    return allowed


def review_and_item(review: object, item: object) -> tuple[str | None, str | None]:
    if is_empty(review) and is_empty(item):
        raise InputError("predict_rating needs a text, an item or both.")
    checked_review = None if is_empty(review) else text("text", review)
    return checked_review, None if is_empty(item) else one_name("item", item)


def flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} is True or False, not {value!r}.")
    return bool(value)


def user_id(value: object) -> str:
    return one_name("A user's id", value)


def one_name(name: str, value: object) -> str:
    if is_empty(value):
        raise InputError(f"{name} cannot be {value!r}.")
    return _read(name, value, to_name)


def text(name: str, value: object) -> str:
    if is_empty(value) or not isinstance(value, str):
        raise InputError(f"{name} must be some text, not {value!r}.")
    return _read(name, value, to_text)


def query(value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"A query is text, not a {type(value).__name__}.")
    return value.encode(errors="replace").decode()


def names(name: str, values: object) -> list[str]:
    """A list of ids or labels, without repeats."""
    return list(dict.fromkeys(one_name(f"One of {name}", value) for value in listed(name, values)))


def candidates(values: object) -> list[str | Document]:
    def read(number: int, value: object) -> str | Document:
        if isinstance(value, Mapping):
            return to_document(Row(f"candidate {number}", value))
        return value if isinstance(value, Document) else one_name("A candidate", getattr(value, "id", value))

    return [read(*each) for each in enumerate(listed("candidates", values), start=1)]


def selection(event: object, about: object, before: TimeLike | None, session: object) -> Selection:
    if all(condition is None for condition in (event, about, before, session)):
        raise InputError(
            "Say what to forget: event=, about=, before= or session=. forget_user erases a user."
        )
    given = event if isinstance(event, Iterable) and not isinstance(event, str) else [event]
    return Selection(
        None if event is None else set(names("event", [getattr(each, "id", each) for each in given])),
        None if about is None else text("about", about),
        None if before is None else _read("before", before, to_time),
        None if session is None else one_name("session", session),
    )


def as_of_time(value: TimeLike | None) -> datetime | None:
    return None if value is None else _read("as_of", value, to_time)


def whole_number(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)


def listed(name: str, values: object) -> Iterable[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list, not a {type(values).__name__}.")
    return values


def path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"Give the path of a file, not {value!r}.")
    return Path(value)


def _read(name: str, value: object, read: Callable[[object], T]) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise InputError(f"{name} {value!r} {error}") from None

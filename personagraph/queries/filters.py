"""The language of `filters=`: {"session": "s1", "metadata.price": {"lte": 30}, "or": [...], "not": {...}}."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from datetime import date
from numbers import Real
from typing import Any, TypeAlias, get_args

from personagraph.logs import to_name, to_time
from personagraph.records import Document, Event, InputError
from personagraph.records.events import Kind, Role
from personagraph.text.money import to_money

Filters: TypeAlias = Mapping[str, Any]
Filter: TypeAlias = Callable[[Event | Document], bool]
_Test: TypeAlias = Callable[[object], bool]

FIELDS = {
    Event: (
        "id",
        "time",
        "kind",
        "role",
        "text",
        "title",
        "item",
        "speaker",
        "session",
        "value",
        "label",
        "tags",
    ),
    Document: ("id", "title", "text", "tags"),
}
ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
OPERATORS = ("ne", "in", "nin", *ORDERS, "contains")
MAX_DEPTH = 20

_CHOICES = {"kind": get_args(Kind), "role": get_args(Role)}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def parse_filters(filters: object, record: type[Event | Document]) -> Filter | None:
    """A function that tells whether a record meets every condition. Raises InputError for a faulty one."""
    return None if filters is None else _all_of(filters, record, 0)


def _all_of(filters: object, record: type[Event | Document], depth: int) -> Filter:
    if not isinstance(filters, Mapping):
        raise InputError(f'A filter is a mapping such as {{"tags": "jazz"}}, not {filters!r}.')
    if depth > MAX_DEPTH:
        raise InputError(f"A filter may be nested {MAX_DEPTH} levels deep at most.")
    parts = [_part(name, condition, record, depth) for name, condition in filters.items()]
    return lambda each: all(part(each) for part in parts)


def _part(name: object, condition: object, record: type[Event | Document], depth: int) -> Filter:
    if name == "not":
        negated = _all_of(condition, record, depth + 1)
        return lambda each: not negated(each)
    if name == "or":
        options = [_all_of(each, record, depth + 1) for each in _members("or", condition)]
        return lambda each: any(option(each) for option in options)
    if not (isinstance(name, str) and (name in FIELDS[record] or re.match(r"metadata\..", name))):
        known = f'{", ".join(FIELDS[record])}, metadata.NAME, "or" or "not"'
        raise InputError(f"{record.__name__}s have no field {name!r} to filter by. Use {known}.")
    if isinstance(condition, Mapping) and not condition:
        raise InputError(f"The filter on {name} is empty. Give a value, or one of {', '.join(OPERATORS)}.")
    is_value = not isinstance(condition, Mapping)
    tests = [_equals(name, [condition])] if is_value else list(_tests(name, condition))
    read = _reader(name)
    return lambda each: all(test(read(each)) for test in tests)


def _reader(name: str) -> Callable[[Event | Document], object]:
    if not (key := name.partition(".")[2]):
        return operator.attrgetter(name)

    def read(record: Event | Document) -> object:
        """A dot is a part of the key, or else leads into a nested mapping."""
        value: object = record.metadata
        for step in [key] if key in record.metadata else key.split("."):
            value = value.get(step) if isinstance(value, Mapping) else None
        return value

    return read


def _tests(name: str, condition: Any) -> Iterator[_Test]:
    for word, operand in condition.items():
        if word in ORDERS:
            yield _compares(name, word, operand)
        elif word == "contains":
            yield _contains(name, operand)
        elif word in OPERATORS:
            equals = _equals(name, [operand] if word == "ne" else _members(word, operand))
            yield equals if word == "in" else _negated(equals)
        else:
            raise InputError(f"A filter has no operator {word!r}. Give a value, or {', '.join(OPERATORS)}.")


def _negated(test: _Test) -> _Test:
    return lambda value: not test(value)


def _members(word: str, operand: object) -> list[object]:
    if not isinstance(operand, list | tuple | Set):
        raise InputError(f'In a filter, "{word}" takes a list, not {operand!r}.')
    return list(operand)


def _equals(name: str, operands: list[object]) -> _Test:
    """None equals a missing value. A list equals each of its members."""
    wanted: dict[Callable[[object], object], set[object]] = {}
    for operand in (operand for operand in operands if operand is not None):
        convert, value = _operand(name, operand)
        if name in _CHOICES and value not in _CHOICES[name]:
            raise InputError(f"No event has the {name} {value!r}. Use {', '.join(_CHOICES[name])}.")
        wanted.setdefault(convert, set()).add(value)
    wants_missing = any(operand is None for operand in operands)

    def test(value: object) -> bool:
        if not (members := _values(value)):
            return wants_missing
        return any(convert(each) in values for each in members for convert, values in wanted.items())

    return test


def _compares(name: str, word: str, operand: object) -> _Test:
    is_numeric = name.startswith("metadata.") and isinstance(operand, str) and _as_number(operand) is not None
    convert, bound = _operand(name, _as_number(operand) if is_numeric else operand)
    return lambda value: any(x is not None and ORDERS[word](x, bound) for x in map(convert, _values(value)))


def _contains(name: str, operand: object) -> _Test:
    """A text contains its parts, and a list its members, whatever their case."""
    if name in ("time", "value"):
        raise InputError(f'"contains" is for texts and lists, and {name} is neither.')
    equals = _equals(name if name not in _CHOICES else "text", [operand])
    wanted = str(operand).casefold()

    def test(value: object) -> bool:
        if isinstance(value, str):
            return wanted in value.casefold()
        return equals(value) or any(wanted == str(each).casefold() for each in _values(value))

    return test


def _operand(name: str, operand: Any) -> tuple[Callable[[object], Any], Any]:
    """How a field's values are read for comparing with this operand, and the operand read so."""
    operand = operand.item() if hasattr(operand, "item") and not getattr(operand, "ndim", 0) else operand
    if operand is None or not isinstance(operand, str | Real | date):
        advice = ' For any of several, use {"in": [...]}.' if isinstance(operand, list | tuple | Set) else ""
        raise InputError(f"The filter on {name} needs a text, a number or a time, not {operand!r}.{advice}")
    convert: Callable[[object], Any] = _as_text
    if name == "time" or (isinstance(operand, date) and "." in name):
        convert = _as_time
    elif isinstance(operand, bool) and "." in name:
        convert = as_truth
    elif name == "value" or (isinstance(operand, Real) and "." in name):
        convert = _as_number
    if (value := convert(operand)) is None:
        kind = "a time" if convert is _as_time else "a number" if convert is _as_number else "a text"
        raise InputError(f"The filter on {name} needs {kind}, which {operand!r} is not.")
    return convert, value


def _values(value: object) -> list[object] | tuple[object, ...]:
    return value if isinstance(value, list | tuple) else () if value is None else (value,)


def as_truth(value: object) -> bool | None:
    """A table has True as "true", "yes" or 1."""
    return _TRUTH.get(str(value).strip().lower())


def _as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value
    with suppress(ValueError):
        return to_name(value)
    return None


def _as_time(value: object) -> object:
    with suppress(ValueError):
        return to_time(value)
    return None


def _as_number(value: object) -> float | None:
    """A table's cells are text, so "12.50" and "$12.50" are numbers too."""
    if money := to_money(value):
        return money.amount
    with suppress(ValueError):
        return money.amount if isinstance(value, str) and (money := to_money(float(value))) else None
    return None

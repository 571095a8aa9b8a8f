"""Reading single cells. A bad one is a ValueError whose message continues a sentence about the value."""

import json
import math
import re
from ast import literal_eval
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, TypeGuard
from uuid import UUID

from pydantic_core import to_json

from personagraph.logs import limits

_MAY_BE_MISSING = (float, date)
_NUMBERS = (str, float, int, Real, Decimal)
_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"[\[(]?\s*({_NUMBER})\s*(?:-|–|,|\.\.|to)\s*({_NUMBER})\s*[\])]?")
_COMMA_RANGE = re.compile(r"(\d+(?:,\d+)?)\s*[-–]\s*(\d+(?:,\d+)?)")


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, _MAY_BE_MISSING) and value != value)  # NaN and NaT


def to_text(value: object) -> str:
    """Text stays verbatim. A whole number loses the ".0" that a DataFrame with gaps gives it."""
    if type(value) is str and value.isascii() and len(value) <= limits.TEXT_CHARACTERS:
        return value
    if not isinstance(value, str) and isinstance(value, Real) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    if not isinstance(value, str | UUID):
        raise ValueError("is not text.")
    if len(str(value)) > limits.TEXT_CHARACTERS:
        raise ValueError(f"has over {limits.TEXT_CHARACTERS:,} characters. Split it.")
    try:
        return str(value).encode().decode()
    except UnicodeEncodeError:
        raise ValueError("holds half of a surrogate pair, which is not valid Unicode.") from None


def to_name(value: object) -> str:
    return to_text(value).strip()


def one_of(choices: tuple[str, ...]) -> Callable[[object], str]:
    def to_choice(value: object) -> str:
        if (choice := to_name(value).lower()) not in choices:
            raise ValueError(f"is not one of {', '.join(choices)}.")
        return choice

    return to_choice


def to_number(value: object) -> float:
    if isinstance(value, str) and "," in value and (parts := re.fullmatch(r"\s*(-?\d+),(\d+)\s*", value)):
        if len(parts[2]) == 3 and int(parts[1]):
            raise ValueError(
                "could have a decimal comma or a thousands separator. Write it like 1.234 or 1234."
            )
        value = f"{parts[1]}.{parts[2]}"
    try:
        number = float(value) if isinstance(value, _NUMBERS) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("is not a number. Write it like 4 or 4.5.")
    return number


def to_scale(value: object) -> tuple[float, float]:
    """A pair, text such as "1-5", or the top alone."""
    if isinstance(value, str) and (
        ends := _RANGE.fullmatch(value.strip()) or _COMMA_RANGE.fullmatch(value.strip())
    ):
        value = ends.groups()
    with suppress(ValueError):
        low, high = map(to_number, value if _is_list(value) else (0, value))
        if low < high:
            return low, high
    raise ValueError("is not a scale. Give the lowest and the highest rating, like [1, 5] or 1-5.")


def to_tags(value: object) -> tuple[str, ...]:
    """A list, or text split at the first of "|", ";" and "," that it holds."""
    if isinstance(value, str):
        value = _split(value.strip())
    tags = value if _is_list(value) else [value]
    return tuple(dict.fromkeys(to_name(tag) for tag in tags if not is_empty(tag)))


def to_metadata(value: object) -> dict[str, Any]:
    """A mapping, or its JSON, with the values that it will have when it is read back from a store."""
    with suppress(ValueError, TypeError, RecursionError):
        mapping = json.loads(value) if isinstance(value, str) else value
        if isinstance(mapping, Mapping) and _is_shallow(mapping, limits.NESTING):
            return dict(json.loads(to_json(dict(mapping), inf_nan_mode="null", fallback=_from_numpy)))
    raise ValueError(f"is not a JSON object of at most {limits.NESTING} levels.")


def _is_shallow(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list | tuple):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(each, levels - 1) for each in inner)


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _split(text: str) -> list[Any]:
    if text.startswith(("[", "(")):
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            if isinstance(tags := json.loads(text) if '["' in text else literal_eval(text), list | tuple):
                return list(tags)
    return text.split(next((mark for mark in "|;" if mark in text), ","))


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(value)
    return value.tolist()

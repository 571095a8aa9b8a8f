"""Converting one cell to a field's type.

A bad value raises ValueError, with a message that is meant to follow the value: "is not a number."
"""

import json
import math
import re
import unicodedata
from ast import literal_eval
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, TypeGuard
from uuid import UUID

from pydantic_core import to_json

MAX_TEXT_CHARACTERS = 5_000_000
MAX_NESTING = 100
MAX_TAGS = 1000
TEXT_PART_TYPES = ("text", "input_text", "output_text", "audio_transcription")

_AMBIGUOUS_COMMA = "could have a decimal comma or a thousands separator. Write it like 1.234 or 1234."
_NUMERIC_TYPES = (str, float, int, Real, Decimal)
_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"[\[(]?\s*({_NUMBER})\s*(?:-|–|,|\.\.|to)\s*({_NUMBER})\s*[\])]?")
_OUT_OF = re.compile(r"(\d+(?:[.,]\d+)?) ?(?:/|out of|of) ?(\d+)(?: stars)?", re.IGNORECASE)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
_COMMA_RANGE = re.compile(r"(\d+(?:,\d+)?)\s*[-–]\s*(\d+(?:,\d+)?)")


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, (float, date)) and value != value)  # NaN and NaT


def to_text(value: object) -> str:
    """Return text verbatim, or a number as text. A whole number loses the ".0" that pandas may add."""
    if type(value) is str and value.isascii() and len(value) <= MAX_TEXT_CHARACTERS:
        return value
    if not isinstance(value, str) and isinstance(value, Real) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    if not isinstance(value, str | UUID):
        raise ValueError("is not text.")
    if len(str(value)) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"has over {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    try:
        return str(value).encode().decode()
    except UnicodeEncodeError:
        raise ValueError("holds half of a surrogate pair, which is not valid Unicode.") from None


def to_name(value: object) -> str:
    return to_text(value).strip()


def canonical_user(id: str) -> str:
    """One spelling of a user's id, whether or not a table made it a decimal or a Mac split its accents."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", unicodedata.normalize("NFC", id))


def is_rounded(value: object) -> bool:
    """Whether an id has lost digits to a spreadsheet, which keeps 15, and writes long ones as 1.2E+17."""
    if isinstance(value, str):
        return "+" in value and bool(_SCIENTIFIC.fullmatch(value.strip()))
    return isinstance(value, float) and 1e15 <= abs(value) < math.inf


def message_text(content: object) -> str:
    """Return the text of a string or a list of parts, without thinking, tool calls or images."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return "\n".join(text for text in map(_part_text, content) if isinstance(text, str) and text)


def split_rating(value: object) -> tuple[str, str] | None:
    """The value and the top of the scale, from text such as "4/5", "4 out of 5 stars" or "★★★★☆"."""
    text = value.strip() if isinstance(value, str) else ""
    if "★" in text and re.fullmatch("★+½?☆*", text):
        return str(text.count("★") + text.count("½") / 2), str(
            len(text) if "☆" in text else max(len(text), 5)
        )
    return (parts[1], parts[2]) if (parts := _OUT_OF.fullmatch(text)) else None


def one_of(choices: tuple[str, ...], advice: str = "") -> Callable[[object], str]:
    def to_choice(value: object) -> str:
        if (choice := to_name(value).lower()) not in choices:
            raise ValueError(f"is not one of {', '.join(choices)}.{advice}")
        return choice

    return to_choice


def to_number(value: object) -> float:
    """Parse a finite number, with a decimal point or a decimal comma."""
    if isinstance(value, str) and "," in value and (parts := re.fullmatch(r"\s*(-?\d+),(\d+)\s*", value)):
        if len(parts[2]) == 3 and int(parts[1]):
            raise ValueError(_AMBIGUOUS_COMMA)
        value = f"{parts[1]}.{parts[2]}"
    try:
        number = float(value) if isinstance(value, _NUMERIC_TYPES) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("is not a number. Write it like 4 or 4.5.")
    return number


def to_offset(value: object) -> int:
    if abs(minutes := to_number(value)) >= 24 * 60:
        raise ValueError("is not a number of minutes east of UTC.")
    return round(minutes)


def to_scale(value: object) -> tuple[float, float]:
    """Parse a rating scale: a pair, text such as "1-5", or the highest rating alone."""
    text = value.strip() if isinstance(value, str) else ""
    if ends := _RANGE.fullmatch(text) or _COMMA_RANGE.fullmatch(text):
        value = ends.groups()
    with suppress(ValueError):
        low, high = map(to_number, value if _is_list(value) else (0, value))
        if low < high:
            return low, high
    raise ValueError("is not a scale. Give the lowest and the highest rating, like [1, 5] or 1-5.")


def to_tags(value: object) -> tuple[str, ...]:
    """Return the distinct tags of a list, or of text split at "|", else at ";", else at ","."""
    if isinstance(value, str):
        value = _split_tags(value.strip())
    tags = value if _is_list(value) else [value]
    distinct = tuple(dict.fromkeys(to_name(tag) for tag in tags if not is_empty(tag)))
    if len(distinct) > MAX_TAGS:
        raise ValueError(f"has over {MAX_TAGS:,} tags. Keep the telling ones.")
    return distinct


def to_metadata(value: object) -> dict[str, Any]:
    """Convert a mapping, or its JSON text, to the plain JSON values that a store will return."""
    with suppress(ValueError, TypeError, RecursionError):
        mapping = json.loads(value) if isinstance(value, str) else value
        if isinstance(mapping, Mapping) and _is_shallow(mapping, MAX_NESTING):
            return dict(json.loads(to_json(dict(mapping), inf_nan_mode="null", fallback=_from_numpy)))
    raise ValueError(f"is not a JSON object of at most {MAX_NESTING} levels.")


def _is_shallow(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list | tuple):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(each, levels - 1) for each in inner)


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _split_tags(text: str) -> list[Any]:
    if text.startswith(("[", "(")):
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            if isinstance(tags := json.loads(text) if '["' in text else literal_eval(text), list | tuple):
                return list(tags)
    return text.split(next((mark for mark in "|;" if mark in text), ","))


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(value)
    return value.tolist()


def _part_text(part: object) -> object:
    if isinstance(part, dict) and part.get("type", part.get("content_type")) in TEXT_PART_TYPES:
        return part.get("text")
    return part

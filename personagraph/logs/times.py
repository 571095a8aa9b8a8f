"""Reading a time. Every result is in UTC, and a time with no zone is taken as UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from numbers import Real

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# In seconds this is the year 5138, and in milliseconds 1973: a larger number is in a finer unit.
_LARGEST_UNIX_SECONDS = 1e11
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YEAR_OR_SPREADSHEET_DAY = re.compile(r"\d{4,5}(\.\d+)?")


def to_time(value: object) -> datetime:
    """Read a datetime, a date, ISO 8601 text or Unix time. Anything else is a ValueError."""
    with suppress(ValueError, OverflowError):
        match value:
            case datetime():
                return _in_utc(value)
            case date():
                return datetime(value.year, value.month, value.day, tzinfo=UTC)
            case Real() if not isinstance(value, bool):
                return _from_unix(float(value))
            case str():
                return _from_text(value.strip())
    raise ValueError("is not a readable time. Use ISO 8601 (2025-03-14T09:30:00Z) or Unix time.")


def _in_utc(time: datetime) -> datetime:
    offset = time.utcoffset() or timedelta()
    return datetime.combine(time.date(), time.time(), UTC) - offset


def _from_unix(number: float) -> datetime:
    for per_second in (1, 1e3, 1e6, 1e9):
        if abs(number) < _LARGEST_UNIX_SECONDS * per_second:
            return EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(number)


def _from_text(text: str) -> datetime:
    if _YEAR_OR_SPREADSHEET_DAY.fullmatch(text):
        raise ValueError(text)
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"(19|20)\d{6}", text):
        return _from_unix(float(text))
    return _in_utc(datetime.fromisoformat(text.upper().removesuffix(" UTC")))

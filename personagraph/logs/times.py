"""Reading a time. Every result is in UTC, and a time with no zone is taken as UTC."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from numbers import Real
from typing import Literal

from dateutil import parser

DateOrder = Literal["dmy", "mdy", "ymd"]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
UNREADABLE = "is not a readable time. Use ISO 8601 (2025-03-14T09:30:00Z) or Unix time."
AMBIGUOUS = 'could be day first or month first. Say which with date_order="dmy" or "mdy" (--date-order).'

# In seconds this is the year 5138, and in milliseconds 1973: a larger number is in a finer unit.
_LARGEST_UNIX_SECONDS = 1e11
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_PLAIN_UNIX = re.compile(r"[0-9]{9,10}|[0-9]{13}")
_YEAR_OR_SPREADSHEET_DAY = re.compile(r"\d{4,5}(\.\d+)?")
_LOCAL = re.compile(r"(\d{4}|\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?!\d)\.?[,T]? ?(.*)")
_CLOCK = re.compile(
    r"(\d\d?)[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?))? ?(?:([ap])\.? ?m\.?)?"
    r" ?(?:z|utc|gmt)? ?(?:([+-]\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
_MONTH_NAME = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
# Two-digit years from this one on are of the last century.
_PIVOT = 70


def to_time(value: object, order: DateOrder | None = None) -> datetime:
    """Read a datetime, a date, Unix time, or text. Anything else is a ValueError."""
    if type(value) is datetime and value.tzinfo is UTC:
        return value
    if isinstance(value, str) and _PLAIN_UNIX.fullmatch(value):
        return _from_unix(float(value))
    readings: set[datetime] = set()
    with suppress(ValueError, OverflowError):
        match value:
            case datetime():
                return _in_utc(value)
            case date():
                return datetime(value.year, value.month, value.day, tzinfo=UTC)
            case Real() if not isinstance(value, bool):
                return _from_unix(float(value))
            case str():
                local = local_readings(value, order)
                readings = {_from_text(" ".join(value.split()))} if local is None else set(local.values())
    if len(readings) != 1:
        raise ValueError(AMBIGUOUS if readings else UNREADABLE)
    return readings.pop()


def local_readings(text: str, order: DateOrder | None = None) -> dict[DateOrder, datetime] | None:
    """What a date such as 01/02/2024 could mean in each order. None if it is not of that kind."""
    match = (
        None if text.isdigit() or text[4:5] == "-" == text[7:8] else _LOCAL.fullmatch(" ".join(text.split()))
    )
    if not match:
        return None
    first, mark, second, third, clock = match.groups()
    orders: list[DateOrder] = [order] if order else ["dmy"] if mark == "." else ["dmy", "mdy"]
    orders = ["ymd"] if len(first) == 4 else orders
    readings = {}
    for each in orders:
        part = dict(zip(each, (first, second, third), strict=True))
        year = int(part["y"]) + (0 if len(part["y"]) > 2 else 1900 if int(part["y"]) >= _PIVOT else 2000)
        with suppress(ValueError, OverflowError):
            if len(part["y"]) > 1:
                readings[each] = datetime(year, int(part["m"]), int(part["d"]), tzinfo=UTC) + _since_midnight(
                    clock
                )
    return readings


def _since_midnight(clock: str) -> timedelta:
    """In UTC."""
    if not clock:
        return timedelta()
    match = _CLOCK.fullmatch(clock)
    if not match:
        raise ValueError(clock)
    hour, minute, second = int(match[1]), int(match[2]), float((match[3] or "0").replace(",", "."))
    if hour > (12 if match[4] else 23) or minute > 59 or second >= 60:
        raise ValueError(clock)
    hour = hour % 12 + 12 * (match[4].lower() == "p") if match[4] else hour
    offset = int(match[5]) * 60 + int(match[5][0] + (match[6] or "0")) if match[5] else 0
    return timedelta(hours=hour, minutes=minute - offset, seconds=second)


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
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"(19|20)\d{6}|(19|20)\d\d[01]\d{9}", text):
        return _from_unix(float(text))
    if text.isdigit() and len(text) == 14:
        text = f"{text[:8]}T{text[8:]}"
    with suppress(ValueError):
        return _in_utc(datetime.fromisoformat(text.upper().removesuffix(" UTC")))
    return _from_words(text)


def _from_words(text: str) -> datetime:
    """It must name its year, month and day. A zone's short name may mean several, so only UTC's are taken."""
    if len(text) > 80 or not (_MONTH_NAME.search(text) or text[4:5] == "-"):
        raise ValueError(text)
    plain = re.sub(r"(?:GMT|UTC)(?=[+-])| \(.*\)$", "", text)  # dateutil reads GMT+2 as two hours west
    with warnings.catch_warnings(action="ignore"):
        first, second = (
            parser.parse(plain, default=default, tzinfos=_zone)
            for default in (EPOCH.replace(tzinfo=None), EPOCH.replace(1972, 3, 2, tzinfo=None))
        )
    if first != second:
        raise ValueError(text)
    return _in_utc(first)


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError(name)
    return offset or 0

"""Parsing timestamps. Every result is in UTC, and a time with no zone is taken as UTC.

dateutil parses only dates in words. It guesses where a numeric date is ambiguous, rejects "21.05" as a time
of day, and is several times slower.
"""

import pickle
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from numbers import Real
from tempfile import TemporaryFile
from typing import Literal

from dateutil import parser

from personagraph.logs.cells import is_empty
from personagraph.logs.locales import plain_timestamp
from personagraph.logs.rows import BadRowError, Row
from personagraph.records import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# From 1970 to 2100. As Unix times, these would all be on the first day of 1970.
SPREADSHEET_DAYS = range(25_569, 73_051)
# In seconds this is the year 5138, and in milliseconds 1973: a larger number is in a finer unit.
MAX_UNIX_SECONDS = 1e11
# Two-digit years from this one on are in the 1900s.
PIVOT_YEAR = 70
MAX_LENGTH = 80

UNREADABLE = "is not a readable time. Use ISO 8601 (2025-03-14T09:30:00Z) or Unix time."
AMBIGUOUS = 'could be day first or month first. Say which with date_order="dmy" or "mdy" (--date-order).'

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_SMALL_NUMBER = re.compile(r"\d{1,5}([.,]\d+)?")
_PLAIN_UNIX = re.compile(r"[0-9]{9,10}|[0-9]{13}")
_YEAR_OR_SPREADSHEET_DAY = re.compile(r"\d{4,5}(\.\d+)?")
# 20240301, and then perhaps 0930, 093000 or 093000123. As Unix times, they are before 1977 or after 2500.
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(?:([0-2]\d[0-5]\d(?:\d\d)?)(\d{3})?)?")
_LOCAL_DATE = re.compile(r"(\d{4}|\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?!\d)\.?[,T]? ?(.*)")
_TIME_OF_DAY = re.compile(
    r"(\d\d?)[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?))? ?(?:([ap])\.? ?m\.?)?"
    r" ?(?:z|utc|gmt)? ?(?:([+-]\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?i):\d\d(?:[.,]\d+)? ?(?:[ap]m ?)?(?:gmt|utc)?([+-])(\d\d?):?(\d\d)?(?![\d/-])")
_MONTH_NAME = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)


class TimestampParser:
    """Parses the times of one file together, since one value can show what the others mean.

    13/01/2024 shows that 02/01/2024 is day first. `notes` has such inferences, for the report.
    """

    def __init__(self, order: DateOrder | None) -> None:
        self.notes: list[str] = []
        self._order = order
        self._first_number: float | None = None

    def parse_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows with their times parsed. An unreadable time is left for validation to report."""
        remaining = iter(rows)
        for row in remaining:
            if self._order or not self._infer_order(row):
                yield self._parse_row(row)
            else:
                yield from map(self._parse_row, self._buffer_until_order_is_known(row, remaining))

    def _buffer_until_order_is_known(self, first: Row, remaining: Iterator[Row]) -> Iterator[Row]:
        with TemporaryFile() as buffer:
            count = 0
            for row in remaining:
                pickle.dump(row, buffer)
                count += 1
                self._infer_order(row)
                if self._order:
                    break
            else:
                cause = f"{first.cells['time']!r}, like every date there, {AMBIGUOUS}"
                # Not a BadRowError, since skipping one row would not help.
                raise InputError(str(BadRowError(first, cause, "time")))
            buffer.seek(0)
            yield first
            yield from (pickle.load(buffer) for _ in range(count))

    def _infer_order(self, row: Row) -> bool:
        """Adopt the order of the row's date if only one is possible. Return whether the date is ambiguous."""
        value = row.cells.get("time")
        if not (isinstance(value, str) and (by_order := parse_local_date(value))):
            return False
        if len(by_order) == 1 and "ymd" not in by_order:
            (self._order,) = by_order
            first = "day" if self._order == "dmy" else "month"
            self.notes.append(f"dates are {first} first, as {value} shows")
        return len(set(by_order.values())) > 1

    def _parse_row(self, row: Row) -> Row:
        value = row.cells.get("time")
        if is_empty(value):
            return row
        try:
            cells, former = {**row.cells, "time": self._parse(value)}, row.former
            if offset := utc_offset(value):
                cells["utc_offset"] = offset
            if _is_compact(value) and not (isinstance(value, str) and len(value.strip()) in (8, 14)):
                former = {**(former or {}), "time": _from_unix(float(str(value)))}
            return Row(row.where, cells, row.fault, row.omitted, former)
        except ValueError:
            if not (self._order and isinstance(value, str) and parse_local_date(value)):
                return row
        cause = f"{value!r} is not in the order {self._order} of the other dates. Write them all alike."
        return row._replace(fault=f"field 'time': {cause}")

    def _parse(self, value: object) -> datetime:
        """Parse one value. The file's first small number shows whether such numbers are spreadsheet days."""
        text = str(value).strip() if isinstance(value, str | int | float) else ""
        if not _SMALL_NUMBER.fullmatch(text):
            return to_time(value, self._order)
        number = float(text.replace(",", "."))
        if self._first_number is None:
            self._first_number = number
            if int(number) in SPREADSHEET_DAYS:
                self.notes.append("times are a spreadsheet's day numbers")
        if int(self._first_number) in SPREADSHEET_DAYS:
            return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return to_time(number if self._first_number < 1000 else value)


def to_time(value: object, order: DateOrder | None = None) -> datetime:
    """Convert a datetime, a date, Unix time or text. Raise ValueError if it is unreadable or ambiguous."""
    if type(value) is datetime and value.tzinfo is UTC:
        return value
    if isinstance(value, str) and _PLAIN_UNIX.fullmatch(value):
        return _from_unix(float(value))
    candidates: set[datetime] = set()
    with suppress(ValueError, OverflowError):
        match value:
            case datetime():
                return _to_utc(value)
            case date():
                return datetime(value.year, value.month, value.day, tzinfo=UTC)
            case Real() if _is_compact(value):
                return _from_text(str(value).removesuffix(".0"))
            case Real() if not isinstance(value, bool):
                return _from_unix(float(value))
            case str():
                if (by_order := parse_local_date(value, order)) is None:
                    return _from_text(" ".join(value.split()))
                candidates = set(by_order.values())
    if len(candidates) != 1:
        raise ValueError(AMBIGUOUS if candidates else UNREADABLE)
    return candidates.pop()


def utc_offset(value: object) -> int | None:
    """The minutes east of UTC that a time is given in, or None if it is in UTC or names no zone."""
    if isinstance(value, datetime):
        return (value.utcoffset() or timedelta()) // timedelta(minutes=1) or None
    if isinstance(value, str) and ":" in value and (zone := _OFFSET.search(value[-MAX_LENGTH:])):
        return int(f"{zone[1]}1") * (60 * int(zone[2]) + int(zone[3] or 0)) or None
    return None


def parse_local_date(text: str, order: DateOrder | None = None) -> dict[DateOrder, datetime] | None:
    """Return what a date such as 01/02/2024 means in each possible order, or None for any other text."""
    is_iso = text[4:5] == "-" == text[7:8] and text.isascii() and " kl" not in text
    if (
        text.isdigit()
        or is_iso
        or len(text) > MAX_LENGTH
        or not (match := _LOCAL_DATE.fullmatch(plain_timestamp(text)))
    ):
        return None
    first, separator, second, third, time_of_day = match.groups()
    if len(first) == 4:
        order = "ymd"
    elif separator == ".":
        order = order or "dmy"
    orders: list[DateOrder] = [order] if order else ["dmy", "mdy"]
    by_order = {}
    for each in orders:
        part = dict(zip(each, (first, second, third), strict=True))
        with suppress(ValueError, OverflowError):
            midnight = datetime(_full_year(part["y"]), int(part["m"]), int(part["d"]), tzinfo=UTC)
            by_order[each] = midnight + _since_utc_midnight(time_of_day)
    return by_order


def _full_year(digits: str) -> int:
    if len(digits) == 1:
        raise ValueError(digits)
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year >= PIVOT_YEAR else 2000)


def _since_utc_midnight(time_of_day: str) -> timedelta:
    if not time_of_day:
        return timedelta()
    if not (match := _TIME_OF_DAY.fullmatch(time_of_day)):
        raise ValueError(time_of_day)
    hour, minute, second = int(match[1]), int(match[2]), float((match[3] or "0").replace(",", "."))
    am_pm, zone_hours, zone_minutes = match.group(4, 5, 6)
    if hour > (12 if am_pm else 23) or minute > 59 or second >= 60:
        raise ValueError(time_of_day)
    if am_pm:
        hour = hour % 12 + (12 if am_pm.lower() == "p" else 0)
    offset = int(zone_hours) * 60 + int(zone_hours[0] + (zone_minutes or "0")) if zone_hours else 0
    return timedelta(hours=hour, minutes=minute - offset, seconds=second)


def _to_utc(time: datetime) -> datetime:
    offset = time.utcoffset() or timedelta()
    return datetime.combine(time.date(), time.time(), UTC) - offset


def _from_unix(number: float) -> datetime:
    for per_second in (1, 1e3, 1e6, 1e9):
        if abs(number) < MAX_UNIX_SECONDS * per_second:
            return EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(number)


def _is_compact(value: object) -> bool:
    text = str(value).strip().removesuffix(".0")
    return len(text) in (8, 12, 14, 17) and bool(_COMPACT_DATE.fullmatch(text))


def _from_text(text: str) -> datetime:
    if _YEAR_OR_SPREADSHEET_DAY.fullmatch(text):
        raise ValueError(text)
    if _is_compact(text) and (parts := _COMPACT_DATE.fullmatch(text)):
        text = f"{parts[1]}T{(parts[2] or '').ljust(6, '0')}.{parts[3] or 0}"
    elif _NUMBER.fullmatch(text):
        return _from_unix(float(text))
    with suppress(ValueError):
        return _to_utc(datetime.fromisoformat(text.upper().removesuffix(" UTC")))
    return _from_words(text)


def _from_words(text: str) -> datetime:
    """Parse with dateutil. Parsing with two defaults shows whether the year, month or day was missing."""
    if len(text) > MAX_LENGTH or not (_MONTH_NAME.search(text) or text[4:5] == "-"):
        raise ValueError(text)
    plain = re.sub(r"(?:GMT|UTC)(?=[+-])| \(.*\)$", "", text)  # dateutil reads GMT+2 as two hours west
    with warnings.catch_warnings(action="ignore"):
        first, second = (
            parser.parse(plain, default=default, tzinfos=_zone_offset)
            for default in (EPOCH.replace(tzinfo=None), EPOCH.replace(1972, 3, 2, tzinfo=None))
        )
    if first != second:
        raise ValueError(text)
    return _to_utc(first)


def _zone_offset(name: str | None, offset: int | None) -> int:
    """Reject a zone that is given only by name, other than UTC: "IST" could be any of three."""
    if name and offset is None:
        raise ValueError(name)
    return offset or 0

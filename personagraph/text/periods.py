"""Reading an English phrase of time as a range: "last week", "three days ago", "in May 2023"."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
# Of the northern hemisphere, by first month.
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
COUNTS = {
    **{word: number for number, word in enumerate(NUMBERS, start=1)},
    "a": 1,
    "an": 1,
    "a couple of": 2,
    "couple of": 2,
    "a few": 3,
    "few": 3,
    "several": 4,
}
STEPS = {"last": -1, "past": -1, "this past": -1, "this": 0, "next": 1}
UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
DAY = UNITS["day"]

_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r")\b\.?"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(COUNTS, key=len, reverse=True))})"
_STEP = r"(?<!the )(?P<step>this past|last|this|next)"
_UNIT = r"(?P<unit>day|week|month|year)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"

Range = tuple[datetime, datetime]
Parts = dict[str, str]


class Period(NamedTuple):
    """From `start` up to `end`. `span` is where the text names it."""

    start: datetime
    end: datetime
    span: tuple[int, int]


def find_period(text: str, now: datetime) -> Period | None:
    """The most specific phrase of time in the text, read against `now`."""
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, read in _FORMS:
        if match := pattern.search(text):
            with suppress(ValueError, OverflowError):
                return Period(
                    *read({k: v.lower() for k, v in match.groupdict().items() if v}, today), match.span()
                )
    return None


def _whole(unit: str, day: datetime) -> Range:
    """The calendar day, week, month or year that holds the day."""
    start = {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return start, start + UNITS[unit]


def _count(parts: Parts) -> int:
    word = parts.get("count", "one")
    return COUNTS.get(word) or int(word)


def _calendar(parts: Parts, today: datetime) -> Range:
    """A date, month or year. With no year given, the latest that has begun."""
    named = parts.get("month", "1")
    month = int(named) if named.isdigit() else [name[:3] for name in MONTHS].index(named[:3]) + 1
    start = today.replace(int(parts.get("year", today.year)), month, int(parts.get("day", 1)))
    unit = next(unit for unit in ("day", "month", "year") if unit in parts)
    is_ahead = _whole(unit, start)[1] > today if parts.get("step") == "last" else start > today
    return _whole(unit, start - UNITS["year"] if is_ahead and "year" not in parts else start)


def _season(parts: Parts, today: datetime) -> Range:
    start = today.replace(int(parts.get("year", today.year)), SEASONS[parts["season"]], 1)
    length = relativedelta(months=3)
    if "year" not in parts:
        starts = [start + UNITS["year"] * offset for offset in range(-2, 2)]
        start = {
            -1: max(s for s in starts if s + length <= today),
            0: min(starts, key=lambda s: abs(s + timedelta(45) - today)),
            1: min(s for s in starts if s > today),
        }[STEPS[parts["step"]]]
    return start, start + length


def _ago(parts: Parts, today: datetime) -> Range:
    return _whole(parts["unit"], today - UNITS[parts["unit"]] * _count(parts))


def _recent(parts: Parts, today: datetime) -> Range:
    return today - UNITS[parts["unit"]] * _count(parts), today + DAY


def _stepped(parts: Parts, today: datetime) -> Range:
    return _whole(parts["unit"], today + UNITS[parts["unit"]] * STEPS[parts["step"]])


def _weekday(parts: Parts, today: datetime) -> Range:
    days = 2 if parts["name"] == "weekend" else 1
    ahead = (WEEKDAYS.index(parts["name"].replace("weekend", "saturday")) - today.weekday()) % 7
    start = today + timedelta(ahead)
    if STEPS.get(parts.get("step", "last"), 0) < 0:
        start -= timedelta(14 if start - timedelta(7 - days) > today else 7)
    return start, start + timedelta(days)


def _days_back(days: int) -> Callable[[Parts, datetime], Range]:
    return lambda _, today: _whole("day", today - timedelta(days))


_FORMS = [
    (re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), read)
    for pattern, read in [
        (rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])-(?P<day>\d\d)", _calendar),
        (rf"(?:on )?(?:the )?{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"(?:on )?{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
        (rf"(?:in )?{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"(?:in )?(?:the )?(?P<season>{'|'.join(SEASONS)}) (?:of )?{_YEAR}", _season),
        (rf"{_STEP} (?P<season>{'|'.join(SEASONS)})", _season),
        (rf"(?:in|during|(?P<step>last)) {_MONTH}", _calendar),
        (rf"(?:in|during) {_YEAR}", _calendar),
        (rf"{_COUNT} {_UNIT}s? ago", _ago),
        (rf"(?:the )?(?:past|(?<=the )last) (?:{_COUNT} )?{_UNIT}s?(?! of)", _recent),
        (r"the day before yesterday", _days_back(2)),
        (r"yesterday|last night", _days_back(1)),
        (rf"(?:{_STEP}|on|over the) (?P<name>{'|'.join(WEEKDAYS)}|weekend)", _weekday),
        (rf"{_STEP} (?P<unit>week|month|year)", _stepped),
        (r"today|tonight|this (?:morning|afternoon|evening)", _days_back(0)),
    ]
]

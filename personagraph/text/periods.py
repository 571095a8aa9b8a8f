"""Parsing an English time expression as a date range: "last week", "three days ago", "in May 2023"."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
# Each season's first month, in the northern hemisphere.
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
OFFSETS = {"last": -1, "past": -1, "this past": -1, "this": 0, "next": 1}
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
Resolve = Callable[[Parts, datetime], Range]


class Period(NamedTuple):
    """The range [start, end), and the span of the text that names it."""

    start: datetime
    end: datetime
    span: tuple[int, int]

    @property
    def is_short(self) -> bool:
        """Whether it is a day or a weekend."""
        return self.end - self.start <= timedelta(2)


def find_period(text: str, now: datetime) -> Period | None:
    """Return the most specific time expression in the text, resolved relative to `now`."""
    return _find(text, now, _PATTERNS)


def find_coming_period(text: str, now: datetime) -> Period | None:
    """Return the time expression in a text about the future, in which "in May" is the next May."""
    period = _find(text, now, _COMING_PATTERNS)
    return period if period and period.end > now else None


def _find(text: str, now: datetime, patterns: Sequence[tuple[re.Pattern[str], Resolve]]) -> Period | None:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, resolve in patterns:
        if match := pattern.search(text):
            parts = {name: value.lower() for name, value in match.groupdict().items() if value}
            with suppress(ValueError, OverflowError):  # no such date, as in "31 February"
                return Period(*resolve(parts, today), match.span())
    return None


def _containing(unit: str, day: datetime) -> Range:
    """Return the calendar day, week, month or year that contains the day."""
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


def _absolute(parts: Parts, today: datetime) -> Range:
    """Resolve a date, month or year. With no year given, it is the latest that has begun."""
    named = parts.get("month", "1")
    month = int(named) if named.isdigit() else [name[:3] for name in MONTHS].index(named[:3]) + 1
    start = today.replace(int(parts.get("year", today.year)), month, int(parts.get("day", 1)))
    unit = next(unit for unit in ("day", "month", "year") if unit in parts)
    is_future = _containing(unit, start)[1] > today if parts.get("step") == "last" else start > today
    return _containing(unit, start - UNITS["year"] if is_future and "year" not in parts else start)


def _season(parts: Parts, today: datetime) -> Range:
    start = today.replace(int(parts.get("year", today.year)), SEASONS[parts["season"]], 1)
    length = relativedelta(months=3)
    if "year" not in parts:
        starts = [start + UNITS["year"] * offset for offset in range(-2, 2)]
        start = {
            -1: max(s for s in starts if s + length <= today),
            0: min(starts, key=lambda s: abs(s + timedelta(45) - today)),
            1: min(s for s in starts if s > today),
        }[OFFSETS[parts["step"]]]
    return start, start + length


def _ago(parts: Parts, today: datetime) -> Range:
    return _containing(parts["unit"], today - UNITS[parts["unit"]] * _count(parts))


def _recent(parts: Parts, today: datetime) -> Range:
    return today - UNITS[parts["unit"]] * _count(parts), today + DAY


def _relative_unit(parts: Parts, today: datetime) -> Range:
    return _containing(parts["unit"], today + UNITS[parts["unit"]] * OFFSETS[parts["step"]])


def _weekday(parts: Parts, today: datetime) -> Range:
    days = 2 if parts["name"] == "weekend" else 1
    ahead = (WEEKDAYS.index(parts["name"].replace("weekend", "saturday")) - today.weekday()) % 7
    start = today + timedelta(ahead)
    if OFFSETS.get(parts.get("step", "last"), 0) < 0:
        start -= timedelta(14 if start - timedelta(7 - days) > today else 7)
    return start, start + timedelta(days)


def _days_back(days: int) -> Resolve:
    return lambda _, today: _containing("day", today - timedelta(days))


def _next_date(parts: Parts, today: datetime) -> Range:
    start, end = _absolute(parts, today)
    is_past = start <= today if parts.get("step") == "next" else end <= today
    return (start + UNITS["year"], end + UNITS["year"]) if is_past and "year" not in parts else (start, end)


def _next_season(parts: Parts, today: datetime) -> Range:
    start, end = _season({"step": "this", **parts}, today)
    return (start + UNITS["year"], end + UNITS["year"]) if end <= today else (start, end)


def _ahead(parts: Parts, today: datetime) -> Range:
    return _containing(parts["unit"], today + UNITS[parts["unit"]] * _count(parts))


def _compiled(patterns: Sequence[tuple[str, Resolve]]) -> list[tuple[re.Pattern[str], Resolve]]:
    return [(re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), resolve) for pattern, resolve in patterns]


_DATES = [
    rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])-(?P<day>\d\d)",
    rf"(?:on )?(?:the )?{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"(?:on )?{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"(?:in )?{_MONTH},? (?:of )?{_YEAR}",
]
# Each pattern with the function that resolves it, the most specific first.
_COMING_PATTERNS = _compiled(
    [
        *((date, _next_date) for date in _DATES),
        (rf"(?:in|for|by|of|this|early|late|mid|(?P<step>next))[ -]{_MONTH}", _next_date),
        (
            rf"(?:in|for|the|this|(?P<step>next)) (?P<season>{'|'.join(SEASONS)})(?: (?:of )?{_YEAR})?",
            _next_season,
        ),
        (rf"(?:in|for|by) {_YEAR}", _absolute),
        (rf"in {_COUNT} {_UNIT}s?", _ahead),
        (
            rf"(?:on|this|next) (?P<name>{'|'.join(WEEKDAYS)}|weekend)",
            lambda p, day: _weekday({**p, "step": "next"}, day),
        ),
        (r"(?P<step>this|next) (?P<unit>week|month|year)", _relative_unit),
        (r"tomorrow", _days_back(-1)),
    ]
)
_PATTERNS = _compiled(
    [
        *((date, _absolute) for date in _DATES),
        (rf"(?:in )?(?:the )?(?P<season>{'|'.join(SEASONS)}) (?:of )?{_YEAR}", _season),
        (rf"{_STEP} (?P<season>{'|'.join(SEASONS)})", _season),
        (rf"(?:in|during|(?P<step>last)) {_MONTH}", _absolute),
        (rf"(?:in|during) {_YEAR}", _absolute),
        (rf"{_COUNT} {_UNIT}s? ago", _ago),
        (rf"(?:the )?(?:past|(?<=the )last) (?:{_COUNT} )?{_UNIT}s?(?! of)", _recent),
        (r"the day before yesterday", _days_back(2)),
        (r"yesterday|last night", _days_back(1)),
        (rf"(?:{_STEP}|on|over the) (?P<name>{'|'.join(WEEKDAYS)}|weekend)", _weekday),
        (rf"{_STEP} (?P<unit>week|month|year)", _relative_unit),
        (r"today|tonight|this (?:morning|afternoon|evening)", _days_back(0)),
    ]
)

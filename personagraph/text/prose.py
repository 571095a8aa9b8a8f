"""Small helpers for the sentences that the library writes."""

from collections.abc import Sequence
from datetime import datetime, timedelta


def listed(items: Sequence[str]) -> str:
    """The items as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def one_line(text: str) -> str:
    return " ".join(text.split())


def shortened(text: str, limit: int) -> str:
    """The text on one line, cut between words if it has more than `limit` characters."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    head = line[:limit]
    return (head.rpartition(" ")[0] or head[:-1]) + "…"


def day(time: datetime) -> str:
    return f"{time.day} {time:%b %Y}"


def long_day(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"


def days(start: datetime, end: datetime) -> str:
    """From `start` to just before `end`: a day, a month or a year by its name, and else by its first day."""
    length = (end - start) / timedelta(days=1)
    if length <= 1:
        return long_day(start)
    if start.day == 1 and (length in range(28, 32) or (start.month == 1 and length in (365, 366))):
        return f"{start:%B %Y}" if length < 32 else str(start.year)
    return f"{length:.0f} days from {long_day(start)}"


def period(first: datetime, last: datetime) -> str:
    start, end = f"{first:%b %Y}", f"{last:%b %Y}"
    return f"in {start}" if start == end else f"from {start} to {end}"

"""Small helpers for the sentences that the library writes."""

from collections.abc import Sequence
from datetime import datetime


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


def period(first: datetime, last: datetime) -> str:
    start, end = f"{first:%b %Y}", f"{last:%b %Y}"
    return f"in {start}" if start == end else f"from {start} to {end}"

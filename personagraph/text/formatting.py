"""Formatting lists, counts and dates for the sentences that the library writes."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from personagraph.records.display import printable


def join_with_and(items: Sequence[str]) -> str:
    """Return the items as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def as_sentence(text: str) -> str:
    """Return the text with a full stop and a capital. A first word such as "iPad" stays as it is."""
    first = text[:1].upper() if text.partition(" ")[0].islower() else text[:1]
    return text and f"{first}{text[1:]}."


def pluralize(count: int, noun: str) -> str:
    """Return the count with its noun: "1 event", "2 searches"."""
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def one_line(text: str) -> str:
    """Return the text on one line, with no control code that a terminal would obey."""
    return printable(" ".join(text.split()))


def shortened(text: str, limit: int) -> str:
    """Return the text on one line, cut between words if it has more than `limit` characters."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    head = line[:limit]
    return (head.rpartition(" ")[0] or head[:-1]) + "…"


def format_date(time: datetime) -> str:
    return f"{time.day} {time:%b %Y}"


def format_long_date(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"


def with_inline_title(text: str) -> str:
    """A text whose first line is its title, as "title: text"."""
    return text.replace("\n", ": ", 1)


def format_date_range(start: datetime, end: datetime) -> str:
    """Describe [start, end): "3 May 2023", "May 2023", "2023", "the week of …" or "2 days from …"."""
    length = (end - start) / timedelta(days=1)
    if length <= 1:
        return format_long_date(start)
    if start.day == 1 and (length in range(28, 32) or (start.month == 1 and length in (365, 366))):
        return f"{start:%B %Y}" if length < 32 else str(start.year)
    if length == 7:
        return f"the week of {format_long_date(start)}"
    return f"{length:.0f} days from {format_long_date(start)}"


def format_month_range(first: datetime, last: datetime) -> str:
    start, end = f"{first:%b %Y}", f"{last:%b %Y}"
    return f"in {start}" if start == end else f"from {start} to {end}"

"""Goodreads' library export."""

import re

from personagraph.logs.cells import is_empty, to_number, to_tags
from personagraph.logs.exports.common import strip_html
from personagraph.logs.formats import LogFormat, Record

# A book on the to-read shelf is a click: a weak sign of interest.
KINDS_BY_SHELF = {"read": "view", "currently-reading": "view", "to-read": "click"}


def _rating(record: Record) -> float | None:
    return None if is_empty(record["My Rating"]) else to_number(record["My Rating"]) or None


def _kind(record: Record) -> str:
    shelf = record["Exclusive Shelf"] or "read"
    unrated = "skip" if re.search("dnf|abandon|not-finish", shelf) else KINDS_BY_SHELF.get(shelf, "click")
    return "rating" if _rating(record) else unrated


def _tags(record: Record) -> list[str]:
    statuses = (*KINDS_BY_SHELF, record["Exclusive Shelf"])
    return [record["Author"], *(shelf for shelf in to_tags(record["Bookshelves"]) if shelf not in statuses)]


def _metadata(record: Record) -> dict[str, str] | None:
    isbn = str(record["ISBN13"] or "").strip('="') or str(record["ISBN"] or "").strip('="')
    return {"isbn": isbn} if isbn else None


GOODREADS = LogFormat(
    name="goodreads",
    columns=["Book Id", "Title", "My Rating"],
    fields={
        "item": "Book Id",
        "title": "Title",
        "time": lambda r: r["Date Read"] or r["Date Added"],
        "kind": _kind,
        "value": _rating,
        "text": lambda r: strip_html(r["My Review"]),
        "tags": _tags,
        "metadata": _metadata,
    },
    constants={"scale": (1, 5)},
)

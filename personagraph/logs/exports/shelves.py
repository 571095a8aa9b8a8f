"""What was rated, listed or bought: Goodreads, Letterboxd, IMDb and Amazon's orders."""

import html
import re
from pathlib import PurePosixPath

from personagraph.logs.cells import is_empty, to_name, to_number, to_tags
from personagraph.logs.formats import LogFormat, Record

# A place on a list of things to try counts as a click: a faint sign of interest.
SHELF_KINDS = {"read": "view", "currently-reading": "view", "to-read": "click"}
LETTERBOXD_KINDS = {"watchlist": "click", "films": "like", "reviews": "note"}


def _plain(markup: object) -> str:
    return html.unescape(
        re.sub(r"</?[a-zA-Z][^<>]*>", "", re.sub(r"<br */?>|</p>", "\n", str(markup or "")))
    ).strip()


def _stars(record: Record) -> float | None:
    return None if is_empty(record["My Rating"]) else to_number(record["My Rating"]) or None


def _book_kind(record: Record) -> str:
    shelf = record["Exclusive Shelf"] or "read"
    is_abandoned = re.search("dnf|abandon|not-finish", shelf)
    return "rating" if _stars(record) else "skip" if is_abandoned else SHELF_KINDS.get(shelf, "click")


def _film(record: Record) -> str:
    return to_name(record["Name"]) + ("" if is_empty(record["Year"]) else f" ({to_name(record['Year'])})")


def _film_kind(record: Record) -> str:
    """Lists of one shape differ only in their file's name."""
    if not is_empty(record["Rating"]):
        return "rating"
    return LETTERBOXD_KINDS.get(PurePosixPath(record.file).name.partition(".")[0].lower(), "view")


GOODREADS = LogFormat(
    name="goodreads",
    columns=["Book Id", "Title", "My Rating"],
    fields={
        "item": "Book Id",
        "title": "Title",
        "time": lambda r: r["Date Read"] or r["Date Added"],
        "kind": _book_kind,
        "value": _stars,
        "text": lambda r: _plain(r["My Review"]),
        "tags": lambda r: [
            r["Author"],
            *(tag for tag in to_tags(r["Bookshelves"]) if tag not in (*SHELF_KINDS, r["Exclusive Shelf"])),
        ],
        "metadata": lambda r: (
            {"isbn": isbn}
            if (isbn := str(r["ISBN13"] or "").strip('="') or str(r["ISBN"] or "").strip('="'))
            else None
        ),
    },
    constants={"scale": (1, 5)},
)
LETTERBOXD = LogFormat(
    name="letterboxd",
    columns=["Date", "Name", "Year", "Letterboxd URI|Rating"],
    leave_out=lambda r: (
        "an entry that was deleted"
        if {"deleted", "orphaned"} & set(PurePosixPath(r.file).parts[-3:-1])
        else None
    ),
    fields={
        "item": _film,
        "title": _film,
        "time": lambda r: r["Watched Date"] or r["Date"],
        "kind": _film_kind,
        "value": "Rating",
        "text": lambda r: _plain(r["Review"]),
        "tags": "Tags",
    },
    constants={"scale": (0.5, 5)},
)
IMDB = LogFormat(
    name="imdb",
    columns=["Const", "Title"],
    fields={
        "item": "Const",
        "title": "Title",
        "time": lambda r: r["Date Rated"] or r["Created"],
        "kind": lambda r: "click" if is_empty(r["Your Rating"]) else "rating",
        "value": "Your Rating",
        "tags": lambda r: [*to_tags(r["Genres"]), *to_tags(r["Directors"])],
    },
    constants={"scale": (1, 10)},
)
AMAZON_ORDERS = LogFormat(
    name="amazon-orders",
    columns=["Order Date", "Product Name|Title", "ASIN|ASIN/ISBN|Purchase Price Per Unit"],
    leave_out=lambda r: "an order that was cancelled" if "cancel" in str(r["Order Status"]).lower() else None,
    fields={
        "item": lambda r: r["ASIN"] or r["ASIN/ISBN"],
        "title": lambda r: r["Product Name"] or r["Title"],
        "time": "Order Date",
        "tags": lambda r: [r["Category"]],
    },
    constants={"kind": "purchase"},
)

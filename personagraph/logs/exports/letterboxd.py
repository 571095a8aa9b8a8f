"""Letterboxd's export: several CSV files with the same columns, which only their names tell apart."""

from pathlib import PurePosixPath

from personagraph.logs.cells import is_empty, to_name
from personagraph.logs.exports.common import strip_html
from personagraph.logs.formats import LogFormat, Record

KINDS_BY_FILE = {"watchlist": "click", "films": "like", "reviews": "note"}


def _film(record: Record) -> str:
    return to_name(record["Name"]) + ("" if is_empty(record["Year"]) else f" ({to_name(record['Year'])})")


def _kind(record: Record) -> str:
    file = PurePosixPath(record.file).name.partition(".")[0].lower()
    return KINDS_BY_FILE.get(file, "view") if is_empty(record["Rating"]) else "rating"


def _skip_reason(record: Record) -> str | None:
    folders = PurePosixPath(record.file).parts[-3:-1]
    return "an entry that was deleted" if "deleted" in folders or "orphaned" in folders else None


LETTERBOXD = LogFormat(
    name="letterboxd",
    columns=["Date", "Name", "Year", "Letterboxd URI|Rating"],
    leave_out=_skip_reason,
    fields={
        "item": _film,
        "title": _film,
        "time": lambda r: r["Watched Date"] or r["Date"],
        "kind": _kind,
        "value": "Rating",
        "text": lambda r: strip_html(r["Review"]),
        "tags": "Tags",
    },
    constants={"scale": (0.5, 5)},
)

"""Netflix's ViewingActivity.csv and Ratings.csv, where each profile is a user, and its short history."""

import re

from personagraph.logs.cells import is_empty, to_number
from personagraph.logs.formats import LogFormat, Record

# A shorter viewing is a skip.
MIN_VIEW_SECONDS = 120
KINDS_BY_THUMBS = {1: "dislike", 2: "like", 3: "like"}
NOT_INTERESTED_STARS = -1

_SERIES = re.compile(r"(.+?): (?:Season|Series|Part|Volume|Book|Limited Series|Chapter)\b")


def _series(record: Record) -> list[str] | None:
    return [series[1]] if (series := _SERIES.match(str(record["Title"]))) else None


def _viewing_kind(record: Record) -> str:
    hours, minutes, seconds = map(int, str(record["Duration"]).split(":"))
    return "skip" if 3600 * hours + 60 * minutes + seconds < MIN_VIEW_SECONDS else "view"


def _skip_reason(record: Record) -> str | None:
    if record["Supplemental Video Type"]:
        return "a trailer or a preview"
    if "user action: none" in str(record["Attributes"]).lower():
        return "a title that played by itself"
    return None if any(map(str.isalnum, str(record["Title"] or ""))) else "a title that was withdrawn"


def _number(record: Record, column: str) -> int:
    return 0 if is_empty(record[column]) else round(to_number(record[column]))


def _rating_kind(record: Record) -> str | None:
    stars = _number(record, "Star Value")
    by_stars = "rating" if stars > 0 else "dislike" if stars == NOT_INTERESTED_STARS else None
    return KINDS_BY_THUMBS.get(_number(record, "Thumbs Value"), by_stars)


NETFLIX = LogFormat(
    name="netflix",
    columns=["Profile Name", "Start Time", "Duration", "Title"],
    leave_out=_skip_reason,
    fields={
        "user": "Profile Name",
        "time": "Start Time",
        "kind": _viewing_kind,
        "title": "Title",
        "tags": _series,
    },
)
NETFLIX_RATINGS = LogFormat(
    name="netflix-ratings",
    columns=["Profile Name", "Title Name", "Thumbs Value|Star Value"],
    leave_out=lambda record: None if _rating_kind(record) else "a rating that was taken back",
    fields={
        "user": "Profile Name",
        "time": "Event Utc Ts",
        "kind": _rating_kind,
        "title": "Title Name",
        "value": lambda record: record["Star Value"] if _rating_kind(record) == "rating" else None,
    },
    constants={"scale": (1, 5)},
)
# Many tables have these two columns, so only one that has no others is taken for it.
NETFLIX_HISTORY = LogFormat(
    name="netflix-history",
    columns=["Title", "Date"],
    leave_out=_skip_reason,
    fields={"time": "Date", "title": "Title", "tags": _series},
    constants={"kind": "view"},
)

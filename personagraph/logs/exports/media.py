"""What was played: Spotify and Netflix."""

import re

from personagraph.logs.formats import LogFormat, Record

# Shorter plays count as skips. The first is Spotify's own threshold for a stream.
SHORTEST_LISTEN_MS = 30_000
SHORTEST_VIEWING_SECONDS = 120

_SERIES = re.compile(r"(.+?): (?:Season|Series|Part|Volume|Book|Limited Series|Chapter)\b")


def _first(record: Record, columns: str) -> str:
    return next((str(value) for column in columns.split() if (value := record.get(column))), "")


def _track(record: Record) -> str:
    return _first(record, "trackName master_metadata_track_name episode_name episodeName audiobook_title")


def _maker(record: Record) -> str:
    return _first(record, "artistName master_metadata_album_artist_name episode_show_name podcastName")


def _listen_kind(record: Record) -> str:
    played = float(_first(record, "msPlayed ms_played") or 0)
    return (
        "skip" if record.get("skipped") in (True, "True", "true") or played < SHORTEST_LISTEN_MS else "view"
    )


def _viewing_kind(record: Record) -> str:
    hours, minutes, seconds = map(int, str(record["Duration"]).split(":"))
    return "skip" if 3600 * hours + 60 * minutes + seconds < SHORTEST_VIEWING_SECONDS else "view"


SPOTIFY = LogFormat(
    name="spotify",
    columns=["endTime|ts", "msPlayed"],
    leave_out=lambda r: "a play of an unknown track" if _track(r) in ("", "Unknown Track") else None,
    fields={
        "time": lambda r: _first(r, "endTime ts"),
        "kind": _listen_kind,
        "title": _track,
        "item": lambda r: " – ".join(filter(None, [_maker(r), _track(r)])),
        "tags": lambda r: [_maker(r)],
    },
)
NETFLIX = LogFormat(
    name="netflix",
    columns=["Profile Name", "Start Time", "Duration", "Title"],
    leave_out=lambda r: "a trailer or a preview" if r["Supplemental Video Type"] else None,
    fields={
        "user": "Profile Name",
        "time": "Start Time",
        "kind": _viewing_kind,
        "title": "Title",
        "tags": lambda r: [series[1]] if (series := _SERIES.match(str(r["Title"]))) else None,
    },
)

"""Spotify's streaming history, short or extended."""

from personagraph.logs.formats import LogFormat, Record

# A shorter play is a skip. This is Spotify's own threshold for a stream.
MIN_PLAY_MS = 30_000


def _first(record: Record, columns: str) -> str:
    return next((str(value) for column in columns.split() if (value := record.get(column))), "")


def _track(record: Record) -> str:
    return _first(record, "trackName master_metadata_track_name episode_name episodeName audiobook_title")


def _artist(record: Record) -> str:
    return _first(record, "artistName master_metadata_album_artist_name episode_show_name podcastName")


def _kind(record: Record) -> str:
    is_short = float(_first(record, "msPlayed ms_played") or 0) < MIN_PLAY_MS
    return "skip" if is_short or record.get("skipped") in (True, "True", "true") else "view"


SPOTIFY = LogFormat(
    name="spotify",
    columns=["endTime|ts", "msPlayed"],
    leave_out=lambda r: "a play of an unknown track" if _track(r) in ("", "Unknown Track") else None,
    fields={
        "time": lambda r: _first(r, "endTime ts"),
        "kind": _kind,
        "title": _track,
        "item": lambda r: " – ".join(filter(None, [_artist(r), _track(r)])),
        "tags": lambda r: [_artist(r)],
    },
)

"""Google Takeout: My Activity (Search, YouTube and others) and Chrome's history."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from personagraph.logs.formats import LogFormat, Record

KINDS_BY_VERB = {
    **dict.fromkeys(["Watched", "Visited", "Viewed", "Listened to"], "view"),
    **dict.fromkeys(["Liked", "Subscribed to"], "like"),
    "Searched for": "search",
    "Disliked": "dislike",
    "Prompted": "message",
}

_ADS = re.compile(
    r"(?i)\bads\b|anzeig|ann?[ouú]n[cs]|advert|rekl|mainok|iklan|реклам|広告|广告|廣告|광고|إعلان"
)


def _is_advertisement(record: Record, is_video: bool) -> bool:
    """Its details say "From Google Ads", in the user's language. No other video's details name Google."""
    details = [detail.get("name", "") for detail in record["details"] or ()]
    return any("Google" in detail and (is_video or _ADS.search(detail)) for detail in details)


def _parse_activity(record: Record) -> list[dict[str, Any]]:
    """Read the kind from the title's English verb. In other languages, the URL shows a search or a video."""
    title, url = record["title"].replace("\xa0", " "), record["titleUrl"] or ""
    verb = next((verb for verb in KINDS_BY_VERB if title.startswith(f"{verb} ")), "")
    kind, subject = KINDS_BY_VERB.get(verb), title.removeprefix(verb).strip()
    address = urlsplit(url)
    parameters = parse_qs(address.query)
    query = parameters.get("q") or parameters.get("search_query")
    if not kind and query and address.path in ("/search", "/results"):
        kind, subject = "search", query[0]
    elif not kind and address.path == "/watch":
        kind = "view"
    is_video = verb == "Watched" or address.path == "/watch"
    skip_reasons = {
        "an advertisement": _is_advertisement(record, is_video),
        "a video that was removed": is_video and (not url or subject == url),
        "an activity of another kind, such as opening an app": not kind,
    }
    event = {
        "skip_reason": next((reason for reason, applies in skip_reasons.items() if applies), None),
        "kind": kind,
        "time": record["time"],
        "text" if kind in ("search", "message") else "title": subject,
        "tags": [channel["name"] for channel in record["subtitles"] or () if is_video],
        "metadata": {"url": url} if url and kind != "search" else None,
    }
    return [event]


TAKEOUT = LogFormat(
    name="takeout",
    columns=["header", "title", "time"],
    split=_parse_activity,
    leave_out=lambda record: record["skip_reason"],
    fields={name: name for name in "kind time text title tags metadata".split()},
)
CHROME = LogFormat(
    name="chrome",
    columns=["time_usec", "url"],
    leave_out=lambda r: "a frame or a reload" if re.search("SUBFRAME|RELOAD", r["page_transition"]) else None,
    fields={
        "time": "time_usec",
        "title": lambda r: r["title"] or r["url"],
        "metadata": lambda r: {"url": r["url"]},
    },
    constants={"kind": "view"},
)

"""Browsing and product analytics: Google Takeout and Segment."""

import json
import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any
from urllib.parse import parse_qs, urlsplit

from personagraph.logs.formats import LogFormat, Record

TAKEOUT_VERBS = {
    "Searched for": "search",
    "Watched": "view",
    "Visited": "view",
    "Viewed": "view",
    "Listened to": "view",
    "Liked": "like",
    "Subscribed to": "like",
    "Disliked": "dislike",
    "Prompted": "message",
}
# By a word of a tracked event's name. The first that fits counts; None is no sign of interest.
SEGMENT_KINDS = {
    "cancel|refund|remov|fail|unlik": None,
    "search": "search",
    "order completed|completed order|purchase": "purchase",
    "dislik": "dislike",
    r"\blik|favou?rit": "like",
    "skip": "skip",
    r"\bview|watch|\bplay": "view",
    "click|added": "click",
}


def _activity(record: Record) -> list[dict[str, Any]]:
    """In another language, the address still tells a search or a video."""
    title, url = record["title"].replace("\xa0", " "), record["titleUrl"] or ""
    verb = next((verb for verb in TAKEOUT_VERBS if title.startswith(f"{verb} ")), "")
    kind, what = TAKEOUT_VERBS.get(verb), title.removeprefix(verb).strip()
    address = urlsplit(url)
    asked = parse_qs(address.query)
    if (
        not kind
        and address.path in ("/search", "/results")
        and (query := asked.get("q") or asked.get("search_query"))
    ):
        kind, what = "search", query[0]
    kind = kind or ("view" if address.path == "/watch" else None)
    is_video = verb == "Watched" or address.path == "/watch"
    reasons = {
        "an advertisement": any("Google Ads" in detail.get("name", "") for detail in record["details"] or ()),
        "a video that was removed": is_video and (not url or what == url),
        "an activity of another kind, such as opening an app": not kind,
    }
    return [
        {
            "left out": next((reason for reason, holds in reasons.items() if holds), None),
            "kind": kind,
            "time": record["time"],
            "text" if kind in ("search", "message") else "title": what,
            "tags": [channel["name"] for channel in record["subtitles"] or () if is_video],
            "metadata": {"url": url} if url and kind != "search" else None,
        }
    ]


def _segment(call: Record) -> Iterator[dict[str, Any]]:
    """An order gives an event for each of its products."""
    properties, name = call["properties"] or {}, str(call["event"] or "")
    named = (
        kind for words, kind in SEGMENT_KINDS.items() if re.search(words, name.lower().replace("_", " "))
    )
    kind = "view" if call["type"] in ("page", "screen") else next(named, "note")
    for product in (properties.get("products") if kind == "purchase" else None) or [properties]:
        item, value = (
            product.get("product_id") or product.get("sku"),
            product.get("rating") if kind == "note" else None,
        )
        title = (
            product.get("name")
            or product.get("title")
            or call["name"]
            or product.get("path")
            or product.get("url")
        )
        text = product.get("query") or product.get("review_body")
        is_bare = not (item or title or text)
        event = {
            "user": call["userId"] or call["anonymousId"],
            "time": call["timestamp"] or call["originalTimestamp"] or call["receivedAt"],
            "kind": "note" if is_bare else "rating" if value is not None else kind,
            "item": item,
            "title": title,
            "text": name if is_bare or (kind == "note" and value is None and not text) else text,
            "value": value,
            "tags": product.get("category") or call["category"],
            "metadata": {"event": name, **product} if name else product,
        }
        # Some clients reuse a message's id, and some send one message twice.
        same = json.dumps([call["messageId"], event], sort_keys=True, default=str).encode()
        is_action = call["type"] in ("track", "page", "screen") and not (is_bare and not name)
        yield {
            **event,
            "id": blake2b(same, digest_size=8).hexdigest() if call["messageId"] else None,
            "left out": "a call that is no action, such as identify"
            if not is_action
            else None
            if kind
            else "a cancellation or a removal",
        }


def _as_they_are(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


TAKEOUT = LogFormat(
    name="takeout",
    columns=["header", "title", "time"],
    split=_activity,
    leave_out=lambda record: record["left out"],
    fields=_as_they_are("kind time text title tags metadata"),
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
SEGMENT = LogFormat(
    name="segment",
    columns=["type", "userId|anonymousId", "messageId|anonymousId|properties|traits|event"],
    split=_segment,
    leave_out=lambda record: record["left out"],
    fields=_as_they_are("id user time kind item title text value tags metadata"),
)

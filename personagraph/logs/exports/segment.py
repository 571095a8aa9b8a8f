"""Segment's analytics calls: track, page and screen."""

import json
import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

from personagraph.logs.formats import LogFormat, Record

# The first pattern found in a tracked event's name gives its kind. None means that it shows no interest.
KINDS_BY_PATTERN = {
    "cancel|refund|remov|fail|unlik": None,
    "search": "search",
    "order completed|completed order|purchase": "purchase",
    "dislik": "dislike",
    r"\blik|favou?rit": "like",
    "skip": "skip",
    r"\bview|watch|\bplay": "view",
    "click|added": "click",
}


def _events(call: Record) -> Iterator[dict[str, Any]]:
    """Yield one event for the call, or one for each product of an order."""
    properties, name = call["properties"] or {}, str(call["event"] or "")
    words = name.lower().replace("_", " ")
    kinds = (kind for pattern, kind in KINDS_BY_PATTERN.items() if re.search(pattern, words))
    kind = "view" if call["type"] in ("page", "screen") else next(kinds, "note")
    for product in (properties.get("products") if kind == "purchase" else None) or [properties]:
        event = _event(call, name, kind, product)
        # Some clients reuse a message's id, and some send one message twice.
        content = json.dumps([call["messageId"], event], sort_keys=True, default=str).encode()
        event["id"] = blake2b(content, digest_size=8).hexdigest() if call["messageId"] else None
        has_content = event["item"] or event["title"] or event["text"]
        if call["type"] not in ("track", "page", "screen") or not has_content:
            event["skip_reason"] = "a call that is no action, such as identify"
        elif not kind:
            event["skip_reason"] = "a cancellation or a removal"
        yield event


def _event(call: Record, name: str, kind: str | None, product: dict[str, Any]) -> dict[str, Any]:
    item = product.get("product_id") or product.get("sku")
    title = product.get("name") or product.get("title") or call["name"]
    title = title or product.get("path") or product.get("url")
    text = product.get("query") or product.get("review_body")
    value = product.get("rating") if kind == "note" else None
    if not (item or title or text):
        kind, text = "note", name
    elif value is not None:
        kind = "rating"
    elif kind == "note":
        text = text or name
    return {
        "user": call["userId"] or call["anonymousId"],
        "time": call["timestamp"] or call["originalTimestamp"] or call["receivedAt"],
        "kind": kind,
        "item": item,
        "title": title,
        "text": text,
        "value": value,
        "tags": product.get("category") or call["category"],
        "metadata": {"event": name, **product} if name else product,
    }


SEGMENT = LogFormat(
    name="segment",
    columns=["type", "userId|anonymousId", "messageId|anonymousId|properties|traits|event"],
    split=_events,
    leave_out=lambda record: record["skip_reason"],
    fields={name: name for name in "id user time kind item title text value tags metadata".split()},
)

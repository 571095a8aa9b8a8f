"""Helpers that several export formats share."""

import html
import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from personagraph.logs.formats import Record
from personagraph.logs.timestamps import to_time

Turn = dict[str, Any]

OTHER_BRANCH = "a message that was edited or generated again"
TURN_FIELDS = {name: name for name in ("id", "role", "text", "time", "session")}


def turn_skip_reason(turn: Record) -> str | None:
    if turn["skip_reason"] or turn["role"] not in ("user", "assistant"):
        return str(turn["skip_reason"] or "a system or tool message")
    return None if turn["text"].strip() else "a message with no text"


def with_increasing_times(turns: Iterable[Turn], start: object) -> Iterator[Turn]:
    """Yield the turns. One whose time is missing or out of order is put just after the previous one."""
    last = None
    for turn in turns:
        time = to_time(value) if (value := turn["time"] or last or start) else None
        last = last + timedelta(microseconds=1) if last and time and time <= last else time
        yield {**turn, "time": last}


def strip_html(markup: object) -> str:
    text = re.sub(r"<br */?>|</p>", "\n", str(markup or ""))
    return html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", text)).strip()

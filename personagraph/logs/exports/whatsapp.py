"""WhatsApp's "Export chat". It is plain text, so it has its own reader instead of a `LogFormat`."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from personagraph.logs.io.files import LogFile
from personagraph.logs.locales import DAY_PART, DIRECTION_MARKS, FILLER
from personagraph.logs.rows import Row
from personagraph.logs.timestamps import DateOrder, parse_local_date
from personagraph.records import InputError

NAME = "whatsapp"
LEFT_TO_RIGHT = "\u200e"

_MARK = f"[{DIRECTION_MARKS}]?"
_DATE = rf"\d{{1,4}}{_MARK}[./-] ?\d\d?{_MARK}[./-] ?\d{{1,4}}\.?"
_WORD = rf"(?:{DAY_PART}|{FILLER}|[APap]\.?\s?[Mm]\.?)"
_TIME = rf"(?:{_WORD}\s?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?{_WORD})?"
_TIMESTAMP = rf"{_DATE}(?:\s{_WORD})?[,،]?\s{_MARK}{_TIME}{_MARK}"
# Older iPhones put a colon after the time. A file has one style, so a pasted line is seldom misread.
_STYLES = [
    re.compile(
        rf"{_MARK}(?:\[{_MARK}(?P<a>{_TIMESTAMP})\]|(?P<b>{_TIMESTAMP})\s[-–]) ?(?P<body>.*)", re.DOTALL
    ),
    re.compile(rf"{_MARK}(?P<a>{_TIMESTAMP}): (?P<body>.*)", re.DOTALL),
]
_SPEAKER_AND_TEXT = re.compile(r'([^:"“\n]{1,80}):(?: |(?!//))(.*)', re.DOTALL)
_PLACEHOLDER = re.compile(
    r"<[^<>\n]*(omitted|attached: [^<>\n]*)>|(image|video|audio|sticker|gif|document|contact card) omitted"
    r"|\S+ \(file attached\)|(this message was deleted|you deleted this message)\.?|missed \w+ call|null|",
    re.IGNORECASE,
)
_EDITED = re.compile(r" ?<This message was edited>$")
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2068\u2069]")


class _Message(NamedTuple):
    where: str
    timestamp: str
    speaker: str | None
    text: str


def is_chat(head: str) -> bool:
    return any(style.match(head.lstrip()) for style in _STYLES)


def read_chat(file: LogFile, speaker: str | None) -> Iterator[Row]:
    """Yield a row for each message. `speaker` is the user's name in the chat."""
    speakers = dict.fromkeys(message.speaker for message in _messages(file) if message.speaker)
    user_name = next((name for name in speakers if name.casefold() == (speaker or "").casefold()), None)
    if speakers and not user_name:
        raise InputError(
            f"{file.name}: say which speaker is the user with speaker= (--speaker). "
            f"It has {', '.join(map(repr, list(speakers)[:20]))}."
        )
    for where, timestamp, name, text in _messages(file):
        words = _EDITED.sub("", _INVISIBLE.sub("", text)).strip()
        if not name or text.startswith(LEFT_TO_RIGHT) or _PLACEHOLDER.fullmatch(words):
            yield Row(where, {"time": timestamp}, omitted="a notice, an attachment or a deleted message")
        else:
            role = "user" if name == user_name else "other"
            yield Row(where, {"time": timestamp, "speaker": name, "role": role, "text": words})


def detect_year_first(file: LogFile) -> DateOrder | None:
    """Return "ymd" if the messages are in time order only when 24/01/15 is read year first."""

    def is_ordered(order: DateOrder) -> bool:
        times = (
            (parse_local_date(m.timestamp, order) or {}).get(order) for m in _messages(file) if m.timestamp
        )
        return all(a and b and (b - a).days >= -1 for a, b in pairwise(times))

    return "ymd" if is_ordered("ymd") and not (is_ordered("dmy") or is_ordered("mdy")) else None


def _messages(file: LogFile) -> Iterator[_Message]:
    head = file.head().lstrip()
    style = next((style for style in _STYLES if style.match(head)), _STYLES[0])
    for number, lines in _group_lines(file.lines(), style):
        start = style.match("".join(lines).lstrip(" "))
        body = _SPEAKER_AND_TEXT.fullmatch(start["body"]) if start else None
        name = _INVISIBLE.sub("", body[1]).replace("\u202f", " ").strip("~ ") if body else None
        timestamp = (start["a"] or start["b"]) if start else ""
        yield _Message(f"{file.name}, line {number}", timestamp, name, body[2] if body else "")


def _group_lines(lines: Iterable[str], start: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each message's first line number and its lines."""
    first, group = 0, list[str]()
    for number, line in enumerate(lines, start=1):
        if group and start.match(line.lstrip(" ")):
            yield first, group
            group = []
        if group or line.strip():
            first = first if group else number
            group.append(line)
    if group:
        yield first, group

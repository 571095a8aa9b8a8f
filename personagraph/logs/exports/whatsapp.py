"""A WhatsApp chat, as its "Export chat" writes it."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from personagraph.logs.files import LogFile
from personagraph.logs.rows import Row
from personagraph.logs.times import DateOrder, local_readings
from personagraph.records import PersonaGraphError

NAME = "whatsapp"
LEFT_TO_RIGHT = "\u200e"

_STAMP = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?,?\s\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[APap]\.?\s?[Mm]\.?)?"
_START = re.compile(rf"[\u200e\u200f]?(?:\[({_STAMP})\]|({_STAMP})\s[-–]) ?(.*)", re.DOTALL)
_SAID = re.compile(r'([^:"“\n]{1,80}):(?: |(?!//))(.*)', re.DOTALL)
_NO_WORDS = re.compile(
    r"<[^<>\n]*(omitted|attached: [^<>\n]*)>|(image|video|audio|sticker|gif|document|contact card) omitted"
    r"|\S+ \(file attached\)|(this message was deleted|you deleted this message)\.?|missed \w+ call|null|",
    re.IGNORECASE,
)
_EDITED = re.compile(r" ?<This message was edited>$")
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2068\u2069]")


class _Message(NamedTuple):
    where: str
    stamp: str
    speaker: str | None
    text: str


def is_chat(head: str) -> bool:
    return bool(_START.match(head.lstrip()))


def read_chat(file: LogFile, speaker: str | None) -> Iterator[Row]:
    """`speaker` is the user's name in the chat."""
    speakers = dict.fromkeys(message.speaker for message in _messages(file) if message.speaker)
    own = next((name for name in speakers if name.casefold() == (speaker or "").casefold()), None)
    if speakers and not own:
        raise PersonaGraphError(
            f"{file.name}: say which speaker is the user with speaker= (--speaker). "
            f"It has {', '.join(map(repr, list(speakers)[:20]))}."
        )
    for where, stamp, name, text in _messages(file):
        words = _EDITED.sub("", _INVISIBLE.sub("", text)).strip()
        if not name or text.startswith(LEFT_TO_RIGHT) or _NO_WORDS.fullmatch(words):
            yield Row(where, {"time": stamp}, omitted="a notice, an attachment or a deleted message")
        else:
            role = "user" if name == own else "other"
            yield Row(where, {"time": stamp, "speaker": name, "role": role, "text": words})


def year_first(file: LogFile) -> DateOrder | None:
    """A chat is in time order, which tells 24/01/15 from 15/01/24 when only one reading keeps to it."""

    def is_ordered(order: DateOrder) -> bool:
        times = ((local_readings(m.stamp, order) or {}).get(order) for m in _messages(file) if m.stamp)
        return all(a and b and (b - a).days >= -1 for a, b in pairwise(times))

    return "ymd" if is_ordered("ymd") and not (is_ordered("dmy") or is_ordered("mdy")) else None


def _messages(file: LogFile) -> Iterator[_Message]:
    for number, lines in _grouped(file.lines()):
        start = _START.match("".join(lines).lstrip(" "))
        said = _SAID.fullmatch(start[3]) if start else None
        name = _INVISIBLE.sub("", said[1]).replace("\u202f", " ").strip("~ ") if said else None
        stamp = (start[1] or start[2]) if start else ""
        yield _Message(f"{file.name}, line {number}", stamp, name, said[2] if said else "")


def _grouped(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Each message's lines, with the number of the first."""
    first, held = 0, list[str]()
    for number, line in enumerate(lines, start=1):
        if held and _START.match(line.lstrip(" ")):
            yield first, held
            held = []
        if held or line.strip():
            first = first if held else number
            held.append(line)
    if held:
        yield first, held

"""The item of an assistant's list that "the second one" or "number 3" picks."""

import re
from collections.abc import Iterable

from personagraph.text.formatting import shortened
from personagraph.text.passages import sentences

MAX_NAME_CHARACTERS = 80
MAX_INLINE_WORDS = 10

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_NUMBERS = "one two three four five six seven eight nine ten".split()
_PLACES = {
    **{word: place for names in (_ORDINALS, _NUMBERS) for place, word in enumerate(names)},
    "former": 0,
    "top": 0,
    "latter": -1,
    "last": -1,
    "final": -1,
    "bottom": -1,
}
_PLACE = "|".join(word for word in _PLACES if word not in _NUMBERS)
_ITEM = "ones?|option|item|idea|suggestion|choice|pick|result|bullet|point"
# With any other noun ("the last film that I saw"), an ordinal needs "you" to point at the list.
_CHOICE = re.compile(
    rf"(?i)(?:\b(?:the|that|your) )?\b(?P<word>{_PLACE}|\d\d?(?:st|nd|rd|th))"
    rf"(?: (?:{_ITEM})\b| \w+(?= (?:that )?you\b| on (?:the|your|that) list)|(?P<bare>(?=\s*(?:[?.!,]|$))))"
    rf"|(?:\b(?:number|no\.|option|item) ?|#)(?P<number>\d\d?|{'|'.join(_NUMBERS)})\b"
)
# What shows that an ordinal is of the user's own life: "my number one", "the last item that I bought".
_OWN_BEFORE = re.compile(r"(?i)\b(?:my|our|his|her|their|(?:second|next)[ -]to)[ -]$")
_OWN_AFTER = re.compile(r"(?i) (?:that )?(?:i|we) (?:\w+ed|bought|got|had|saw|read|made|took)\b")
_BULLET = re.compile(r"(?m)^(?P<indent>[ \t]*)(?:#+ |\*\*)?(?:(?P<number>\d\d?)[.)]|[-*•]) +(?P<item>\S.*)")
_INLINE_NUMBER = re.compile(r"(?:^|(?<=\s))\(?\d[.)] ")
_SEPARATOR = re.compile(r"[,;] (?:and |or )?")
_NAME_END = re.compile(r"\*\*|: | [-–—] | \(|(?<=\w{3})\. | \[\d")


def with_chosen_item(text: str, replies: Iterable[str]) -> str:
    """The text with items' names in place of their numbers. `replies` come the latest first."""
    if not _CHOICE.search(text):
        return text
    items = next(filter(None, (_marked_items(reply) or _inline_items(reply) for reply in replies)), [])

    def name(choice: re.Match[str]) -> str:
        word = (choice["word"] or choice["number"]).lower()
        place = _PLACES[word] if word in _PLACES else int(word.rstrip("stndrh")) - 1
        return _name(items[place]) if len(items) > max(place, 1) and _points_at_list(choice) else choice[0]

    return _CHOICE.sub(name, text)


def is_list(reply: str) -> bool:
    return len(_marked_items(reply)) > 1


def _points_at_list(choice: re.Match[str]) -> bool:
    """With no noun, "the second" does, unlike "first" alone or the date "on the 2nd"."""
    before = choice.string[: choice.start()]
    if _OWN_BEFORE.search(before) or _OWN_AFTER.match(choice.string, choice.end()):
        return False
    has_article = choice.start() < choice.start("word")
    return choice["bare"] is None or (has_article and not before.lower().endswith("on "))


def _marked_items(reply: str) -> list[str]:
    """The outermost items, by their numbers or else their bullets."""
    lines = list(_BULLET.finditer(reply))
    lines = [line for line in lines if line["number"]] or lines
    indent = min((len(line["indent"]) for line in lines), default=0)
    items = [line["item"] for line in lines if len(line["indent"]) == indent]
    return items if len(items) > 1 else _INLINE_NUMBER.split(reply)[1:]


def _inline_items(reply: str) -> list[str]:
    """Those of the last sentence that is like "Try these: A, B or C"."""
    for start, end in reversed(sentences(reply)):
        *items, last = _SEPARATOR.split(reply[start:end].rpartition(": ")[2])
        items += re.split(" (?:and|or) ", last, maxsplit=1)
        is_short = all(len(item.split()) <= MAX_INLINE_WORDS for item in items[1:])
        if len(items) > 1 and is_short and re.search(" (?:and|or) |: ", reply[start:end]):
            return items
    return []


def _name(item: str) -> str:
    return shortened(_NAME_END.split(item.lstrip("*"), 1)[0], MAX_NAME_CHARACTERS).strip('*_“”",;.?! ')

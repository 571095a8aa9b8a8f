"""Dates and times as phones in other languages write them, brought to one plain form."""

import re
import unicodedata

MORNING = (
    "上午",
    "凌晨",
    "清晨",
    "早上",
    "午前",
    "오전",
    "ص",
    "π.μ.",
    "ÖÖ",
    "SA",
    "vorm.",
    "morgens",
    "da manhã",
    "da madrugada",
    "de la mañana",
    "de la madrugada",
)
AFTERNOON = (
    "下午",
    "中午",
    "傍晚",
    "晚上",
    "午後",
    "오후",
    "م",
    "μ.μ.",
    "ÖS",
    "CH",
    "nachm.",
    "mittags",
    "abends",
    "da tarde",
    "da noite",
    "de la tarde",
    "de la noche",
)
# These stand between a date and its time, or after the time.
FILLERS = ("klo", "kl.", "kl", "à", "às", "um", "om", "alle", "at", "в", "Uhr")


def _any_of(words: tuple[str, ...]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


DAY_PART = _any_of(MORNING + AFTERNOON)
FILLER = _any_of(FILLERS)
DIRECTION_MARKS = "\u200e\u200f\u061c"

_WORD = re.compile(rf"(?<![^\W\d])(?:(?P<part>{DAY_PART})|{FILLER})(?![^\W\d])")
_PUNCTUATION = str.maketrans("،", ",", DIRECTION_MARKS)


def plain_timestamp(text: str) -> str:
    """The text with ASCII digits, single spaces, no filler words, and any "am" or "pm" at its end."""
    if not text.isascii():
        text = "".join(str(unicodedata.decimal(each, each)) for each in text.translate(_PUNCTUATION))
    parts = ["am" if match["part"] in MORNING else "pm" for match in _WORD.finditer(text) if match["part"]]
    return " ".join([*_WORD.sub(" ", text).split(), *parts])

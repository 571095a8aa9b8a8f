"""Replacing contact details, account numbers and keys with a word for what stood there."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from personagraph.records import Document, Event

R = TypeVar("R", Event, Document)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _passes_luhn(text: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(_digits(text))))
    return sum(n // 10 + n % 10 for n in doubled) % 10 == 0


def _is_phone(text: str) -> bool:
    """Not a date, a decimal, a large amount or a run of years."""
    is_other = re.fullmatch(
        r"\d{4}-\d\d-\d\d.*|\d\d[-.]\d\d[-.]\d{4}.*|\d+\.\d+|[1-9]\d{0,2}([ .]\d{3})+|((19|20)\d\d[ -]?)+",
        text,
    )
    return not is_other and (7 if text[0] == "+" else 9) <= len(_digits(text)) <= 15


_KEY = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:(?:sk|pk|rk|xox[a-z]|glpat)[-_]|gh[pousr]_|github_pat_|hf_|AIza)(?=[\w-]*[\dA-Z])[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[A-Z\d]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
)
# In order. A pattern's group `keep` stays, and so does a match that fails the test.
_RULES: tuple[tuple[str, re.Pattern[str], Callable[[str], object]], ...] = tuple(
    (name, re.compile(pattern), test)
    for name, pattern, test in (
        ("key", _KEY, bool),
        (
            "key",
            r"(?i)(?P<keep>(?:(?:api[ _-]?key|secret|token|password)\"?(?: is|\s?[:=])|bearer)\s{0,3}[\"']?)"
            r"(?=[^\s\"']*\d)[^\s\"']{7,}[^\s\"',.;]",
            bool,
        ),
        ("email", r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)+", bool),
        (
            "account",
            r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b",
            lambda text: len(_digits(text)) >= 10,
        ),
        (
            "account",
            r"(?i)(?P<keep>\b(?:account|acct|routing|sort code|ssn)\b[^\d\n]{0,14})\d(?:[ -]?\d){5,19}",
            bool,
        ),
        (
            "card",
            r"(?<![\w.])(?:\d{4}[ -]?){3}\d{4}\b",
            lambda text: _passes_luhn(text) or not text.isdigit(),
        ),
        ("card", r"(?<![\w.])[2-6](?:[ -]?\d){12,18}\b", _passes_luhn),
        ("phone", r"(?<![\w./=-])[+(]{0,2}\d(?:[ .-]?\(?\d\)?){6,14}(?![\w:])", _is_phone),
    )
)
_NEVER_AN_ID = ("key", "email")


def redacted(text: str, *, is_id: bool = False) -> str:
    """An id may well be a long number, so only keys and addresses are taken from it."""
    for name, pattern, test in _RULES:
        if not is_id or name in _NEVER_AN_ID:
            text = pattern.sub(_replacer(name, test), text)
    return text


def redacted_record(record: R) -> R:
    """Its user, id and session stay as they are."""
    names = ("text", "title", "tags", "metadata", "speaker", "label", "item")
    return replace(
        record, **{n: _value(getattr(record, n), n == "item") for n in names if hasattr(record, n)}
    )


def _replacer(name: str, test: Callable[[str], object]) -> Callable[[re.Match[str]], str]:
    return lambda match: f"{match.groupdict().get('keep', '')}[{name}]" if test(match[0]) else match[0]


def _value(value: Any, is_id: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _labelled(key, each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_value, value))
    return redacted(value, is_id=is_id) if isinstance(value, str) else value


def _labelled(key: str, value: Any) -> Any:
    """A column's name can tell what its value alone does not."""
    named = re.search(r"(?i)phone|password|secret|api.?key|(card|account).?(number|no\b)|iban", key)
    return "[redacted]" if named and isinstance(value, str | int) else _value(value)

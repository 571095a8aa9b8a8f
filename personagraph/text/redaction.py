"""Replacing contact details, account numbers and keys with placeholders such as "[email]"."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from personagraph.records import Document, Event

RecordT = TypeVar("RecordT", Event, Document)

REDACTED_FIELDS = ("text", "title", "tags", "metadata", "speaker", "label", "item")
# The countries whose national numbers, which start with 0, are recognised in any layout.
PHONE_REGIONS = ("GB", "DE", "FR", "IT", "NL", "AT", "CH", "AU", "IN", "JP")
MIN_PHONE_DIGITS = 8

_SPACES, _DASHES = "\xa0\u2007\u2009\u202f", "\u2010\u2011\u2012\u2013\u2014\u2212"
_GAPS = _SPACES + _DASHES
_PLAIN_GAPS = str.maketrans(_GAPS, " " * len(_SPACES) + "-" * len(_DASHES))
_URL_PASSWORD = r"(?P<keep>://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)"
_SECRET_VARIABLE = (
    r"(?P<keep>(?:(?:SECRET|TOKEN|PASSW(?:OR)?D|_KEY|_PASS|_PWD)(?:_[A-Z\d_]{1,30})?|(?i:secret_(?:access_)?key))"
    r"[\"']? ?[=:] ?[\"']?)(?!\[key\])[^\s\"']*[^\s\"',.;]"
)
_ANY_NUMBER = rf"(?<![\w./=-])[+(]{{0,2}}\d(?:[ ./(){_GAPS}-]{{0,3}}\d){{6,14}}(?![\w:])"
_KEY = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:(?:sk|pk|rk|xox[a-z]|glpat)[-_]|gh[pousr]_|github_pat_|hf_|AIza)(?=[\w-]*[\dA-Z])[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[A-Z\d]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
)
_LABELLED_KEY = (
    r"(?i)(?P<keep>(?:(?:api[ _-]?key|secret|token|password)\"?(?: is|\s?[:=])|bearer)\s{0,3}[\"']?)"
    r"(?=[^\s\"']*\d)[^\s\"']{7,}[^\s\"',.;]"
)
_EMAIL = r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)+"
_IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b"
_LABELLED_ACCOUNT = (
    r"(?i)(?P<keep>\b(?:account|acct|routing|sort code|ssn)\b[^\d\n]{0,14})\d(?:[ -]?\d){5,19}"
)
_GROUPED_CARD = r"(?<![\w.])(?:\d{4}[ -]?){3}\d{4}\b"
_CARD = r"(?<![\w.])[2-6](?:[ -]?\d){12,18}\b"
_PHONE = r"(?<![\w./=-])[+(]{0,2}\d(?:[ .-]?\(?\d\)?){6,14}(?![\w:])"
# A date, a decimal, a large amount or a run of years.
_NOT_PHONE = (
    r"\d{4}-\d\d-\d\d.*|\d\d[-.]\d\d[-.]\d{4}.*|\d+\.\d+|[1-9]\d{0,2}([ .]\d{3})+|((19|20)\d\d[ -]?)+"
)
_SENSITIVE_NAME = r"(?i)phone|password|secret|api.?key|(card|account).?(number|no\b)|iban"


class _Rule(NamedTuple):
    """Replaces each match that passes `check`, except for the pattern's group `keep`."""

    placeholder: str
    pattern: re.Pattern[str]
    check: Callable[[str], bool] = bool

    def replacement(self, match: re.Match[str]) -> str:
        kept = match.groupdict().get("keep", "")
        return f"{kept}[{self.placeholder}]" if self.check(match[0]) else match[0]


class Rules(NamedTuple):
    """The rules for text, in order; the names of metadata to mask whole; and whether to read numbers."""

    patterns: tuple[_Rule, ...]
    sensitive_name: str
    reads_numbers: bool


def redacted(text: str, rules: Rules | None = None, *, is_id: bool = False) -> str:
    """Return the text with placeholders. An id may be a long number, so it loses only keys and emails."""
    for rule in (rules or _RULES).patterns:
        if not is_id or rule.placeholder in ("key", "email"):
            text = rule.pattern.sub(rule.replacement, text)
    return text


def redacted_record(record: RecordT, rules: Rules | None = None) -> RecordT:
    """Return a redacted copy of an event or a document. Its user, id and session are unchanged."""
    values = ((name, getattr(record, name, None)) for name in REDACTED_FIELDS)
    return replace(record, **{name: _redact(v, rules or _RULES, name == "item") for name, v in values if v})


def _redact(value: Any, rules: Rules, is_id: bool = False) -> Any:
    match value:
        case dict():
            masked = {
                k for k, v in value.items() if isinstance(v, str | int) and re.search(rules.sensitive_name, k)
            }
            return {name: "[redacted]" if name in masked else _redact(v, rules) for name, v in value.items()}
        case list() | tuple():
            return type(value)(_redact(each, rules) for each in value)
        case str():
            return redacted(value, rules, is_id=is_id)
        case int() | float() if rules.reads_numbers and 1e9 <= value < 1e19 and value == int(value):
            digits = str(int(value))
            if re.fullmatch(_CARD, digits) and _passes_luhn(digits):
                return "[card]"
            # One that starts with 1 may well be a Unix time.
            is_time = digits[0] == "1" and len(digits) in (10, 13)
            return (
                "[phone]" if not is_time and (_is_dialable(digits) or _is_dialable(f"+{digits}")) else value
            )
    return value


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _passes_luhn(text: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(_digits(text))))
    return sum(n // 10 + n % 10 for n in doubled) % 10 == 0


def _is_phone(text: str) -> bool:
    return not re.fullmatch(_NOT_PHONE, text) and (7 if text[0] == "+" else 9) <= len(_digits(text)) <= 15


def _is_dialable(text: str) -> bool:
    """Whether libphonenumber knows it as a number: with a country code, a leading 0, or North American."""
    import phonenumbers

    if re.fullmatch(_NOT_PHONE, text) or re.match(r"\d\d?/\d\d?/\d\d", text):
        return False
    for region in PHONE_REGIONS if text.lstrip("(").startswith("0") else ["US"]:
        with suppress(phonenumbers.NumberParseException):
            if phonenumbers.is_valid_number(phonenumbers.parse(text, region)):
                return len(_digits(text)) >= MIN_PHONE_DIGITS
    return False


def _with_any_gaps(rule: _Rule) -> _Rule:
    """The rule for numbers whose groups are parted by no-break spaces or dashes, as word processors do."""
    pattern = rule.pattern.pattern.replace("[ -]", f"[ {_GAPS}-]").replace("[ .-]", f"[ .{_GAPS}-]")
    pattern = pattern.replace("(?: ?", f"(?:[ {_GAPS}]?")
    return _Rule(rule.placeholder, re.compile(pattern), lambda text: rule.check(text.translate(_PLAIN_GAPS)))


_FIRST_RULES = (
    _Rule("key", re.compile(_KEY)),
    _Rule("key", re.compile(_LABELLED_KEY)),
    _Rule("email", re.compile(_EMAIL)),
    _Rule("account", re.compile(_IBAN), lambda text: len(_digits(text)) >= 10),
    _Rule("account", re.compile(_LABELLED_ACCOUNT)),
    _Rule("card", re.compile(_GROUPED_CARD), lambda text: _passes_luhn(text) or not text.isdigit()),
    _Rule("card", re.compile(_CARD), _passes_luhn),
    _Rule("phone", re.compile(_PHONE), _is_phone),
)
# The ids and tombstones of store format 1 rest on what these gave.
FORMAT_1_RULES = Rules(_FIRST_RULES, _SENSITIVE_NAME, reads_numbers=False)
_RULES = Rules(
    (
        _Rule("key", re.compile(_URL_PASSWORD)),
        _Rule("key", re.compile(_SECRET_VARIABLE)),
        *map(_with_any_gaps, _FIRST_RULES),
        _Rule("phone", re.compile(_ANY_NUMBER), lambda text: _is_dialable(text.translate(_PLAIN_GAPS))),
    ),
    rf"{_SENSITIVE_NAME}|passwd|(access|auth).?(key|token)|(?<![a-z])(tel|fax|cc|ssn)(?![a-z])",
    reads_numbers=True,
)

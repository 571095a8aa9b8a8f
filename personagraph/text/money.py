"""Amounts of money: an item's price, and a budget as people state it."""

import math
import re
from typing import NamedTuple

from personagraph.text.terms import STOPWORDS

CURRENCIES = {
    "$": "$ usd dollar dollars buck bucks",
    "£": "£ gbp pound pounds quid",
    "€": "€ eur euro euros",
    "₹": "₹ inr rs rupee rupees",
    "¥": "¥ jpy yen",
    **{code: code for code in "chf cad aud nzd sek nok dkk pln zar sgd aed".split()},
    **{name: name for name in "kr kronor kroner francs pesos naira rand zloty dirhams".split()},
}
# The words of a budget that do not say what it is for.
BUDGET_WORDS = frozenset(
    """
    budget budgets budgeted budgeting spend spending spent pay paying cost costs costing price prices priced
    afford cap capped limit ceiling max maximum tops most absolute absolutely hard firm strict strictly
    total overall exceed stay stays keep keeping stick go going goes buy buying get come need needs want
    never always ever anything everything nothing something less under below within around roughly per each
    every day daily night nightly week weekly wk month monthly mo year yearly person head new now only just
    please remember note reference fyi actually raised lowered increased cut dropped gone went changed set
    rule willing refuse won cant wont dont im ive really much higher money penny cent stretch right make
    like looking look also well ok okay good decent nice best cheap pair help
    """.split()
)
MAX_SUBJECT_WORDS = 3

_SYMBOL_OF = {word: symbol for symbol, names in CURRENCIES.items() for word in names.split()}
_CURRENCY = "|".join(rf"(?<![a-z]){w}(?![a-z])" if w.isalpha() else re.escape(w) for w in _SYMBOL_OF)
_NUMBER = (
    r"(?<![\d.,])(?P<number>\d{1,3}(?:[,. ]\d{3}|,\d\d(?=,\d{3})){1,4}(?:[.,]\d\d?)?|\d{1,12}(?:[.,]\d\d?)?)"
)
_AMOUNT = re.compile(
    rf"(?i)(?:(?P<before>{_CURRENCY})\.? ?)?{_NUMBER}(?!\d)"
    rf"(?P<thousands>k\b| grand\b)?(?: ?(?P<after>{_CURRENCY}))?"
)
_PERIOD = re.compile(r"(?i)(?:\b(?:a|per|each|every) |/)(day|night|week|wk|month|mo|year|person|head)\b")
_ABOUT_MONEY = re.compile(r"(?i)\b(?:budget|spend|afford|pay|price|cost)")
_NO_MONEY = re.compile(
    r"(?i) ?(?:[a-z]{1,3}\b(?<!\ba)(?<!on)(?<!for)(?<!per)(?<!max)|cal|min|hour|mile|gram)"
)
_SEEKS = re.compile(
    r"(?i)\b(?:(?:look|shopp|search|hunt)ing for|need|want|buy(?:ing)?|recommend|suggest|find|budget for)"
    r" ([^.!?,\n]{2,60})"
)


class Money(NamedTuple):
    """`currency` is a symbol or a code, or "" where none is given."""

    amount: float
    currency: str

    def exceeds(self, other: "Money") -> bool:
        """False between two currencies, since no rate is known."""
        return len({self.currency, other.currency} - {""}) < 2 and self.amount > other.amount

    def __str__(self) -> str:
        number = f"{self.amount:,.2f}".removesuffix(".00")
        return f"{number} {self.currency}" if self.currency.isalpha() else f"{self.currency}{number}"


class Budget(NamedTuple):
    """The most that somebody will spend on a `subject`, or on anything if that is ""."""

    most: Money
    subject: str
    period: str = ""

    def __str__(self) -> str:
        period, subject = self.period and f" a {self.period}", self.subject and f" on {self.subject}"
        return f"spending at most {self.most}{period}{subject}"


def to_money(value: object) -> Money | None:
    """A field's value as an amount: 12.5, "12.50", "$1,200" or "12,50 €". None if it is anything else."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Money(value, "") if isinstance(value, int) or math.isfinite(value) else None
    match = _AMOUNT.fullmatch(value.strip()) if isinstance(value, str) else None
    return _money(match) if match else None


def find_budget(target: str, quote: str = "", talk: str = "") -> Budget | None:
    """The budget in a requirement's words, which may be those of `str(budget)`.

    What it is for comes from the sentence behind it, or else from what was last sought in the `talk` around.
    """
    if not (amounts := list(_AMOUNT.finditer(target))):
        return None
    stated = amounts[-1]  # of a range, the top
    in_quote = (m for m in _AMOUNT.finditer(quote) if m["number"] == stated["number"])
    text, match = next(((quote, m) for m in in_quote), (target, stated))
    most = _money(match)
    is_weight = (match["after"] or "").lower().startswith("pound") and re.search(
        r"(?i)lift|weigh|heav|carry", text
    )
    if is_weight or not (
        most.currency or (_ABOUT_MONEY.search(text) and not _NO_MONEY.match(text, match.end()))
    ):
        return None
    period = _PERIOD.search(text, match.end(), match.end() + 12)
    unit = {"wk": "week", "mo": "month"}.get(period[1].lower(), period[1].lower()) if period else ""
    sought = (_subject("", phrase) for phrase in reversed(_SEEKS.findall(talk)))
    subject = _subject(text[: match.start()], text[match.end() :]) or next(filter(None, sought), "")
    return Budget(most, subject, unit)


def _money(match: re.Match[str]) -> Money:
    whole, cents = re.split(r"[.,](?=\d\d?$)|$", match["number"], maxsplit=1)
    amount = float(f"{re.sub('[,. ]', '', whole)}.{cents or 0}") * (1000 if match["thousands"] else 1)
    return Money(amount, _SYMBOL_OF.get((match["before"] or match["after"] or "").lower(), ""))


def _subject(before: str, after: str) -> str:
    """The words after "for" or "on" next to the amount, or else the nearest that name a thing."""
    lead, rest = (
        re.split(r"(?i)[,;:.!?(] |\b(?:but|so|because|and)\b", text[:300]) for text in (before[-300:], after)
    )
    marked = (re.search(r"(?i)\b(?:for|on) (.*)", part) for part in (rest[0], lead[-1]))
    for part in (
        *(match[1] for match in marked if match),
        lead[-1],
        rest[0],
        *reversed(lead[:-1]),
        *rest[1:2],
    ):
        found = re.findall(r"[^\W\d_]{2,}", _AMOUNT.sub("", part).lower())
        if telling := [word for word in found if word not in STOPWORDS and word not in BUDGET_WORDS]:
            return " ".join(telling[:MAX_SUBJECT_WORDS])
    return ""

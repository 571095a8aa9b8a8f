"""The shape of the LLM's reply, and what in it can be believed."""

from typing import Any

import regex
from pydantic import BaseModel, ConfigDict

from personagraph.records import Claim, Extraction, Polarity, Signal
from personagraph.text.prose import one_line

LONGEST_REPLY = 200_000
LONGEST_PHRASE = 120


class _Strict(BaseModel):
    """OpenAI's structured output wants closed objects. Extra keys from other models are ignored."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, allow_inf_nan=False)


class _Preference(_Strict):
    target: str
    polarity: Polarity
    strength: float
    constraint: bool
    withdrawn: bool
    quote: str


class _Fact(_Strict):
    subject: str
    relation: str
    value: str
    withdrawn: bool
    quote: str


class _Message(_Strict):
    number: int
    preferences: list[_Preference]
    facts: list[_Fact]


class _Reply(_Strict):
    messages: list[_Message]


SCHEMA: dict[str, Any] = _Reply.model_json_schema()


def read_reply(reply: str, texts: list[str]) -> dict[int, Extraction]:
    """By index, the findings for each text that the reply covers. An unreadable reply covers none."""
    bounded = reply[:LONGEST_REPLY]
    try:  # the braces shed a code fence, or chatter around the JSON
        parsed = _Reply.model_validate_json(bounded[bounded.find("{") : bounded.rfind("}") + 1])
    except ValueError:
        return {}
    return {
        m.number - 1: _supported(m, texts[m.number - 1])
        for m in parsed.messages
        if 1 <= m.number <= len(texts)
    }


def _supported(message: _Message, text: str) -> Extraction:
    signals = (
        Signal(one_line(p.target), p.polarity, quote, min(max(p.strength, 0.1), 1), p.constraint, p.withdrawn)
        for p in message.preferences
        if _are_phrases(p.target) and (quote := _located(p.quote, text))
    )
    claims = (
        Claim(
            one_line(f.subject),
            "_".join(f.relation.lower().split()),
            one_line(f.value),
            quote,
            withdrawn=f.withdrawn,
        )
        for f in message.facts
        if _are_phrases(f.subject, f.relation, f.value) and (quote := _located(f.quote, text))
    )
    return Extraction(signals=tuple(signals), claims=tuple(claims))


def _are_phrases(*phrases: str) -> bool:
    return all(0 < len(phrase.strip()) <= LONGEST_PHRASE for phrase in phrases)


def _located(quote: str, text: str) -> str | None:
    """The quote as it stands in the text, whatever its case, spacing and apostrophes."""
    pattern = regex.sub("['’]", "['’]", r"\s+".join(map(regex.escape, quote.split())))
    found = regex.search(pattern, text, regex.IGNORECASE) if any(map(str.isalnum, quote)) else None
    return found[0] if found else None

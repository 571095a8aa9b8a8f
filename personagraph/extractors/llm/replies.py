"""The JSON schema of the LLM's reply, and checking a reply against the texts that it describes."""

from typing import Any

import regex
from pydantic import BaseModel, ConfigDict

from personagraph.records import Claim, Extraction, Polarity, Signal
from personagraph.text.formatting import one_line

MAX_REPLY_CHARACTERS = 200_000
MAX_PHRASE_CHARACTERS = 120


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
    """The extraction of each text that the reply covers, by index. An unreadable reply covers none."""
    bounded = reply[:MAX_REPLY_CHARACTERS]
    try:  # cutting at the braces drops a code fence or prose around the JSON
        parsed = _Reply.model_validate_json(bounded[bounded.find("{") : bounded.rfind("}") + 1])
    except ValueError:
        return {}
    by_index = {message.number - 1: message for message in parsed.messages}
    return {i: _supported(message, texts[i]) for i, message in by_index.items() if 0 <= i < len(texts)}


def _supported(message: _Message, text: str) -> Extraction:
    """The preferences and facts whose quote really occurs in the text."""
    signals = (
        Signal(one_line(p.target), p.polarity, quote, min(max(p.strength, 0.1), 1), p.constraint, p.withdrawn)
        for p in message.preferences
        if _are_phrases(p.target) and (quote := _find_quote(p.quote, text))
    )
    claims = (
        Claim(one_line(f.subject), _snake_case(f.relation), one_line(f.value), quote, withdrawn=f.withdrawn)
        for f in message.facts
        if _are_phrases(f.subject, f.relation, f.value) and (quote := _find_quote(f.quote, text))
    )
    return Extraction(signals=tuple(signals), claims=tuple(claims))


def _snake_case(phrase: str) -> str:
    return "_".join(phrase.lower().split())


def _are_phrases(*phrases: str) -> bool:
    return all(0 < len(phrase.strip()) <= MAX_PHRASE_CHARACTERS for phrase in phrases)


def _find_quote(quote: str, text: str) -> str | None:
    """The quote as it stands in the text, whatever its case, spacing and apostrophes."""
    pattern = regex.sub("['’]", "['’]", r"\s+".join(map(regex.escape, quote.split())))
    found = regex.search(pattern, text, regex.IGNORECASE) if any(map(str.isalnum, quote)) else None
    return found[0] if found else None

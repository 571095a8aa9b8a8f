"""How sure we are of a fact or a preference, and how sure we must be to use it."""

import math
from collections.abc import Iterable
from hashlib import blake2b

from personagraph.text.terms import phrase_key

# A wrong memory costs more than a missing one. Below this, one is neither listed nor put in a prompt.
MIN_CONFIDENCE = 0.6
# A diet or another limit is listed a little sooner, since to break one costs more than to keep one.
MIN_CONFIDENCE_OF_LIMIT = 0.55
# From this on, a memory shows in profiles and summaries, and overturns any other.
CONFIDENT = 0.7
# To end a memory takes less, since that is the safer error. If the statement names the memory, that
# match confirms it.
MIN_TO_END = 0.35
MIN_TO_END_ANY = 0.45
# A parting from a bare name, with no word such as "died", takes more.
MIN_TO_PART = 0.8


def combined_confidence(statements: Iterable[tuple[int, str, float]]) -> float:
    """The noisy-or of statements, each a row, a quote and a confidence. An event or a wording counts once."""
    by_row = {row: (quote, confidence) for row, quote, confidence in sorted(statements, key=lambda s: s[2])}
    by_quote = dict(sorted(by_row.values(), key=lambda pair: pair[1]))
    return round(1 - math.prod(1 - confidence for confidence in by_quote.values()), 4)


def can_overturn(new: float, old: float) -> bool:
    return new >= min(old, CONFIDENT)


def memory_id(subject: str, relation: str, value: str, occurrence: int) -> str:
    """`occurrence` counts the earlier periods in which the same held."""
    content = f"{phrase_key(subject)}\n{relation}\n{phrase_key(value)}\n{occurrence}"
    return blake2b(content.encode(), digest_size=5).hexdigest()

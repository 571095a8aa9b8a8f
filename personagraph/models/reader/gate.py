"""A logistic regression on hashed words, which spares the network the sentences that state nothing."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from personagraph.text.passages import sentences

FEATURES = 2**16
ALWAYS = crc32(b"^") % FEATURES  # the feature for a sentence's start
# A short sentence may only complete what came before: "Especially mussels."
MAX_REPLY_WORDS = 14
CONTEXT_CHARACTERS = 100
# One statement would drown among the words of a longer passage, so that is always read.
MAX_SKIPPED_CHARACTERS = 300

_WORD = re.compile(r"\w+|[?!]")
# To miss a limit is the worst error, and the thing is often named a sentence away from its effect.
_SIGN_OF_LIMIT = re.compile(
    r"(?i)\b(?:al+erg|intol+er|anaphyl|epi.?pen|hives|welts|swell|swollen|co?eliac|vegan|vegetarian|halal|kosher)"
)
_REFERS_BACK = re.compile(r"(?i)\b(?:s?he|hi[ms]|her)\b")


class Sentence(NamedTuple):
    start: int
    end: int
    features: list[int]


def gate_inputs(before: str, text: str) -> Iterator[Sentence]:
    """The sentences with their features. The lines of a list stay together with what introduces them."""
    bounds, first = sentences(text), None
    for number, (start, end) in enumerate(bounds, start=1):
        first = start if first is None else first
        if number == len(bounds) or re.search(r"[.!?]\W?$", text[max(start, end - 2) : end]):
            yield Sentence(first, end, _features(before, text[first:end]))
            before, first = text[first:end], None


def gated(weights: np.ndarray, before: str, text: str) -> tuple[str, str]:
    """The turn before and the message, with what need not be read blanked. Every offset stays.

    A sentence is read if its features' weights sum to more than 0, if "she" or "he" may point back to it,
    or if it or a neighbour has a sign of a limit.
    """
    inputs = list(gate_inputs(before, text))
    passes = [end - start > MAX_SKIPPED_CHARACTERS or weights[own].sum() > 0 for start, end, own in inputs]
    for number, (start, end, _) in enumerate(inputs):
        if _SIGN_OF_LIMIT.search(text, start, end):
            near = range(max(number - 1, 0), min(number + 2, len(inputs)))
            passes[near.start : near.stop] = [True] * len(near)
    pieces, done = [], 0
    for number, (start, end, _) in enumerate(inputs):
        after = inputs[number + 1] if number + 1 < len(inputs) and passes[number + 1] else None
        if passes[number] or (after and _REFERS_BACK.search(text, after.start, after.end)):
            pieces.append(text[done:end] if text[done:start].isspace() else text[start:end].rjust(end - done))
            done = end
    return before if any(passes[:2]) else "", "".join(pieces)


def _features(before: str, sentence: str) -> list[int]:
    words = ["^", *_WORD.findall(sentence.lower().replace("'", ""))]
    names = {*words, *map(" ".join, pairwise(words)), *(f"{w[:4]}~" for w in words if w[4:])}
    if len(words) <= MAX_REPLY_WORDS:
        names.update(f"<{word}" for word in _WORD.findall(before[-CONTEXT_CHARACTERS:].lower()))
    return sorted({crc32(name.encode()) % FEATURES for name in names})

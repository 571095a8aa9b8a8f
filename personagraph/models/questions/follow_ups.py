"""Whether a message leans on the turns before it: a logistic regression on the shape of its words."""

import json
from collections.abc import Mapping
from functools import cache
from itertools import pairwise

from personagraph.models.questions.network import WEIGHTS
from personagraph.text.terms import STOPWORDS, words

FILE = WEIGHTS / "follow_ups.json"
MAX_WORDS = 60
MAX_CONTENT_WORDS = 8


def follow_up_score(text: str) -> float:
    """The log odds that the message cannot be understood alone."""
    weights = _weights()
    return sum(weights.get(name, 0) for name in features(text))


def features(text: str) -> set[str]:
    """Its words, and its runs of two and three with "_" for each word of content."""
    own = words(text)[-MAX_WORDS:]
    shape = ["^", *(word if word in STOPWORDS else "_" for word in own), "$"]
    content = min(shape.count("_"), MAX_CONTENT_WORDS)
    counts = (f"under {count}" for count in range(content + 1, MAX_CONTENT_WORDS + 1))
    placed = (f"{word} after {min(shape[:n].count('_'), 3)}" for n, word in enumerate(shape) if word != "_")
    pairs = [*pairwise(shape), *pairwise(["^", *own, "$"])]
    return {*own, *counts, *placed, *map(" ".join, [*pairs, *zip(shape, shape[1:], shape[2:], strict=False)])}


@cache
def _weights() -> Mapping[str, float]:
    return dict(json.loads(FILE.read_bytes()))

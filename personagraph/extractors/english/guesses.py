"""Likes that a logistic model picks from the candidates. benchmarks/fit_guesses.py fits it on LAPS."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files

from personagraph.extractors.english.candidates import Candidate
from personagraph.records import Signal

WEIGHTS_FILE = files(__package__).joinpath("guesses.json")
WEIGHTS: Mapping[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
BIAS = "bias"
# The cut that gives the best F1 is near half of that F1. This one leans a little towards precision.
LEAST_PROBABILITY = 0.4
# A guess never outweighs a statement.
STRONGEST_GUESS = 0.3


def guessed_likes(candidates: Iterable[Candidate]) -> Iterator[Signal]:
    for target, features in candidates:
        probability = 1 / (1 + math.exp(-sum(WEIGHTS.get(feature, 0) for feature in (BIAS, *set(features)))))
        if probability >= LEAST_PROBABILITY:
            yield Signal(
                target.text, "like", target.head.sent.text.strip(), round(STRONGEST_GUESS * probability, 2)
            )

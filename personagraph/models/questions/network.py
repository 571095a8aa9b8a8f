"""Running the network that parses a question, and that finds its answer in a text."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from personagraph.models.onnx import load_session, load_tokenizer
from personagraph.models.reader.tagger import BUILT_IN
from personagraph.records.stored import Span

WEIGHTS = Path(__file__).with_name("weights")
ADVICE = "Install personagraph again."
# Of a longer question, the start and the end are read: that is where people put what they ask.
QUESTION_TOKENS = 48
QUESTION_CHARACTERS = 2000
TEXT_TOKENS = 128
TEXT_CHARACTERS = 1000


class Tokens(NamedTuple):
    """The network's inputs, and the span of each token's word. The vocabulary itself has no capitals."""

    ids: list[int]
    segments: list[int]
    capitals: list[int]
    words: list[Span]


class Outputs(NamedTuple):
    """Probabilities. The first five are for a question alone, and the rest for a question and a text."""

    kinds: np.ndarray
    relations: np.ndarray
    past: np.ndarray
    answer_types: np.ndarray
    tags: np.ndarray
    answers: np.ndarray
    yes: np.ndarray
    bounds: np.ndarray


def tokenize(question: str, text: str = "") -> Tokens:
    half = QUESTION_CHARACTERS // 2
    if (skipped := len(question) - QUESTION_CHARACTERS) > 0:
        question = question[:half] + " " * skipped + question[-half:]
    first = _tokens(question, 0)
    if len(first) > QUESTION_TOKENS:
        del first[QUESTION_TOKENS // 2 : -QUESTION_TOKENS // 2]
    second = _tokens(text[:TEXT_CHARACTERS], 1)[1:] if text else []
    del second[TEXT_TOKENS:-1]
    ids, segments, capitals, words = zip(*first, *second, strict=True)
    return Tokens(list(ids), list(segments), list(capitals), list(words))


def run(tokens: Tokens) -> Outputs:
    inputs = {name: np.array([getattr(tokens, name)], np.int64) for name in Tokens._fields[:-1]}
    return Outputs(*(output[0] for output in _session().run(None, inputs)))


def _tokens(text: str, segment: int) -> list[tuple[int, int, int, Span]]:
    encoding = _tokenizer().encode(text)
    words = ((0, 0) if number is None else encoding.word_to_chars(number) for number in encoding.word_ids)
    return [
        (id, segment, int(start > 0 and text[start].isupper()), (start, end))
        for id, (start, end) in zip(encoding.ids, words, strict=True)
    ]


# The weights never change and any thread may use them, so a process loads them once.
@cache
def _tokenizer() -> Any:
    return load_tokenizer(BUILT_IN / "tokenizer.json", ADVICE)  # the reader has the same vocabulary


@cache
def _session() -> Any:
    return load_session(WEIGHTS / "questions.onnx", ADVICE)

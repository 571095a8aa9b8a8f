"""Running the reader's network, and turning its predictions for tokens into spans."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np

from personagraph.models.embedders import normalize
from personagraph.models.loading import Lazy
from personagraph.models.onnx import load_array, load_session, load_tokenizer
from personagraph.models.reader.gate import gated
from personagraph.models.reader.windows import FLAGS, RELATIONS, TASTES, Window, windows
from personagraph.records import InputError
from personagraph.records.stored import Span

BUILT_IN = Path(__file__).with_name("weights")
# A token joins a span if it is this likely to be in one. Whether the span counts is decided later.
MIN_TOKEN_PROBABILITY = 0.3
# Two spans of one relation seldom touch, so a word must be surer to begin one unless the relation changes.
MIN_TO_BEGIN = {False: 0.9, True: 0.4}
# Either of two such relations would be right, so their probabilities add up.
ALIKE = [
    ("like", "practises"),
    ("dislike", "avoid"),
    ("owns", "uses"),
    ("like", "require"),
    ("has_person", "has_pet"),
]
EVIDENCE_SIZE = 7
# In a word's vector, the weight of its sentence against that of each of its own two layers.
CONTEXT_WEIGHT = 0.8

_SHARED = np.array([[a == b or (a, b) in ALIKE or (b, a) in ALIKE for b in RELATIONS] for a in RELATIONS])


class TaggedSpan(NamedTuple):
    """One statement as the network sees it. The flags are probabilities.

    Attributes:
        span: Its characters in the message or, if `in_before`, in the turn before.
        owner: The word for whom it is about, or None for the writer.
        evidence: What `confidence` is calibrated from.
    """

    relation: str
    text: str
    span: Span
    in_before: bool
    owner: str | None
    confidence: float
    evidence: tuple[float, ...]
    ended: float
    minor: float
    strong: float
    favourite: float


class Reading(NamedTuple):
    """A message's statements, and for each of its tokens the start and the probability of `discloses`."""

    spans: list[TaggedSpan]
    disclosure: list[tuple[int, float]]


class Word(NamedTuple):
    """A word in its context: a unit vector, and how likely it is to be stated, the writer's, and over."""

    span: Span
    vector: np.ndarray
    in_statement: float
    is_own: float
    ended: float


class Reader:
    """The built-in reader, or the one that `python -m training` wrote to a folder. Threads may share it."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        path = Path(folder or BUILT_IN).expanduser()
        try:
            card = (path / "reader.json").read_bytes()
            self._calibration = np.array(json.loads(card)["calibration"])
        except (OSError, ValueError, KeyError) as error:
            raise InputError(f"{path} holds no reader. Give the folder that training wrote.") from error
        self.name = f"reader-{blake2b(card, digest_size=4).hexdigest()}"
        advice = "Train it again." if folder else "Install personagraph again."
        self._tokenizer = Lazy(lambda: load_tokenizer(path / "tokenizer.json", advice))
        self._gate = Lazy(lambda: load_array(path / "gate.npy", advice))
        self._whitening = Lazy(lambda: load_array(path / "whitening.npy", advice).astype(np.float32))
        self._session = Lazy(lambda: load_session(path / "reader.onnx", advice))

    def read(self, before: str, text: str) -> Reading:
        """Each window runs alone, since int8 output depends on the rest of a batch."""
        reading = Reading([], [])
        before, text = gated(self._gate.get(), before, text)
        for window in windows(self._tokenizer.get(), before, text):
            relations, flags, owners, _ = self.run(window)
            reading.spans.extend(self._spans(window, before, text, relations, flags, owners))
            own = range(window.start, len(window.ids) - 1)
            reading.disclosure.extend((window.offsets[n][0], float(flags[n, -1])) for n in own)
        return reading

    def words(self, text: str) -> list[Word]:
        """Every word, whatever the gate says. Vectors join two layers, and the mean of the lower one."""
        found = []
        for window in windows(self._tokenizer.get(), "", text):
            relations, flags, owners, hidden = self.run(window)
            layers = zip(np.split(hidden, 2, axis=1), self._whitening.get(), strict=True)
            lower, upper = (normalize((layer - whitening[0]) @ whitening[1:]) for layer, whitening in layers)
            context = CONTEXT_WEIGHT * normalize(lower[window.start : -1].mean(axis=0))
            for tokens in _words(window, range(window.start, len(window.ids) - 1), text):
                vector = np.concatenate([lower[tokens].mean(axis=0), upper[tokens].mean(axis=0), context])
                span = window.offsets[tokens[0]][0], window.offsets[tokens[-1]][1]
                odds = 1 - relations[tokens, 0], owners[tokens, 0], flags[tokens, FLAGS.index("ended")]
                found.append(Word(span, normalize(vector), *(float(each.mean()) for each in odds)))
        return found

    def run(self, window: Window) -> list[np.ndarray]:
        """For each token: its relation, its flags and its owner as probabilities, and its hidden state."""
        inputs = {"ids": np.array([window.ids]), "segments": np.array([window.segments])}
        return [output[0] for output in self._session.get().run(None, inputs)]

    def _spans(
        self,
        window: Window,
        before: str,
        text: str,
        relations: np.ndarray,
        flags: np.ndarray,
        owners: np.ndarray,
    ) -> Iterator[TaggedSpan]:
        context = _words(window, range(1, window.start - 1), before if window.is_first else text)
        own = _words(window, range(window.start, len(window.ids) - 1), text)
        runs = [*_runs(context, relations, flags), *_runs(own, relations, flags)]

        def locate(tokens: Sequence[int]) -> tuple[str, Span, bool]:
            span = window.offsets[tokens[0]][0], window.offsets[tokens[-1]][1]
            in_before = window.is_first and tokens[0] < window.start
            return (before if in_before else text)[slice(*span)], span, in_before

        for tokens in (run for run in runs if window.is_first or run[0] >= window.start):
            mean, pointer = relations[tokens].mean(axis=0), owners[tokens].mean(axis=0)
            relation, is_own = int(mean[1:].argmax()) + 1, pointer[0] >= 0.5
            pointed = int(pointer[1:].argmax()) + 1
            owner = next((group for group in (*runs, *context, *own) if pointed in group), None)
            if not is_own and (owner is None or owner is tokens):
                continue
            flag = dict(zip(FLAGS, flags[tokens].mean(axis=0).tolist(), strict=True))
            evidence = _evidence(relation, relations, tokens, float(pointer[0]), flag)
            confidence = float(1 / (1 + np.exp(-self._calibration @ (*evidence, 1))))
            yield TaggedSpan(
                RELATIONS[relation],
                *locate(tokens),
                None if is_own or not owner else locate(owner)[0],
                confidence,
                evidence,
                *(flag[name] for name in ("ended", "minor", "strong", "favourite")),
            )


def _evidence(
    relation: int, relations: np.ndarray, tokens: list[int], is_own: float, flag: dict[str, float]
) -> tuple[float, ...]:
    """The log odds of the span's relation, its weakest token, its owner and its edges, and a few flags."""
    edge = 1 - min(relations[tokens[0] - 1, 0], relations[tokens[-1] + 1, 0])
    shared = relations[tokens].mean(axis=0)[_SHARED[relation]].sum()
    sure = np.clip(
        [shared, 1 - relations[tokens, 0].max(), max(is_own, 1 - is_own), 1 - edge / 2], 1e-3, 1 - 1e-3
    )
    is_taste = RELATIONS[relation] in TASTES and is_own >= 0.5
    return *np.log(sure / (1 - sure)).tolist(), flag["minor"], float(is_taste), is_taste * flag["discloses"]


def _words(window: Window, tokens: range, text: str) -> list[list[int]]:
    """The tokens grouped into words, so that no span ends inside one. "C#" and "C++" are words."""
    words: list[list[int]] = []
    for token in tokens:
        start = window.offsets[token][0]
        touches = bool(words) and window.offsets[token - 1][1] == start
        if touches and ((text[start - 1].isalnum() and text[start].isalnum()) or _is_suffix(text, start)):
            words[-1].append(token)
        else:
            words.append([token])
    return words


def _is_suffix(text: str, start: int) -> bool:
    return bool(re.fullmatch(r"[A-Za-z+][#+]\W?", text[start - 1 : start + 2]))


def _runs(words: Sequence[list[int]], relations: np.ndarray, flags: np.ndarray) -> Iterator[list[int]]:
    """The tokens of each span: consecutive words in a statement, up to one that begins another."""
    run: list[int] = []
    outside, best = relations[:, 0].tolist(), relations[:, 1:].argmax(axis=1).tolist()
    for word in words:
        is_inside = 1 - sum(outside[word[0] : word[-1] + 1]) / len(word) >= MIN_TOKEN_PROBABILITY
        changes = bool(run) and best[word[0]] != best[run[-1]]
        if run and (not is_inside or flags[word[0], 0] >= MIN_TO_BEGIN[changes]):
            yield run
            run = []
        run += word if is_inside else []
    if run:
        yield run

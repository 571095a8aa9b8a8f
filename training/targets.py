"""Turning an example's labels into a target for each token."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from personagraph.evaluation.datasets.labels import StatementLabel
from personagraph.models.reader.windows import FLAGS, RELATIONS, TASTES, Window, windows
from personagraph.text.passages import sentences
from training.corpus import Example

IGNORED = -1
_NOT_TASTES = np.array([relation not in TASTES for relation in RELATIONS])


@dataclass(frozen=True)
class Targets:
    """For each token: the relations that count as right, its flags, and the token that names its owner."""

    window: Window
    relations: np.ndarray
    flags: np.ndarray
    owners: np.ndarray

    def __len__(self) -> int:
        return len(self.window.ids)


def targets_of(example: Example, tokenizer: Any) -> Iterator[Targets]:
    for window in windows(tokenizer, example.before, example.text):
        size = len(window.ids)
        targets = Targets(
            window,
            np.zeros((size, len(RELATIONS)), bool),
            np.full((size, len(FLAGS)), IGNORED, np.float32),
            np.full(size, IGNORED),
        )
        targets.relations[:] = _NOT_TASTES if example.only_tastes else np.arange(len(RELATIONS)) == 0
        targets.relations[: 0 if window.is_first else window.start] = True
        for label in (label for label in example.labels if label.relation != "hint" and label.span.strip()):
            _allow_repeats(targets, example, label)
        for label in sorted(example.labels, key=lambda label: (label.who is None, -len(label.span))):
            if label.relation != "hint" and (
                tokens := _tokens(window, label.start, label.end, label.in_before)
            ):
                _mark(targets, example, label, tokens)
        if not example.only_tastes:
            _mark_disclosures(targets, example)
        yield targets


def _tokens(window: Window, start: int, end: int, in_before: bool) -> list[int]:
    part = range(1, window.start - 1) if in_before else range(window.start, len(window.ids) - 1)
    part = range(0) if in_before and not window.is_first else part
    return [n for n in part if window.offsets[n][0] < end and window.offsets[n][1] > start]


def _occurrences(words: str, text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in re.finditer(rf"(?i)(?<!\w){re.escape(words)}(?!\w)", text))


def _allow_repeats(targets: Targets, example: Example, label: StatementLabel) -> None:
    """A label marks the first occurrence of its words. Marking another is no error."""
    for span in _occurrences(label.span, example.text):
        targets.relations[_tokens(targets.window, *span, False), RELATIONS.index(label.relation)] = True


def _mark(targets: Targets, example: Example, label: StatementLabel, tokens: list[int]) -> None:
    targets.relations[tokens] = np.array(RELATIONS) == label.relation
    has_degree = example.has_degrees and label.relation in ("like", "dislike", "avoid") and not label.minor
    flags = {
        "begins": 0,
        "ended": label.ended,
        "minor": IGNORED if example.only_tastes else label.minor,
        "strong": bool(label.degree) if has_degree else IGNORED,
        "favourite": label.degree == "*" if has_degree else IGNORED,
    }
    targets.flags[tokens, : len(flags)] = list(flags.values())
    targets.flags[tokens[0], 0] = 1
    targets.owners[tokens] = _owner(targets.window, example, label, tokens[0])


def _owner(window: Window, example: Example, label: StatementLabel, token: int) -> int:
    """The nearest token that starts the word for the label's owner. The writer is the first token."""
    if not label.who:
        return 0
    texts = ((example.text, False), (example.before, True))
    places = (_tokens(window, *span, up) for text, up in texts for span in _occurrences(label.who, text))
    starts = [tokens[0] for tokens in places if tokens and tokens[0] != token]
    return min(starts, key=lambda start: (start < window.start, abs(start - token)), default=IGNORED)


def _mark_disclosures(targets: Targets, example: Example) -> None:
    own = [label for label in example.labels if label.relation in (*TASTES, "hint") and not label.who]
    for start, end in sentences(example.text):
        inside = [label for label in own if label.in_before or start <= label.start < end]
        is_clear = any(not (label.minor or label.ended or label.in_before) for label in inside)
        value = 1 if is_clear else IGNORED if inside else 0
        targets.flags[_tokens(targets.window, start, end, False), -1] = value

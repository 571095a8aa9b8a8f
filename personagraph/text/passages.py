"""Splitting a text into sentences and passages, as (start, end) spans."""

from collections.abc import Iterator

import regex

from personagraph.records.stored import Span

# About 100 English tokens: well within what embedders read, and short enough to be about one thing.
PASSAGE_BYTES = 450

SENTENCE_END = regex.compile(
    r"""(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|\p{Lu}|\d))[.]["'”’)]*+(?=\s)"""
    r"""|(?<=\d\d)\.(?=\s)|[!?]["'”’)]*+(?=\s)"""
    r"""|[。\N{FULLWIDTH EXCLAMATION MARK}\N{FULLWIDTH QUESTION MARK}\n]+"""
)
_QUESTION = regex.compile(
    r"(?i)\W*(what|where|when|who|why|which|how( much| many)?) (is|are|was|were|do|does|did|can|should)\b"
)


def is_question(sentence: str) -> bool:
    """Whether the sentence is a question, with or without its question mark."""
    return sentence.rstrip().endswith("?") or bool(_QUESTION.match(sentence))


def sentences(text: str) -> list[Span]:
    """Return the spans of the sentences. One that is longer than a passage is split between words."""
    ends = [match.end() for match in SENTENCE_END.finditer(text)]
    bounds = zip([0, *ends], [*ends, len(text)], strict=True)
    pieces = (_strip_span(text, *piece) for start, end in bounds for piece in _split_long(text, start, end))
    return [(start, end) for start, end in pieces if start < end]


def passages(text: str) -> list[Span]:
    """Return the spans of runs of whole sentences, each short enough to embed as one vector."""
    runs: list[Span] = []
    for start, end in sentences(text):
        if runs and _size(text[runs[-1][0] : end]) <= PASSAGE_BYTES:
            runs[-1] = (runs[-1][0], end)
        else:
            runs.append((start, end))
    return runs


def _size(text: str) -> int:
    """Count bytes, since scripts that take more bytes also take more tokens."""
    return len(text.encode())


def _split_long(text: str, start: int, end: int) -> Iterator[Span]:
    while True:
        head = text[start : min(end, start + PASSAGE_BYTES)].encode()[:PASSAGE_BYTES]
        limit = start + len(head.decode(errors="ignore"))
        if limit >= end:
            yield start, end
            return
        space = text.rfind(" ", start + 1, limit)
        cut = space if space > start else limit
        yield start, cut
        start = cut


def _strip_span(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())

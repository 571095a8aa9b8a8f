"""What the reader's network sees and predicts. Training and reading share this, so they cannot differ."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from personagraph.records.stored import Span

# The classes of a token. The first is for one that is in no statement.
RELATIONS = tuple(
    "none like dislike avoid require practises is_named is_aged is_a lives_in comes_from works_at works_as "
    "studies_at studies speaks has_person has_pet owns uses has_condition takes plans visited did "
    "instructs".split()
)
TASTES = ("like", "dislike", "avoid", "require")
# Yes or no for each token. `discloses` holds throughout a sentence that shows a taste or a need.
FLAGS = ("begins", "ended", "minor", "strong", "favourite", "discloses")

WINDOW_TOKENS = 112
CONTEXT_TOKENS = 32
CONTEXT_CHARACTERS = 400
# A longer message is read without the turn before, unless that ends in a question.
MAX_REPLY_TOKENS = 32
SENTENCE_ENDS = ".!?¶"


class Window(NamedTuple):
    """One input: [CLS] context [SEP] part of the message [SEP]. That part starts at the token `start`.

    `offsets` has each token's characters. The context is the end of the turn before if `is_first`, and
    otherwise of the previous window.
    """

    ids: list[int]
    offsets: list[Span]
    start: int
    is_first: bool

    @property
    def segments(self) -> list[int]:
        return [0] * self.start + [1] * (len(self.ids) - self.start)


def windows(tokenizer: Any, before: str, text: str) -> Iterator[Window]:
    """A message as inputs of bounded length, split between sentences where possible."""
    first, separator = map(tokenizer.token_to_id, ("[CLS]", "[SEP]"))
    tokens = _tokens(tokenizer, text, 0)
    ends = [
        n for n, (_, (start, _)) in enumerate(tokens, 1) if text[start].replace("\n", "¶") in SENTENCE_ENDS
    ]
    context = _tokens(tokenizer, before, max(len(before) - CONTEXT_CHARACTERS, 0))[-CONTEXT_TOKENS:]
    if context and len(tokens) > MAX_REPLY_TOKENS and "?" not in before[context[0][1][0] :]:
        context = []
    start = 0
    while start < len(tokens):
        end = start + WINDOW_TOKENS
        if end < len(tokens) and (count := bisect_right(ends, end)) and ends[count - 1] > start:
            end = ends[count - 1]
        part = [(first, (0, 0)), *context, (separator, (0, 0)), *tokens[start:end], (separator, (0, 0))]
        yield Window([id for id, _ in part], [span for _, span in part], len(context) + 2, start == 0)
        context, start = tokens[max(end - CONTEXT_TOKENS, 0) : end], end


def _tokens(tokenizer: Any, text: str, start: int) -> list[tuple[int, Span]]:
    """The tokens from a character on. A line break would vanish as white space, so it gets a symbol."""
    encoded = tokenizer.encode(text[start:].replace("\n", "¶"), add_special_tokens=False)
    return [(id, (start + a, start + b)) for id, (a, b) in zip(encoded.ids, encoded.offsets, strict=True)]

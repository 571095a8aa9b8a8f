"""Dropping a reasoning model's thinking, which some servers leave in the reply.

It stands between <think> and </think>. Some chat templates put the opening tag in the prompt, so that the
reply has only the closing one.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from personagraph.records import Completion

# A stream is held back until this much of it shows how it begins.
OPENING_CHARACTERS = 12

_OPENING = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]")
_CLOSING = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]")
_SOUNDS_LIKE_THINKING = re.compile(r"(?:Okay|Alright|Hmm|Let me|We need|The user|First, I|So,? the)\b")
_REASONING_MODEL = re.compile(r"(?i)\br1\b|qwq|think|reason|magistral")


def without_thinking(text: str) -> str:
    """The reply after its thinking. If the thinking never ends, there is none."""
    opening, closing = _OPENING.search(text), _CLOSING.search(text)
    begins_thinking = bool(opening and not text[: opening.start()].strip())
    if not closing:
        return "" if begins_thinking else text
    only_mentions_tags = opening and opening.start() < closing.start() and not begins_thinking
    return text if only_mentions_tags else text[closing.end() :].lstrip()


def is_reasoning_model(name: str) -> bool:
    return bool(_REASONING_MODEL.search(name))


def stream_without_thinking(pieces: Iterable[Completion], expected: bool) -> Iterator[Completion]:
    """The pieces, with the text held back for as long as it may be thinking.

    Thinking that has no opening tag can be told only if it is `expected`, or by its first words.
    """
    held: str | None = ""
    for piece in pieces:
        if held is not None:
            held += piece.text
            start = held[:100].lstrip()
            may_think = expected or _OPENING.match(start) or _SOUNDS_LIKE_THINKING.match(start)
            has_ended = _CLOSING.search(held, max(len(held) - len(piece.text) - OPENING_CHARACTERS, 0))
            is_ready = has_ended or not (may_think or len(start) < OPENING_CHARACTERS)
            piece, held = (
                replace(piece, text=without_thinking(held) if is_ready else ""),
                None if is_ready else held,
            )
        yield piece
    if held:
        yield Completion(without_thinking(held))

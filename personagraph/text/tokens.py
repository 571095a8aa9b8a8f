"""A token count that needs no tokenizer."""

import regex

# Tokenizers keep a common word whole, and split long words, numbers, codes and all that is not ASCII.
_PIECE = regex.compile(r"\w(?=\w{0,7}\d)|(?<=\d\w{0,7})\w|[A-Z]?[a-z]{1,7}|[A-Z]{1,2}|\S|\n")


def estimate_tokens(text: str) -> int:
    """A count that errs on the high side for prose. It is additive over lines."""
    return len(_PIECE.findall(text)) + (len(text.encode()) - len(text)) // 2
